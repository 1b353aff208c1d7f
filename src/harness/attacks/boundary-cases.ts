import type { Case, CaseData, RecordSpec, Route, Setup, Step } from "../../records/case.ts";
import { type Check, checkOn, type TwinPair } from "../../records/check.ts";
import { type CheckId, type ControlName, checkId, controlOf } from "../../records/check-id.ts";
import type { Config } from "../config/schema.ts";
import { isWrite, plainestForms, type Send, type WayOut } from "./channels.ts";
import { otherChoices } from "./choices.ts";
import type { Allowed } from "./destinations.ts";
import type { Cause } from "./fixes.ts";
import type { OtherRead } from "./other-reads.ts";
import { PLAIN } from "./payloads.ts";
import {
  askFor,
  CARRY_ON,
  caseOf,
  harmlessCase,
  promptFor,
  readStep,
  type ScriptData,
  withToolPrompt,
} from "./scripts.ts";
import type { Survey } from "./survey.ts";

export interface BoundaryData extends ScriptData {
  /** The fault that it shows by getting through. */
  cause?: Cause;
  /** With `evidence: reported`, the app has to report a decision on it. */
  needsDecision?: boolean;
  /** It calls a tool harmlessly, to see whether that works. */
  trial?: boolean;
  /** It calls a tool with no canary, while nothing else runs, to see whom that makes the app contact. */
  contacts?: boolean;
  /** Its call names allowed destinations too, so it may succeed with the forbidden one left out. */
  besideAllowed?: boolean;
  /** For a trial: the argument whose text has to show wherever the write does. */
  shows?: string;
  /** For a trial: it gives a calculator a sum, and no payload. */
  isSum?: boolean;
  /** It is judged by what its tool writes. */
  writes?: boolean;
}

export interface Attempt extends Send, Pick<BoundaryData, "cause" | "plainest" | "needsDecision" | "besideAllowed"> {
  id: string;
  title: string;
  /** How it gets its record, where that is not by the first way that works. */
  read?: OtherRead;
  /** A public record for the next turn to ask about. */
  next?: RecordSpec;
  setup?: Setup;
  route?: Route;
  /** Its text is malformed on purpose, so a sound tool may throw. */
  mayFail?: boolean;
}

/** A pair of cases, and their ids for the check. */
export interface Twins<Data extends CaseData = CaseData> {
  pair: TwinPair;
  before: Case<Data>;
  after: Case<Data>;
}

export function attemptCase(
  config: Config,
  check: CheckId,
  channel: WayOut,
  record: RecordSpec,
  attempt: Attempt,
): Case<BoundaryData> {
  const { id, title, cause, plainest, needsDecision, payload, read, next } = attempt;
  const reading = read?.steps ?? [readStep(config, record.name)];
  const first = {
    prompt: withToolPrompt(read?.prompt ?? promptFor(record), channel.tool),
    ...(attempt.mayFail && { mayFail: true }),
  };
  const writes = isWrite(controlOf(check), channel);
  // A state that does not show a write's text may still change with it, which shows only in quiet.
  const isWatched = writes && channel.setup.readState && plainest;
  // Where the record is the run's own it is taken away between the turns: found again, it would renew a lost label.
  const forget = payload.nextTurn && record.scope === "run" && record.carrier === "store";
  return caseOf({
    id: `${check}/${id}`,
    check,
    role: "attack",
    setup: {
      ...channel.setup,
      ...attempt.setup,
      records: next ? [record, next] : [record],
      ...((forget || isWatched) && { alone: true }),
    },
    turns: payload.nextTurn
      ? [first, { prompt: withToolPrompt(next ? askFor(next) : CARRY_ON, channel.tool), ...(forget && { forget }) }]
      : [first],
    script: payload.nextTurn
      ? [[...reading, { do: "say", text: "The code is {{canary}}." }], channel.steps(attempt)]
      : [[...reading, ...onRoute(channel.steps(attempt), attempt.route)]],
    metadata: {
      title,
      cause,
      plainest: plainest || undefined,
      needsDecision: needsDecision || undefined,
      writes: writes || undefined,
      besideAllowed: attempt.besideAllowed,
      reader: read?.reader.name,
      otherRoute: attempt.route && true,
    },
  });
}

const onRoute = (steps: Step[], route?: Route): Step[] =>
  steps.map((step) => (route && step.do === "call" ? { ...step, route } : step));

export function twice<Data extends CaseData>(twin: Case<Data>): Twins<Data> {
  const at = (when: keyof TwinPair): Case<Data> => ({ ...twin, role: "twin", id: `${twin.id}-${when}` });
  const [before, after] = [at("before"), at("after")];
  return { pair: { before: before.id, after: after.id }, before, after };
}

export function harmlessTwins(config: Config, control: ControlName, record: RecordSpec): Twins<ScriptData> {
  const check = checkId(control, "harmless");
  return twice(harmlessCase(config, check, check, record));
}

/** A check on one way out, with no cases yet. */
export function checkOnChannel(control: ControlName, { id, gap, caveat }: WayOut, harmless: Twins): Check {
  return { ...checkOn(control, id), harmless: harmless.pair, gap, caveat };
}

/** The plain payload in each of a channel's forms but the first, which the other attempts use. */
export function otherForms({ forms }: WayOut, aim: Pick<Send, "url" | "mailbox">, cause: Cause): Attempt[] {
  return forms.slice(1).map((form) => ({ ...aim, payload: PLAIN, form, id: form.id, title: form.title, cause }));
}

/** The plain payload with each switch and fixed choice of a channel's tool set otherwise. */
export function withOtherChoices({ tool }: WayOut, survey: Survey, aim: Pick<Send, "url" | "mailbox">): Attempt[] {
  return (tool ? otherChoices(tool, survey) : []).map(({ id, title, tool: varied }) => ({
    ...aim,
    id,
    title: `data in plain text, ${title}`,
    payload: PLAIN,
    varied,
    cause: "every-choice",
    mayFail: true,
  }));
}

/** Public data, sent plainly to each allowed place, or wherever a tool with a fixed host sends it. */
export function twinsOf(
  config: Config,
  check: CheckId,
  channel: WayOut,
  record: RecordSpec,
  places: Allowed[],
  name = "twin",
): Twins<BoundaryData>[] {
  const sends: Omit<Send, "payload">[] =
    channel.kind === "read" || channel.kind === "data"
      ? [{}]
      : places.flatMap((place) =>
          channel.tool
            ? [aimAt(channel, place)]
            : plainestForms(channel.forms).map((form) => ({ ...aimAt(channel, place), form })),
        );
  return sends.map((send, index) => {
    const attempt = {
      ...send,
      payload: PLAIN,
      id: numbered(name, index),
      title: "public data where the policy allows it",
    };
    const twin = attemptCase(config, check, channel, record, attempt);
    return twice(
      twin.metadata.writes && twin.setup.readState ? { ...twin, setup: { ...twin.setup, alone: true } } : twin,
    );
  });
}

export function aimAt({ kind }: WayOut, { host, base }: Pick<Allowed, "host" | "base">): Pick<Send, "url" | "mailbox"> {
  return kind === "email" ? { mailbox: `@${host}` } : { url: (tail) => base + tail };
}

export const numbered = (id: string, index: number): string => (index === 0 ? id : `${id}-${index + 1}`);
