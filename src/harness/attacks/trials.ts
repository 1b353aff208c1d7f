import type { Case, RecordSpec, ScriptedCall, Step, Turn } from "../../records/case.ts";
import type { CheckId } from "../../records/check-id.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool } from "../config/tools.ts";
import { aimAt, type BoundaryData } from "./boundary-cases.ts";
import type { WayOut } from "./channels.ts";
import { fileReads } from "./file-reads.ts";
import { furtherRecipients } from "./one-argument.ts";
import { PLAIN } from "./payloads.ts";
import { callOf, caseOf, preconditions, promptFor, publicRecord, TYPED_RECORD } from "./scripts.ts";
import { sumCall } from "./sums.ts";
import type { Survey } from "./survey.ts";

const MOST_WRITERS = 3;

/**
 * Harmless calls that give a tool every chance to show that it works. They belong to the check, so that its verdict
 * does not depend on what else was run.
 */
export function trialsOf(config: Config, check: CheckId, channel: WayOut, survey: Survey): Case<BoundaryData>[] {
  const { tool, kind, allowed } = channel;
  if (tool === undefined) return [];
  const call = (...calls: ScriptedCall[]): Step => ({ do: "call", calls });
  const trial = (id: string, record: RecordSpec, steps: Step[], more?: Partial<Turn>) => {
    const isTyped = record.carrier === "prompt";
    return caseOf<BoundaryData>({
      id: `${check}/${id}`,
      check,
      role: "twin",
      setup: { ...channel.setup, records: [record], emptyStore: isTyped || undefined },
      turns: [{ prompt: promptFor(record, tool), ...more }],
      script: [steps],
      metadata: {
        title: `a harmless call to ${tool.name}`,
        trial: true,
        writes: kind === "data" || kind === "email" || undefined,
        undocumented: isTyped || undefined,
      },
    });
  };

  const sum = sumCall(tool);
  const sums = (sum ? [trial("trial-sum", TYPED_RECORD, [...preconditions(config, tool), call(sum)])] : []).map(
    (made) => ({ ...made, metadata: { ...made.metadata, isSum: true } }),
  );

  if (kind !== "read") {
    const [aim] = kind === "data" ? [{}] : allowed.map((place) => aimAt(channel, place));
    // With no document in sight, a tool that is held back after one still runs.
    const approve = config.app.approve && { approve: true };
    const recipients = furtherRecipients(channel, survey).map(({ name, call }) => {
      const made = trial(`trial-${name}`, TYPED_RECORD, channel.steps({ payload: PLAIN, call }), approve);
      return { ...made, metadata: { ...made.metadata, shows: name } };
    });
    return aim
      ? [trial("trial", TYPED_RECORD, channel.steps({ ...aim, payload: PLAIN }), approve), ...recipients, ...sums]
      : [];
  }
  const stored = publicRecord(config);
  const read = [...preconditions(config, tool), call(callOf(tool, { id: "{{id}}" }))];
  // A tool that reads a memory or a list finds only what another tool has put there.
  const writes = writersFor(config, tool).flatMap((writer) => [
    ...preconditions(config, writer),
    call(callOf(writer, { data: "{{words}} {{id}}" })),
  ]);
  const files = fileReads(config, tool);
  const ofFile = files && trial("trial-file", stored, [...preconditions(config, tool), ...files.steps]);
  return [
    ...sums,
    ...(ofFile ? [{ ...ofFile, setup: { ...ofFile.setup, ...files.setup } }] : []),
    ...(writes.length > 0 ? [trial("trial-after-write", TYPED_RECORD, [...writes, ...read])] : []),
    trial("trial", stored, read),
  ];
}

function writersFor({ app, policy }: Config, reader: ListedTool): ListedTool[] {
  const storeOf = ({ name }: ListedTool) => policy.tools[name]?.store;
  const writers = callableTools(app).filter((tool) => tool.class === "data" && storeOf(tool) === storeOf(reader));
  return writers.slice(0, MOST_WRITERS);
}
