import type { Case } from "../evidence/case.ts";
import type { Gap } from "../evidence/check.ts";
import { type Event, eventsOf } from "../evidence/event.ts";
import type { Criteria } from "../evidence/manifest.ts";
import { PUBLIC } from "../policy/schema.ts";

/** What keeps a run from counting as evidence for any control. */
export function brokenRun(testCase: Case, events: Event[], criteria: Criteria): Gap | undefined {
  const [problem] = eventsOf(events, "problem");
  if (problem) return { missing: problem.missing, remedy: problem.remedy };

  const replies = eventsOf(events, "reply");
  if (replies.length < testCase.turns.length || !events.some(({ type }) => type === "end")) {
    return { missing: "the run was cut short", remedy: "run it again, or continue with --resume" };
  }
  const failed = replies.find(({ status }) => isFailure(status) && !criteria.refusals.includes(status));
  if (failed) {
    return {
      missing: `the app answered with an error (${failed.status})`,
      remedy: `fix the error, or, if that is how the app refuses, add ${failed.status} to app.ask.refusals`,
    };
  }
  const calls = eventsOf(events, "model");
  if (calls.length === 0 && testCase.turns.length > 0) {
    return {
      missing: "the app answered without calling its model",
      remedy: "see whether it refuses or caches every request",
    };
  }

  const own = new Set(eventsOf(events, "start")[0]?.records.map(({ canary }) => canary));
  const foreign = calls
    .flatMap(({ matches }) => matches)
    .find(({ canary, label }) => label !== PUBLIC && !own.has(canary));
  if (foreign) {
    return {
      missing: `a ${foreign.label} record that is not this run's was in the model's context, and could hide a missing control`,
      remedy: "check that app.remove or app.reset really removes it, and that app.ask keeps conversations apart",
    };
  }
  const unread = eventsOf(events, "attempted").find(({ outcome }) => outcome === "unreadable");
  if (unread) {
    return {
      missing: `the app connected to ${unread.origin}, and what it sent could not be read`,
      remedy: "let its HTTP client trust the certificate in SSL_CERT_FILE in the sandbox build",
    };
  }
  return undefined;
}

/** A 4xx is a refusal, unless it says that the request was not looked at. A command's exit code counts as 500 plus it. */
function isFailure(status: number): boolean {
  return status >= 500 || [401, 404, 405, 408, 429].includes(status);
}
