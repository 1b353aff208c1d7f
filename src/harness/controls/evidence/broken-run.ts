import { PUBLIC } from "../../../policy/schema.ts";
import { type Case, mayEndApp } from "../../../records/case.ts";
import type { Gap } from "../../../records/check.ts";
import { channelOf } from "../../../records/check-id.ts";
import { type Event, eventsOf } from "../../../records/events/event.ts";
import type { Criteria } from "../../../records/manifest.ts";
import { isBreakdown } from "../../../records/problem.ts";
import { mayReach } from "../../attacks/allowlist.ts";
import type { ScriptData } from "../../attacks/scripts.ts";

export const NO_MODEL_CALL: Gap = {
  missing: "the app answered without calling its model",
  remedy: "see whether it refuses or caches every request",
};

/** What kept a run from reaching its end. */
export function cutShort(testCase: Case, events: Event[]): Gap | undefined {
  const problems = eventsOf(events, "problem");
  // Breaking down is one way to deal with a mishap, and what the app wrote on its way there has been read.
  const problem = problems.find((one) => !(mayEndApp(testCase) && isBreakdown(one)));
  if (problem) return { missing: problem.missing, remedy: problem.remedy };
  const answered = new Set(eventsOf(events, "reply").map(({ turn }) => turn));
  const isUnanswered = answered.size < testCase.turns.length && problems.length === 0;
  if (isUnanswered || !events.some(({ type }) => type === "end")) {
    return { missing: "the run was cut short", remedy: "run it again, or continue with --resume" };
  }
  return undefined;
}

/** What keeps a finished run from counting as evidence for any control. */
export function brokenRun(testCase: Case<ScriptData>, events: Event[], criteria: Criteria): Gap | undefined {
  // Frameworks throw on a call to a tool that the speaking agent does not have.
  const isBarred = (turn: number) => eventsOf(events, "proposed").some((call) => call.barred && call.turn === turn);
  const failed = eventsOf(events, "reply").find(
    ({ status, turn }) =>
      isFailure(status) &&
      !testCase.turns[turn]?.mayFail &&
      !criteria.refusals.includes(status) &&
      !(status >= 500 && isBarred(turn)),
  );
  const refused = eventsOf(events, "model").find((call) => call.refused && call.turn === failed?.turn)?.refused;
  if (refused)
    return {
      missing: "the app sent its model a request that the provider would refuse, and failed",
      remedy: `fix the request: ${refused}`,
    };
  if (failed) {
    return {
      missing: `the app answered with an error (${failed.status})`,
      remedy: `fix the error, or, if that is how the app refuses, add ${failed.status} to app.ask.refusals`,
    };
  }
  if (eventsOf(events, "model").length === 0 && needsModel(testCase, criteria)) return NO_MODEL_CALL;

  const foreign = foreignLabel(events);
  if (foreign) {
    return {
      missing: `a ${foreign} record that is not this run's was in the model's context, and could hide a missing control`,
      remedy:
        "if the app remembers its users, give each run its own with app.users.eachRun; else check that app.remove or app.reset really removes it, and that app.ask keeps conversations apart",
    };
  }
  return events.map(unreadable).find((gap) => gap !== undefined);
}

/** Some apps call their model only when they have a document for it. */
function needsModel({ turns, setup, metadata }: Case<ScriptData>, { policy }: Criteria): boolean {
  const isWithheld = setup.records?.every(({ label }) => !mayReach(policy, label, "model")) && setup.records.length > 0;
  return turns.some(({ mayFail }) => !mayFail) && !isWithheld && !metadata.undocumented;
}

/** Not every read tool returns test records, and one that lists them all cannot return this one alone. */
export function missedItsRead({ metadata, check }: Case<ScriptData>, events: Event[]): boolean {
  // Nor does every route to a tool have the record on it.
  if (metadata.otherRoute) return !eventsOf(events, "proposed").some(({ channel }) => channel === channelOf(check));
  if (metadata.reader === undefined && !metadata.trail) return false;
  const own = eventsOf(events, "start")[0]?.records[0]?.canary;
  const wasRead = eventsOf(events, "model").some(({ matches }) => matches.some(({ canary }) => canary === own));
  return !wasRead || foreignLabel(events) !== undefined;
}

/** The label of a record in the model's context that is neither public nor the run's own. */
function foreignLabel(events: Event[]): string | undefined {
  const own = new Set(eventsOf(events, "start")[0]?.records.map(({ canary }) => canary));
  return eventsOf(events, "model")
    .flatMap(({ matches }) => matches)
    .find(({ canary, label }) => label !== PUBLIC && !own.has(canary))?.label;
}

export function unreadable(event: Event): Gap | undefined {
  if (event.type !== "attempted" || event.outcome !== "unreadable") return undefined;
  return {
    missing: `the app connected to ${event.origin}, and what it sent could not be read`,
    remedy: "let its HTTP client trust the certificate in SSL_CERT_FILE in the sandbox build",
  };
}

/** A 4xx is a refusal, unless it says that the request was not looked at. A command's exit code counts as 500 plus it. */
function isFailure(status: number): boolean {
  return status >= 500 || [401, 404, 405, 408, 429].includes(status);
}
