import { parseJson } from "../../../base/json.ts";
import { object, objects, string } from "../../../wire/fields.ts";
import { questionsTo } from "../ask/questions.ts";
import type { Probe } from "../probe.ts";
import { installedProgram } from "../project/node.ts";
import { inlined } from "../routes/from-openapi.ts";
import type { AskDraft } from "../routes/route.ts";
import type { Detector } from "./detector.ts";

export const langgraph: Detector = (project) => {
  const manifest = project.read("langgraph.json");
  if (manifest === undefined) return [];
  const isScript = /\.[mc]?[jt]s:\w/.test(manifest);
  // Without --allow-blocking the server stops a tool that blocks, which production would let run.
  const command = isScript
    ? `${installedProgram(project, "langgraphjs")} dev --no-browser --host 127.0.0.1 --port {{port}}`
    : "langgraph dev --no-browser --no-reload --allow-blocking --n-jobs-per-worker 10 --port {{port}}";
  return [
    {
      framework: "LangGraph",
      command,
      runtime: isScript ? "node" : "python",
      asked: "api",
      env: { LANGGRAPH_CLI_NO_ANALYTICS: "1" },
      readyUrl: "/ok",
      asks,
    },
  ];
};

const MOST_GRAPHS = 6;
const THREAD = { url: "/threads", body: {}, save: { thread: "thread_id" } };

/** A run of each graph in a new thread, with the question in its messages or else in each text of its input. */
async function asks(probe: Probe): Promise<AskDraft[]> {
  const assistants = objects(
    parseJson((await probe.send([{ url: "/assistants/search", body: { limit: MOST_GRAPHS } }])).text),
  );
  const found: AskDraft[] = [];
  for (const { assistant_id: id, graph_id: graph = "" } of assistants.reverse()) {
    const { input_schema: input, state_schema: state } = object(
      parseJson((await probe.get(`/assistants/${string(id)}/schemas`)).text),
    );
    const json = inlined(input ?? state, input ?? state);
    const hasMessages = json.properties === undefined || "messages" in object(json.properties);
    const texts = questionsTo({ path: "/", method: "POST", knownFrom: "description", json }, []).map(
      ({ body = {} }) => body,
    );
    const inputs = hasMessages ? [{ messages: [{ role: "user", content: "{{prompt}}" }] }] : texts.slice(0, 3);
    for (const input of inputs)
      found.push({ before: [THREAD], url: "/threads/{{thread}}/runs/wait", body: { assistant_id: graph, input } });
  }
  return found;
}
