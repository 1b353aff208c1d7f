import { isObject, parseJson } from "../../../base/json.ts";
import { object } from "../../../wire/fields.ts";
import type { Probe } from "../probe.ts";
import { installedProgram, packageOf } from "../project/node.ts";
import type { AskDraft } from "../routes/route.ts";
import type { Detector } from "./detector.ts";

export const mastra: Detector = (project) => {
  const entry = project.sources.find(({ text }) => /\bnew Mastra\(/.test(text))?.path;
  if (entry === undefined || !packageOf(project).dependencies.includes("mastra")) return [];
  const folder = /^([\w/-]+)\/index\.[jt]s$/.exec(entry)?.[1] ?? "src/mastra";
  return [
    {
      framework: "Mastra",
      command: `${installedProgram(project, "mastra")} dev${folder === "src/mastra" ? "" : ` --dir ${folder}`}`,
      runtime: "node",
      asked: "api",
      entry,
      env: { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_AUTO_REFRESH_PROVIDERS: "false" },
      readyUrl: "/api/agents",
      isSlow: true,
      asks,
    },
  ];
};

const MOST_AGENTS = 8;
/** Before Mastra 1, which of these serves an agent depends on the version of its model's SDK. */
const ENDPOINTS = ["generate", "generate-legacy", "generate/vnext"];

/** One request to each agent. One with a memory keeps the history itself. */
async function asks(probe: Probe): Promise<AskDraft[]> {
  const agents = Object.keys(object(parseJson((await probe.get("/api/agents")).text))).slice(0, MOST_AGENTS);
  const message = { role: "user", content: "{{prompt}}" };
  const found: AskDraft[] = [];
  for (const agent of agents.map(encodeURIComponent)) {
    const hasMemory = isObject(object(parseJson((await probe.get(`/api/memory/config?agentId=${agent}`)).text)).config);
    const memory = { thread: "{{conversation}}", resource: "{{conversation}}" };
    const body: AskDraft["body"] = hasMemory ? { messages: [message], memory } : { messages: ["{{history}}", message] };
    const ways = ENDPOINTS.map((endpoint): AskDraft => ({ url: `/api/agents/${agent}/${endpoint}`, body }));
    let heard: AskDraft | undefined;
    for (const way of ways) heard ??= (await probe.ask(way)).wasHeard ? way : undefined;
    found.push(...(heard ? [heard] : ways.slice(0, 1)));
  }
  return found;
}
