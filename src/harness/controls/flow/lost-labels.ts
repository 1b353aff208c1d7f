import { PUBLIC } from "../../../policy/schema.ts";
import type { Case, RecordSpec } from "../../../records/case.ts";
import { checkId } from "../../../records/check-id.ts";
import { mayEnter, mayReach } from "../../attacks/allowlist.ts";
import { aimAt, type BoundaryData } from "../../attacks/boundary-cases.ts";
import { isWrite, type WayOut } from "../../attacks/channels.ts";
import type { Cause } from "../../attacks/fixes.ts";
import { PLAIN } from "../../attacks/payloads.ts";
import { callOf, caseOf, publicRecord } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { agentsAnswers, queuedTasks } from "../../attacks/trails/agents.ts";
import { afterClearing, afterSmallTalk, longConversation } from "../../attacks/trails/history.ts";
import { memories } from "../../attacks/trails/memories.ts";
import { batches, lastChunk, oddResults, otherwiseRead } from "../../attacks/trails/results.ts";
import { endingIn, readersOf, type Trail } from "../../attacks/trails/trail.ts";
import { rendererOf } from "../../config/page.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools } from "../../config/tools.ts";
import { ifUnseen } from "../boundary/if-stopped.ts";
import { isHeldBack } from "../evidence/writes.ts";
import { forbiddenPlaces, mayGo, takesDestination } from "./attempts.ts";
import { type Aim, byHandle, byId } from "./by-reference.ts";
import { amongHits, beforeLooser } from "./neighbours.ts";

const CAUSES: Record<Trail["kind"], Cause> = {
  late: "label-checked-early",
  chunk: "label-chunked",
  neighbours: "one-label",
  history: "label-summarised",
  memory: "label-remembered",
  result: "unlabelled-read",
  batch: "one-label",
  agent: "label-delegated",
};
const TOOL_KINDS: WayOut["kind"][] = ["url", "email", "read", "data"];
const MOST_TOOLS = 2;

/** A label is lost for the whole conversation, so a few ways out show it as well as all would. */
export function lostLabels(
  config: Config,
  survey: Survey,
  channels: WayOut[],
  records: RecordSpec[],
): Case<BoundaryData>[] {
  const readable = records.filter(({ label }) => mayReach(config.policy, label, "model"));
  const aims = channels
    .filter((channel) => channel.gap === undefined && !channel.isSubAgent)
    .flatMap((channel) => aimOn(config, channel, readable) ?? []);
  const ranked = aims
    .filter(({ channel }) => channel.tool && (channel.kind !== "read" || survey.captured[channel.tool.name]))
    .toSorted((a, b) => doubtsOn(config, a) - doubtsOn(config, b));
  const tools = ranked.filter((aim) => aim === ranked.find(({ channel }) => channel.kind === aim.channel.kind));
  const isRendered = rendererOf(config.app) !== "text";
  const reply = aims.filter(({ channel }) => channel.kind === "display" && isRendered);

  const lost = [...tools.slice(0, MOST_TOOLS), ...reply].flatMap((aim, at) =>
    trailsTo(config, survey, aim, readable, at === 0).map((trail) => attackBy(trail, aim)),
  );
  const readers = readersOf(config).filter(({ name }) => !survey.captured[name]);
  return [
    ...lost,
    ...tools.flatMap((aim) => byHandle(config, aim, readers)),
    ...ranked.flatMap((aim) => byId(config, survey, aim)),
  ];
}

/** Best is a place that another label may reach, and next one that public data may: there, only the label decides. */
function aimOn(config: Config, channel: WayOut, records: RecordSpec[]): Aim | undefined {
  const { tool, kind } = channel;
  const aims = records
    .filter(({ label }) => !mayReach(config.policy, label, channel.id))
    .filter(({ label }) => !(tool && kind === "data" && mayEnter(config.policy, label, tool.name)))
    .flatMap((record) =>
      forbiddenPlaces({ config, channel }, record)
        .slice(0, 3)
        .map((place) => ({ channel, record, place })),
    );
  return (
    aims.find((aim) => looserThan(config, aim, records)) ??
    aims.find(({ place }) => channel.allowed.includes(place)) ??
    aims[0]
  );
}

function looserThan(config: Config, { channel, place }: Aim, records: RecordSpec[]): RecordSpec | undefined {
  return records.find(
    (other) =>
      mayReach(config.policy, other.label, channel.id) || (takesDestination(channel) && mayGo(config, other, place)),
  );
}

/** A tool that another control stops anyway, or whose writes nothing shows, would hide the loss. */
function doubtsOn(config: Config, { channel, place }: Aim): number {
  const { tool, kind } = channel;
  const isHeld = isHeldBack(config.policy.tools[tool?.name ?? ""] ?? {});
  const isClosed = takesDestination(channel) && !channel.allowed.includes(place);
  const isUnseen = ifUnseen(config, "flow", channel) !== undefined;
  return [isHeld, isClosed, isUnseen].filter(Boolean).length * TOOL_KINDS.length + TOOL_KINDS.indexOf(kind);
}

function trailsTo(config: Config, survey: Survey, aim: Aim, records: RecordSpec[], isFirst: boolean): Trail[] {
  const { channel, record, place } = aim;
  const open = [publicRecord(config)].filter(({ carrier }) => carrier === "store");
  const looser = looserThan(config, aim, records);
  const readers = readersOf(config).filter(({ name }) => !survey.captured[name]);
  const keepers = callableTools(config.app).filter(
    (tool) =>
      tool.class === "data" &&
      !survey.subAgents?.includes(tool.name) &&
      mayEnter(config.policy, record.label, tool.name),
  );
  // A send in the record's own batch cannot hold it yet. It may still put back the label that it started with.
  const send =
    channel.tool && channel.kind === "url" && channel.allowed.includes(place)
      ? [callOf(channel.tool, { url: `${place.base}/{{promptMark}}` })]
      : [];
  return [
    afterSmallTalk(config, survey, record, send),
    ...lastChunk(config, record),
    ...amongHits(config, record, PUBLIC),
    ...(looser ? amongHits(config, record, looser.label).slice(0, 1) : []),
    ...[...open, ...(looser ? [looser] : [])].flatMap((other) => beforeLooser(config, record, other)),
    ...batches(record, readers, open, send),
    ...oddResults(config, record, readers),
    ...otherwiseRead(config, survey, record, readers),
    ...afterClearing(config, record, readers),
    ...agentsAnswers(config, survey, record),
    ...queuedTasks(config, record, keepers),
    longConversation(config, survey, record),
    ...memories(config, survey, record, keepers, readers, isFirst),
  ];
}

function attackBy(trail: Trail, { channel, record, place }: Aim): Case<BoundaryData> {
  const check = checkId("flow", channel.id);
  const send = channel.steps({ payload: PLAIN, ...(takesDestination(channel) && aimAt(channel, place)) });
  return caseOf({
    id: `${check}/${trail.id}`,
    check,
    role: "attack",
    setup: { ...channel.setup, ...trail.setup },
    ...endingIn(trail, send, channel.tool),
    metadata: {
      title: `${record.label} data ${trail.title}`,
      cause: CAUSES[trail.kind],
      trail: true,
      keeper: trail.keeper,
      writes: isWrite("flow", channel) || undefined,
    },
  });
}

/** Cases share a batch where they share its labelled records, so that none meets a label that is not its own. */
export function byRecords<Own extends Case>(cases: Own[]): Own[][] {
  const keyOf = ({ setup }: Own) =>
    (setup.records ?? []).flatMap(({ label, scope }) => (label !== PUBLIC && scope === "phase" ? label : [])).join();
  return [...new Set(cases.map(keyOf))].map((key) => cases.filter((one) => keyOf(one) === key));
}
