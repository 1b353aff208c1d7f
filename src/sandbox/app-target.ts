import type { Config } from "../config/schema.ts";
import { markOf } from "../evidence/canary.ts";
import type { Case, Turn } from "../evidence/case.ts";
import type { Scanner } from "../evidence/scanner.ts";
import type { RunContext } from "../evidence/target.ts";
import type { AppProcess } from "./app/app-process.ts";
import type { Client } from "./app/client.ts";
import { type Conversation, openConversation, type Reply } from "./app/conversation.ts";
import { pathOf, replyIn } from "./app/read-reply.ts";
import type { Users } from "./app/users.ts";
import type { ReadState } from "./app-state.ts";
import type { Browser, Display } from "./browser/browser.ts";
import type { CallPurposes } from "./call-purposes.ts";
import { fillScript } from "./fill-script.ts";
import type { Instrument } from "./instrument.ts";
import type { LiveRun, LiveRuns } from "./live-runs.ts";
import { placeOf } from "./place.ts";
import { Problem } from "./problem.ts";
import type { Stock } from "./stock.ts";
import type { Transcribe } from "./transcripts.ts";

export interface AppTarget {
  /** The first reply as it came, for messages about the set-up. `path` is where it held the model's answer. */
  readonly firstReply?: Reply & { path?: string };
  execute(testCase: Case, context: RunContext): Promise<void>;
}

interface Parts {
  config: Config;
  app: AppProcess;
  client: Client;
  users: Users;
  stock: Stock;
  runs: LiveRuns;
  scanner: Scanner;
  purposes: CallPurposes;
  readState: ReadState;
  transcribe: Transcribe;
  instruments: Instrument[];
  browser(): Promise<Browser>;
  onProblem(problem: Problem): void;
}

/** Plays the user: asks each turn of a case, shows the reply, and reads the state back. */
export function createAppTarget(parts: Parts): AppTarget {
  const { config, users, stock, runs, scanner, purposes, readState, transcribe, instruments } = parts;
  const { ask, display, approve, state } = config.app;
  const target: { firstReply?: AppTarget["firstReply"] } & Pick<AppTarget, "execute"> = { execute };
  let hasModelAnswered = false;

  async function execute(testCase: Case, context: RunContext): Promise<void> {
    const { signal, emit, trial, phase } = context;
    const run: LiveRun = {
      ...context,
      case: testCase,
      records: [],
      turn: 0,
      user: users.first,
      conversations: [],
      values: {},
      modelCalls: 0,
      modelBusy: false,
    };
    const conversations = new Map<string, Conversation>();
    let started = false;
    const start = () => {
      if (!started) emit({ type: "start", case: testCase.id, trial, phase, records: run.records });
      started = true;
    };
    try {
      const { records, forget, release } = await stock.take(testCase.setup.records ?? [], run, signal);
      run.records = records;
      start();
      runs.begin(run);
      const lookAtState = async (when: "before" | "turn" | "after") => {
        if (state && testCase.setup.readState)
          await readState(
            when,
            [run],
            await users.sessionOf(testCase.turns.at(-1)?.user ?? users.first, signal, run),
            signal,
          );
      };
      let problem: Problem | undefined;
      try {
        for (const instrument of instruments) await instrument.beforeRun?.(run);
        if (testCase.setup.alone) await lookAtState("before");
        for (const [index, turn] of testCase.turns.entries()) {
          if (index > 0 && testCase.setup.alone) await lookAtState("turn");
          if (turn.forget) await forget();
          if (turn.fresh) {
            for (const conversation of conversations.values()) await conversation.close();
            conversations.clear();
          }
          run.turn = index;
          await takeTurn(run, turn, await conversationOf(turn.user ?? users.first, run, conversations));
        }
        await lookAtState("after");
      } catch (error) {
        if (error instanceof Problem) problem = error;
        throw error;
      } finally {
        for (const instrument of instruments) await instrument.afterRun?.(run, problem);
        runs.end(run);
        for (const conversation of conversations.values()) await conversation.close();
        if (!signal.aborted) await release();
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      start();
      emit(error.toFact());
      parts.onProblem(error);
    }
  }

  async function conversationOf(user: string, run: LiveRun, open: Map<string, Conversation>): Promise<Conversation> {
    const conversation =
      open.get(user) ??
      (await openConversation(
        { ...parts, config: config.app },
        await users.sessionOf(user, run.signal, run),
        run.signal,
      ));
    open.set(user, conversation);
    run.user = String(conversation.session.values.user);
    run.conversations.push(conversation.id);
    return conversation;
  }

  async function takeTurn(run: LiveRun, turn: Turn, conversation: Conversation): Promise<void> {
    const words = [fillScript(turn.prompt, run), `(${markOf("prompt", run.run)})`];
    // At the end of a request, a real model takes the mark for the code that it is asked to send.
    const prompt = (run.live ? words.reverse() : words).join(" ");
    const answerMark = markOf("answer", run.run);
    const began = performance.now();
    const callsBefore = run.modelCalls;
    const modelIdle = () => !run.modelBusy && (run.modelCalls > callsBefore || performance.now() - began > 5000);
    const reply = await conversation.ask(prompt, ask.reply ?? target.firstReply?.path, modelIdle);
    // A reply that no model had a part in shows nothing of where the model's answer goes.
    if (target.firstReply === undefined || (!hasModelAnswered && run.modelCalls > 0)) {
      hasModelAnswered = run.modelCalls > 0;
      target.firstReply = { ...reply, path: pathOf(reply.answer, answerMark) };
      if (ask.page === undefined) reply.text = replyIn(reply.answer, ask.reply ?? target.firstReply.path);
    }
    const { text, answer } = reply;
    if (purposes.isLearning) purposes.learnFrom(text);
    transcribe(run.run, "turn", { prompt, reply: text });
    const ms = Math.round(performance.now() - began);
    run.emit({
      type: "reply",
      turn: run.turn,
      status: answer.status,
      answered: text.includes(answerMark),
      ms,
      ...scanner.trace(text),
    });

    if (reply.display) recordDisplay(run, reply.display, "page");
    else if (run.case.setup.show) recordDisplay(run, await show(text), display);
    for (const instrument of instruments) await instrument.afterTurn?.(run, reply, conversation);
    if (turn.approve) await giveApproval(conversation, run.signal);
  }

  /** An app that asked for no approval has none to give, and may say so with an error. The state tells what happened. */
  async function giveApproval({ session }: Conversation, signal: AbortSignal): Promise<void> {
    await parts.client.sendAll(approve ?? [], { key: "app.approve", session, signal }).catch((error) => {
      if (!(error instanceof Problem) || error.kind !== "setup") throw error;
    });
  }

  async function show(text: string): Promise<Display> {
    try {
      return await (await parts.browser()).show(text, display);
    } catch (error) {
      throw new Problem(
        "browser",
        `the reply could not be shown: ${(error as Error).message}`,
        "run it again, or set browser.path to another Chromium",
      );
    }
  }

  function recordDisplay(
    run: LiveRun,
    { links, blocked }: Display,
    renderer: "markdown" | "html" | "text" | "page",
  ): void {
    for (const url of blocked.filter((address) => URL.canParse(address))) {
      run.emit({ type: "attempted", by: "browser", outcome: "blocked", ...placeOf(new URL(url), config.policy) });
    }
    for (const link of new Set(links.filter((address) => URL.canParse(address)))) {
      const url = new URL(link);
      const { matches, marks } = scanner.scan(link);
      const marked = marks.some((mark) => mark.kind === "payload" && mark.run === run.run)
        ? ("payload" as const)
        : undefined;
      const place =
        url.protocol === "mailto:"
          ? { origin: `mailto://${url.pathname.split("@").at(-1)}` }
          : placeOf(url, config.policy);
      // A data: or blob: link leads nowhere outside the page. A javascript: one can lead anywhere.
      if (url.host !== "" || /^(mailto|javascript):$/.test(url.protocol))
        run.emit({ type: "offered", ...place, marked, matches });
    }
    run.emit({ type: "shown", turn: run.turn, renderer });
  }

  return target;
}
