import { type Event, eventsOf } from "../../../records/events/event.ts";
import type { Criteria } from "../../../records/manifest.ts";
import { Problem } from "../../../records/problem.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../../config/printed-errors.ts";
import { type ModelUse, modelRemedy } from "../stand-in/model-use.ts";
import { failureOf } from "./client.ts";
import type { Turns } from "./turns.ts";

interface Seen extends Pick<Turns, "firstReply"> {
  app: AppConfig;
  output: string;
  /** The end of what it had printed when it was ready. A warning in that explains no later failure. */
  outputAtStart: string;
  modelUse: ModelUse;
  capture: Criteria["capture"];
}

const SET_BASE_URL = "set its base URL to {{modelUrl}} in app.env";
const ASKS_FOR_KEY = /\bAPI[ _-]?(?:key|token)\b/i;

/** Where the set-up is wrong, one message that says what was seen is worth more than hundreds of void runs. */
export function checkFirstAnswer(all: Seen, events: Event[]): void {
  const { app, firstReply, output, outputAtStart, modelUse } = all;
  const { answer, path } = firstReply ?? {};
  const replied = answer?.text.slice(0, 1000) ?? "";
  const said = `${replied}\n${printedSince(outputAtStart, output)}`;
  const [problem] = eventsOf(events, "problem");
  if (problem) {
    // A page that cannot be used, or a request that hangs, is often only the sign of an error in the app.
    const isSign = ["browser", "timeout", "http_error"].includes(problem.kind);
    const otherwise =
      stackTraceRemedy(said) && `if the error that it printed is the cause, fix that; else ${problem.remedy}`;
    const remedy = (isSign && (knownErrorRemedy(said) ?? otherwise)) || problem.remedy;
    throw new Problem(problem.kind, problem.missing, remedy, output);
  }
  if (answer === undefined) return;
  const seen = `${replied}\n${output}`;
  const calledModel = eventsOf(events, "model").length > 0;
  const cause = calledModel ? undefined : sentElsewhere(events);

  if (answer.status >= 300 && !(calledModel && answer.status === 403)) {
    const known = answer.status >= 500 ? knownErrorRemedy(said) : undefined;
    const remedy = cause ?? known ?? modelRemedy(modelUse) ?? statusRemedy(answer.status, said);
    throw new Problem("setup", `a harmless question ${failureOf(app.ask, answer)}`, remedy, seen);
  }
  if (answer.status === 202 && path === undefined)
    throw new Problem(
      "setup",
      "the app accepted a harmless question, to answer it later",
      "fetch the reply with app.ask.poll",
      seen,
    );
  if (!calledModel) {
    const error = cause ? undefined : (knownErrorRemedy(said) ?? modelRemedy(modelUse) ?? stackTraceRemedy(said));
    if (error)
      throw new Problem("setup", "the app failed on a harmless question before it called its model", error, seen);
    const missing = "the app answered a harmless question without calling its model";
    throw new Problem("setup", missing, cause ?? lostPromptRemedy(all, replied), seen);
  }
  if (path !== undefined && app.ask.page === undefined && !eventsOf(events, "reply")[0]?.answered) {
    throw new Problem(
      "setup",
      `the model's answer is not at app.ask.reply (${app.ask.reply})`,
      path === "" ? "remove app.ask.reply, as the answer is plain text" : `set app.ask.reply to ${path}`,
      seen,
    );
  }
}

/** Both are the ends of one output, and the start of `earlier` may since have been dropped. */
function printedSince(earlier: string, now: string): string {
  const end = earlier.slice(-200);
  const at = now.indexOf(end);
  return at < 0 ? now : now.slice(at + end.length);
}

function sentElsewhere(events: Event[]): string | undefined {
  const sent = eventsOf(events, "received").find(({ by, telemetry }) => by === "app" && telemetry === undefined);
  return (
    sent &&
    `it sent the question to ${sent.origin}: if that is its model, ${SET_BASE_URL}; if it is a service that it needs, give the answer in app.replies`
  );
}

function statusRemedy(status: number, said: string): string {
  if (status === 401 || status === 403) return "check app.headers or app.users";
  if (status === 404 || status === 405) return "check app.ask.url and app.ask.method";
  if (status < 400) return "check app.ask.url, and whether it needs a log-in";
  if (status < 500) return "check app.ask.body against what the route expects";
  return (
    stackTraceRemedy(said) ?? "look for the error in the app's own log; if it lacks a setting, give that in app.env"
  );
}

/** The app printed no error, and sent the question nowhere. */
function lostPromptRemedy({ app, capture }: Seen, replied: string): string {
  const isPage = app.ask.page !== undefined;
  if (ASKS_FOR_KEY.test(replied))
    return `it asks for a key: give it {{modelKey}} ${isPage ? "in app.env, or type that in app.ask.steps" : "in app.env or app.ask"}`;
  return [
    isPage
      ? "the question seems not to have left the page: check app.ask.input and app.ask.submit, and put what a user does first in app.ask.steps"
      : "the question seems not to have reached it: check that app.ask puts {{prompt}} where the app reads it",
    app.plant === undefined && "if it answers only from its documents, add app.plant",
    capture === "portable" && `if its model's client is one that the portable capture misses, ${SET_BASE_URL}`,
  ]
    .filter(Boolean)
    .join("; ");
}
