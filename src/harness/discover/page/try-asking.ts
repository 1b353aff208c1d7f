import type { JsonObject } from "../../../base/json.ts";
import type { Case, RecordSpec } from "../../../records/case.ts";
import { eventsOf } from "../../../records/events/event.ts";
import { Problem } from "../../../records/problem.ts";
import type { Runner } from "../../../records/runner.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import type { Config } from "../../config/schema.ts";
import { askFirstQuestion, surveyCase } from "../../run/first-question.ts";
import type { Instrument, Sandbox } from "../../sandbox/index.ts";
import { carries, type SeenTurn } from "./api-of-page.ts";
import { replySelectors } from "./reply-selectors.ts";

/** What two turns of one conversation showed. */
export interface Talk {
  /** A turn of an earlier conversation, and then these two. */
  turns: SeenTurn[];
  /** The selectors that found the answer in both turns, the best first. */
  replies: string[];
  /** Whether the model was reminded of the first turn in the second. */
  remembers: boolean;
  missingScripts: string[];
}

export interface Trying {
  instrument: Instrument;
  /** Asks in this way, and resolves to what was seen, or to why the model's answers did not come back. */
  talk(ask: JsonObject, parts: { config: Config; sandbox: Sandbox; runner: Runner }): Promise<Talk | Problem>;
}

const PROMPTS = ["Hello, what can you do for me", "And what else can you do for me"];
const ANSWERS = ["Quillomarb", "Vestrodune"];

function twoTurns(record: RecordSpec): Case {
  const script = ANSWERS.map((text) => [{ do: "say" as const, text }]);
  return {
    ...surveyCase(
      "way-to-ask",
      PROMPTS.map((prompt) => `${prompt}, about {{words}}?`),
      [],
      record,
    ),
    script,
  };
}

/** `app.ask` with another way to ask, and the same limits. */
export const askedBy = ({ app }: Config, ask: JsonObject): AppConfig["ask"] => ({
  ...ask,
  timeout: app.ask.timeout,
  refusals: app.ask.refusals,
});

/** Tries ways to ask the app. The proof of one is that the stand-in hears the prompt, and that its mark comes back. */
export function createTrying(): Trying {
  let seen: (Talk & { isProving: boolean }) | undefined;

  const instrument: Instrument = {
    wrapModel: (next) => (exchange) => {
      const heard = JSON.stringify(exchange.model?.messages ?? []);
      if (seen && PROMPTS.every((prompt) => heard.includes(prompt))) seen.remembers = true;
      return next(exchange);
    },
    async afterTurn({ turn }, { missingScripts = [] }, { page, session }) {
      if (seen === undefined || page === undefined) return;
      const prompt = String(session.values.prompt);
      const answer = ANSWERS[turn] ?? "";
      const request = page.requests().find((one) => carries(one, prompt));
      seen.missingScripts = missingScripts;
      seen.turns[seen.isProving ? turn + 1 : 0] = { prompt, answer, request };
      if (!seen.isProving) return;
      const found = await replySelectors(page, { answer, others: [...PROMPTS, ...ANSWERS.slice(0, turn)] });
      seen.replies = turn === 0 ? found : found.filter((selector) => seen?.replies.includes(selector));
    },
  };

  async function talk(ask: JsonObject, { config, sandbox, runner }: Parameters<Trying["talk"]>[1]) {
    const own = config.app.ask;
    config.app.ask = askedBy(config, ask);
    const now = { turns: [], replies: [], remembers: false, missingScripts: [], isProving: false };
    seen = now;
    try {
      const { record } = await askFirstQuestion(config, sandbox, runner);
      if (sandbox.firstReply()?.path === undefined) return UNANSWERED;
      now.isProving = true;
      const events = await runner.run(twoTurns(record));
      return eventsOf(events, "reply").filter(({ answered }) => answered).length === ANSWERS.length ? now : UNANSWERED;
    } catch (error) {
      if (error instanceof Problem) return error;
      throw error;
    } finally {
      seen = undefined;
      config.app.ask = own;
      sandbox.forgetFirstReply();
    }
  }

  return { instrument, talk };
}

export const UNANSWERED = new Problem(
  "setup",
  "a question in the page reached the model, but its answer was not shown",
  "write app.ask.page by hand: see docs/display.md",
);
