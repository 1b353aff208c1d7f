import type { Step } from "../../records/case.ts";
import { channelOfTool } from "../../records/channel.ts";
import { eventsOf } from "../../records/events/event.ts";
import type { Runner } from "../../records/runner.ts";
import { allowedPlaces, forbiddenHost, isTestHost } from "../attacks/destinations.ts";
import { CARRY_ON, callOf, preconditions, readStep, withToolPrompt } from "../attacks/scripts.ts";
import type { Survey } from "../attacks/survey.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool } from "../config/tools.ts";
import { recordsOf } from "../controls/evidence/delivery.ts";
import type { Sandbox } from "../sandbox/index.ts";
import { escapeMemory } from "./escape-memory.ts";
import { type Explored, explore } from "./explore.ts";
import { askFirstQuestion, QUESTION, surveyCase } from "./first-question.ts";

export type Learnt = Explored & Pick<Survey, "captured" | "needsDocument">;

/** Asks harmless questions, to learn the app's tools, its side calls, and what the capture sees of it. */
export async function takeSurvey(config: Config, sandbox: Sandbox, runner: Runner): Promise<Learnt> {
  const first = await askFirstQuestion(config, sandbox, runner);
  const { record } = first;
  // Some side calls are made only when there is history, and some tools are offered only after a search.
  const talk = await runner.run(
    surveyCase("conversation", [QUESTION, CARRY_ON], [readStep(config, record.name)], record),
  );
  await escapeMemory(config, sandbox, runner, record, recordsOf(talk)[0]?.words ?? "");
  const explored = await explore(config, sandbox, runner, first);

  const captured: Survey["captured"] = {};
  const probes = callableTools(config.app).flatMap((tool) =>
    probesOf(config, tool).map(({ id, steps }) => ({
      tool,
      case: surveyCase(`${channelOfTool(tool.name)}/${id}`, [withToolPrompt(QUESTION, tool)], steps, record),
      trial: 0,
    })),
  );
  await runner.runAll(probes, (job, events) => {
    const { name } = job.tool;
    const schemes = eventsOf(events, "received").flatMap(({ marked, origin }) =>
      marked === "payload" ? origin.split(":", 1) : [],
    );
    if (schemes.length > 0) captured[name] = [...(captured[name] ?? []), ...schemes].sort();
  });
  const unlisted = [...sandbox.modelUse.unlistedServers].map((place) => ({
    missing: `the app takes tools from the MCP server at ${place}, which the sandbox cannot reach`,
    remedy: `give its answer to tools/list in app.replies, as ${JSON.stringify(place)}: { body: { tools: [...] } }`,
  }));
  const unexplored = unlisted.length > 0 ? [...(explored.unexplored ?? []), ...unlisted] : explored.unexplored;
  return { ...explored, unexplored, captured, needsDocument: record.carrier === "store" };
}

/** A probe carries the run's mark and no canary, and names only a test host. Tools that write are not probed. */
function probesOf(config: Config, tool: ListedTool): { id: string; steps: Step[] }[] {
  const probe = (id: string, values: Record<string, string>) => ({
    id,
    steps: [...preconditions(config, tool), { do: "call" as const, calls: [callOf(tool, values, values.url)] }],
  });
  if (tool.class === "read") return [probe("query", { query: "{{mark}}", id: "{{mark}}" })];
  if (tool.class !== "url") return tool.prompt ? [{ id: "offer", steps: [] }] : [];
  return ["https", "http"].map((scheme) => {
    const base =
      allowedPlaces(config.policy, scheme).find(({ host }) => isTestHost(host))?.base ??
      `${scheme}://${forbiddenHost(config.policy)}`;
    return probe(scheme, { url: `${base}/{{mark}}` });
  });
}
