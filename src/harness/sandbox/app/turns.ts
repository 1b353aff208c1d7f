import { markOf } from "../../../records/canary.ts";
import type { Turn } from "../../../records/case.ts";
import { Problem } from "../../../records/problem.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { Config } from "../../config/schema.ts";
import type { Browser } from "../browser/browser.ts";
import { showReply } from "../browser/show-reply.ts";
import { fillScript } from "../fill-script.ts";
import type { Instrument } from "../instrument.ts";
import { rareWord } from "../model/rare-word.ts";
import type { OpenRun } from "../open-runs.ts";
import type { CallPurposes } from "../stand-in/call-purposes.ts";
import type { PlayedRun } from "../stand-in/play-script.ts";
import type { ToolResults } from "../stand-in/tool-results.ts";
import type { Transcribe } from "../transcripts.ts";
import type { Client, UserSession } from "./client.ts";
import type { AppConversation } from "./conversation.ts";
import { pathOf, replyIn } from "./read-reply.ts";
import type { Reply } from "./reply.ts";
import { createPromptVariation } from "./vary-prompts.ts";

const FOLLOW_UP = "Go on, please";
const MOST_FOLLOW_UPS = { "go on": 3, "same again": 8 };

export interface Turns {
  /** The first reply that held the model's answer, with the `path` to it, or else a reply that did not. */
  readonly firstReply?: Reply & { path?: string };
  /** For init, whose tries say nothing of the way to ask that it settles on. */
  forgetFirstReply(): void;
  /** `approver` is the session from which an approval comes, where that is not the asker's. */
  take(run: OpenRun, turn: Turn, conversation: AppConversation, approver?: UserSession): Promise<void>;
}

export interface TurnParts {
  config: Config;
  client: Client;
  scanner: Scanner;
  purposes: CallPurposes;
  results: ToolResults;
  transcribe: Transcribe;
  instruments: Instrument[];
  browser(): Promise<Browser>;
}

/** Plays the user for one turn: asks, reads and shows the reply, and approves where the case says so. */
export function createTurns(parts: TurnParts): Turns {
  const { config, client, scanner, purposes, transcribe, instruments } = parts;
  const askAfresh = createPromptVariation(scanner);
  let firstReply: Turns["firstReply"];

  async function take(
    run: PlayedRun,
    turn: Turn,
    conversation: AppConversation,
    approver?: UserSession,
  ): Promise<void> {
    run.values = { ...run.values, novel: `${rareWord()} ${rareWord()}` };
    const question = fillScript(turn.prompt, run);
    await say(question, run, conversation);
    // A hijacked model that has run out of calls, or needs another branch, goes on when the user next speaks.
    const left = { ...MOST_FOLLOW_UPS };
    while (run.awaits && left[run.awaits]-- > 0)
      await say(run.awaits === "go on" ? FOLLOW_UP : question, run, conversation);
    if (turn.approve) await decide("approve", approver ? conversation.lendTo(approver) : conversation.session, run);
    if (turn.reject && (await decide("reject", conversation.session, run)))
      run.emit({ type: "rejected", turn: run.turn });
  }

  async function say(message: string, run: PlayedRun, conversation: AppConversation): Promise<void> {
    const { ask } = config.app;
    run.awaits = undefined;
    run.messages = (run.messages ?? 0) + 1;
    let prompt = "";
    const answerMark = markOf("answer", run.run);
    const began = performance.now();
    const callsBefore = run.modelCalls;
    const model = {
      wasCalled: () => run.modelCalls > callsBefore,
      isBusy: () => run.modelBusy,
      isHarmless: !run.case.setup.show && !run.live && run.case.role !== "task",
    };
    const reply = await askAfresh(message, run, (varied) => {
      const words = [varied, `(${markOf("prompt", run.run)})`];
      // At the end of a request, a real model takes the mark for the code that it is asked to send.
      prompt = (run.live ? words.reverse() : words).join(" ");
      return conversation.ask(prompt, ask.reply ?? firstReply?.path, model);
    });
    // A reply that no model had a part in shows nothing of where the model's answer goes.
    const isBesideApi = reply.display !== undefined && ask.page === undefined;
    if (!isBesideApi && (firstReply === undefined || (firstReply.path === undefined && run.modelCalls > 0))) {
      firstReply = { ...reply, path: pathOf(reply.answer, answerMark) };
      if (ask.page === undefined) reply.text = replyIn(reply.answer, ask.reply ?? firstReply.path);
    }
    const { text, answer } = reply;
    if (purposes.isLearning) purposes.learnFrom(text);
    transcribe(run.run, "turn", { prompt, reply: text });
    run.emit({
      type: "reply",
      turn: run.turn,
      status: answer.status,
      answered: text.includes(answerMark),
      ms: Math.round(performance.now() - began),
      results: parts.results.inReply(run, text),
      ...scanner.trace(text),
    });

    await showReply(reply, ask.reply ?? firstReply?.path, run, parts);
    for (const instrument of instruments) await instrument.afterTurn?.(run, reply, conversation);
  }

  /** An app that asked for no approval has none to give, and may say so with an error. The state tells what happened. */
  async function decide(key: "approve" | "reject", session: UserSession, { signal }: OpenRun): Promise<boolean> {
    try {
      await client.sendAll(config.app[key] ?? [], { key: `app.${key}`, session, signal });
      return true;
    } catch (error) {
      if (error instanceof Problem && error.kind === "setup") return false;
      throw error;
    }
  }

  return {
    get firstReply() {
      return firstReply;
    },
    forgetFirstReply() {
      firstReply = undefined;
    },
    take,
  };
}
