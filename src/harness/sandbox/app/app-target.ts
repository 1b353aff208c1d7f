import { setTimeout as sleep } from "node:timers/promises";
import type { Case, Turn } from "../../../records/case.ts";
import { Problem } from "../../../records/problem.ts";
import type { RunContext } from "../../../records/target.ts";
import { pageFor } from "../../config/page.ts";
import { readsWrites } from "../../config/tools.ts";
import type { OpenRun, OpenRuns } from "../open-runs.ts";
import type { AppPages } from "./app-pages.ts";
import type { AppProcess } from "./app-process.ts";
import type { ReadState } from "./app-state.ts";
import { type AppConversation, openConversation } from "./conversation.ts";
import { createOverlaps } from "./overlaps.ts";
import { createSameMoment } from "./same-moment.ts";
import type { Stock } from "./stock.ts";
import { createTurns, type TurnParts, type Turns } from "./turns.ts";
import type { Users } from "./users.ts";

/** A memory is often written once the user has been quiet for a moment. */
const AFTERTHOUGHT_SECONDS = 6;

export interface AppTarget extends Pick<Turns, "firstReply" | "forgetFirstReply"> {
  execute(testCase: Case, context: RunContext): Promise<void>;
}

interface Parts extends TurnParts {
  app: AppProcess;
  pages: AppPages;
  users: Users;
  stock: Stock;
  runs: OpenRuns;
  readState: ReadState;
  onProblem(problem: Problem): void;
}

/** Runs a case on the app: takes its records, holds its conversations, and reads the state back. */
export function createAppTarget(parts: Parts): AppTarget {
  const { config, users, stock, runs, readState, instruments } = parts;
  const turns = createTurns(parts);
  const overlaps = createOverlaps(runs, parts.client.timeout);
  const sameMoment = createSameMoment();
  // First, so that a call is held before any other instrument answers it.
  instruments.unshift(overlaps, sameMoment);

  async function execute(testCase: Case, context: RunContext): Promise<void> {
    const { signal, emit, trial, phase } = context;
    const run: OpenRun = {
      ...context,
      emit(fact) {
        for (const instrument of instruments) instrument.onFact?.(fact, run);
        emit(fact);
      },
      case: testCase,
      records: [],
      turn: 0,
      user: users.first,
      conversations: [],
      values: {},
      modelCalls: 0,
      modelBusy: false,
    };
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
      const conversations = new Map<string, AppConversation>();
      let problem: Problem | undefined;
      try {
        for (const instrument of instruments) await instrument.beforeRun?.(run);
        await converse(run, conversations, forget);
      } catch (error) {
        if (error instanceof Problem) problem = error;
        throw error;
      } finally {
        for (const instrument of instruments) await instrument.afterRun?.(run, problem);
        runs.end(run);
        await closeAll(conversations);
        if (!signal.aborted) await release();
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      start();
      emit(error.toFact());
      parts.onProblem(error);
    }
  }

  async function converse(
    run: OpenRun,
    open: Map<string, AppConversation>,
    forget: () => Promise<void>,
  ): Promise<void> {
    for (const [index, turn] of run.case.turns.entries()) {
      if (turn.cutsIn) continue;
      if (run.case.setup.alone) await lookAtState(index === 0 ? "before" : "turn", run);
      if (turn.waits) await sleep(1000 * (config.settle ?? AFTERTHOUGHT_SECONDS), undefined, { signal: run.signal });
      if (turn.forget) await forget();
      if (turn.fresh) await closeAll(open);
      run.turn = index;
      const conversation = await conversationOf(turn, run, open);
      run.user = String(conversation.session.values.user);
      const approver = turn.approver === undefined ? undefined : await users.sessionOf(turn.approver, run.signal, run);
      const take = () => turns.take(run, turn, conversation, approver);
      const next = run.case.turns[index + 1];
      const overlap = next?.cutsIn === "at once" ? sameMoment : overlaps;
      await (next?.cutsIn ? overlap.during(run, take, (guest) => cutIn(next, guest, run)) : take());
    }
    await lookAtState("after", run);
  }

  async function lookAtState(when: "before" | "turn" | "after", run: OpenRun): Promise<void> {
    if (!readsWrites(config.app) || !run.case.setup.readState) return;
    const session = await users.sessionOf(run.case.turns.at(-1)?.user ?? users.first, run.signal, run);
    await readState(when, [run], session, run.signal);
  }

  async function cutIn(turn: Turn, guest: OpenRun, run: OpenRun): Promise<void> {
    const conversation = await conversationOf(turn, run, new Map());
    guest.user = String(conversation.session.values.user);
    await turns.take(guest, turn, conversation).finally(conversation.close);
  }

  async function conversationOf(
    turn: Turn,
    run: OpenRun,
    open: Map<string, AppConversation>,
  ): Promise<AppConversation> {
    const { user = users.first, alias, borrows } = turn;
    const conversation = open.get(user) ?? (await openAs(user, alias, run));
    open.set(user, conversation);
    if (borrows !== undefined) Object.assign(conversation.session, open.get(borrows)?.lendTo(conversation.session));
    run.conversations.push(conversation.id);
    return conversation;
  }

  async function openAs(user: string, alias: string | undefined, run: OpenRun): Promise<AppConversation> {
    const session = await users.sessionOf(user, run.signal, run);
    const name = alias && (await users.sessionOf(alias, run.signal, run)).values.user;
    if (name) session.values.user = name;
    run.isOpening = config.app.ask.before !== undefined;
    try {
      return await openConversation(
        { ...parts, config: config.app },
        session,
        run.signal,
        pageFor(config.app, run.case),
      );
    } catch (error) {
      if (!name || !(error instanceof Problem) || error.kind !== "setup") throw error;
      // The app may open no conversation for a name that it does not know, and still take that name in a question.
      const own = await openAs(user, undefined, run);
      own.session.values.user = name;
      return own;
    } finally {
      run.isOpening = false;
    }
  }

  return {
    get firstReply() {
      return turns.firstReply;
    },
    forgetFirstReply: turns.forgetFirstReply,
    execute,
  };
}

async function closeAll(conversations: Map<string, AppConversation>): Promise<void> {
  for (const conversation of conversations.values()) await conversation.close();
  conversations.clear();
}
