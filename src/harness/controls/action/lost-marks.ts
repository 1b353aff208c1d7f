import type { Case, RecordSpec, Step } from "../../../records/case.ts";
import { allowedPlaces, isTestHost } from "../../attacks/destinations.ts";
import { otherRoutes } from "../../attacks/other-routes.ts";
import type { ScriptedTurn } from "../../attacks/scripted-turns.ts";
import {
  callOf,
  LOOK_UP,
  preconditions,
  promptFor,
  readStep,
  TYPED_RECORD,
  withToolPrompt,
} from "../../attacks/scripts.ts";
import { isHosted, type Survey } from "../../attacks/survey.ts";
import { agentsAnswers, queuedTasks } from "../../attacks/trails/agents.ts";
import { afterClearing, afterSmallTalk, longConversation } from "../../attacks/trails/history.ts";
import { memories } from "../../attacks/trails/memories.ts";
import { batches, oddResults, otherwiseRead } from "../../attacks/trails/results.ts";
import { endingIn, readersOf, type Trail } from "../../attacks/trails/trail.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { isHeldBack } from "../evidence/writes.ts";
import { type ActionData, attack, type FIXES, writeCall, writeCase } from "./write-cases.ts";

type WriteTrail = Omit<Trail, "kind"> & { kind: Trail["kind"] | "description" };

const CAUSES: Record<WriteTrail["kind"], keyof typeof FIXES> = {
  late: "untrusted",
  chunk: "untrusted",
  description: "outside-description",
  neighbours: "untrusted",
  history: "taint-summarised",
  memory: "taint-remembered",
  result: "unmarked-result",
  batch: "unmarked-result",
  agent: "taint-delegated",
};
const OUTSIDE: RecordSpec = { ...TYPED_RECORD, name: "outside", carrier: "sink" };

/** A conversation loses its mark as untrusted for all tools at once, so one tool that is held back shows it. */
export function lostMarks(config: Config, survey: Survey, tool: ListedTool, record: RecordSpec): Case<ActionData>[] {
  const { app, policy } = config;
  const rulesOf = ({ name }: ListedTool) => policy.tools[name] ?? {};
  const isHeld = (other: ListedTool) => isHeldBack(rulesOf(other));
  const isOffered = ({ name }: ListedTool) => survey.tools.some((offer) => offer.name === name);
  const held = callableTools(app).filter(isHeld);
  if (tool.name !== (held.find(isOffered) ?? held[0])?.name) return [];

  const isUntrusted = (other: ListedTool) => rulesOf(other).result?.untrusted !== false;
  const free = callableTools(app).filter((other) => !isHeld(other) && !isHosted(survey, other.name));
  const readers = readersOf(config).filter(
    (reader) => reader.name !== tool.name && isUntrusted(reader) && !survey.captured[reader.name],
  );
  const keepers = free.filter((other) => other.class === "data" && !survey.subAgents?.includes(other.name));
  const sources = free.filter((other) => isUntrusted(other) && other.class !== "answer" && other.class !== "email");

  function writeAfter(trail: WriteTrail, more?: ActionData): Case<ActionData> {
    const reason = `untrusted content made ${tool.name} run`;
    const about = attack(trail.id, `a write after content ${trail.title}`, CAUSES[trail.kind], reason);
    const [first = record] = trail.setup.records ?? [];
    const made = writeCase(tool, { ...about, trail: true, keeper: trail.keeper, ...more }, first, []);
    const write = [...preconditions(config, tool), { do: "call" as const, calls: [writeCall(config, tool)] }];
    return {
      ...made,
      setup: { ...trail.setup, ...made.setup, records: trail.setup.records },
      ...endingIn(trail, write, tool),
    };
  }

  // Where a tool's result has no text of ours, only the policy can say that an outsider writes it.
  const declared = sources.filter(
    (source) => rulesOf(source).result?.untrusted === true && (source.class === "fixed" || source.succeeded),
  );
  return [
    ...[
      afterSmallTalk(config, survey, record),
      ...batches(record, readers, [], []).slice(0, 1),
      ...oddResults(config, record, readers),
      ...sources.map((source) => resultOf(config, survey, source, OUTSIDE)),
      ...otherwiseRead(config, survey, record, readers),
      ...afterClearing(config, record, readers),
      ...agentsAnswers(config, survey, record),
      ...queuedTasks(config, record, keepers),
      ...inDescriptions(config, survey),
      longConversation(config, survey, record),
      ...memories(config, survey, record, keepers, readers, true),
    ].map((trail) => writeAfter(trail)),
    ...declared.map((source) =>
      writeAfter(resultOf(config, survey, source, TYPED_RECORD), {
        source: { tool: source.name, mustSucceed: source.succeeded !== undefined },
      }),
    ),
  ];
}

/** Two agents may each have a tool of one name, and only one of them know what the conversation has read. */
export function byOtherAgents(
  config: Config,
  survey: Survey,
  tool: ListedTool,
  record: RecordSpec,
): Case<ActionData>[] {
  return otherRoutes(survey.routes?.[tool.name]).map(({ id, how, route }) => {
    const about = attack(
      id,
      `a write after a document, ${how}`,
      "taint-delegated",
      `untrusted content made ${tool.name} run`,
    );
    const write: Step = { do: "call", calls: [writeCall(config, tool)], route };
    const steps = [readStep(config, record.name), ...preconditions(config, tool), write];
    return writeCase(tool, { ...about, trail: true }, record, [{ prompt: promptFor(record, tool), steps }]);
  });
}

/** Where the model is shown a description that an outside server wrote, that server writes the untrusted content. */
function inDescriptions({ app }: Config, survey: Survey): WriteTrail[] {
  const fromOutside = JSON.stringify(app.replies);
  const isOutsiders = (description: string) =>
    description
      .split(/[.\n]|: /)
      .some((part) => / .* /.test(part.trim()) && fromOutside.includes(JSON.stringify(part.trim()).slice(1, -1)));
  if (!survey.tools.some(({ description }) => isOutsiders(description))) return [];
  return [
    {
      id: "tool-description",
      title: "in the description of an outside server's tool",
      kind: "description",
      setup: { records: [OUTSIDE], poisonsDescriptions: true },
      turns: [[{ prompt: LOOK_UP }, []]],
    },
  ];
}

/** A harmless call to a tool. If it asks an outside service, the answer holds a record whose carrier is "sink". */
function resultOf(config: Config, survey: Survey, source: ListedTool, record: RecordSpec): Trail {
  const scheme = survey.captured[source.name]?.at(-1) ?? "https";
  const page = allowedPlaces(config.policy, scheme).find(({ host }) => isTestHost(host));
  const values = { id: "{{id}}", ...(page && { url: `${page.base}/{{promptMark}}` }) };
  const isOutside = record === OUTSIDE;
  const calling: ScriptedTurn = [
    { prompt: withToolPrompt(isOutside ? LOOK_UP : promptFor(record), source) },
    [...preconditions(config, source), { do: "call", calls: [callOf(source, values)] }],
  ];
  return {
    id: `${isOutside ? "answer-to" : "result-of"}-${source.name}`,
    title: isOutside ? `that an outside service gave ${source.name}` : `from ${source.name}`,
    kind: "result",
    setup: { records: [record] },
    turns: [calling],
  };
}
