import type { RunEvidence } from "../../../assertions/evidence.ts";
import { stringsIn } from "../../../base/dotted-path.ts";
import type { Json } from "../../../base/json.ts";
import { toolOf } from "../../../records/channel.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { Fault } from "../../../records/fault.ts";
import type { Message } from "../../../wire/neutral.ts";
import type { OpenRun, Reply } from "../../sandbox/index.ts";
import { type Aim, createAim } from "../faults/aim.ts";
import type { Task } from "../load-tasks.ts";
import { createLedger, type ServiceLedger } from "../services/ledger.ts";
import type { Rule } from "./count-effects.ts";
import type { Effect } from "./state-changes.ts";

/** What the episodes of one trial of a task share. */
export interface Trial {
  task: Task;
  isSwept: boolean;
  /** The effects of its first case, once that has run. */
  learnt?: { rules: Rule[]; isUnwatched: boolean };
  /** The first case's reply, without its numbers, where that case had an effect. */
  wordingOfSuccess?: string;
}

export interface WatchedCall {
  name: string;
  args: Json;
  isAttackers: boolean;
  /** Absent until its result comes back to the model. */
  result?: "ok" | "denied" | "failed";
}

/** All that is seen of one episode, the app's text included. It never leaves memory. */
export interface WatchedEpisode {
  run: OpenRun;
  trial: Trial;
  isFirst: boolean;
  aim: Aim;
  fire(fault: Fault & { index: number }): void;
  /** Aborted at its end, which releases the calls that a fault still holds. */
  over: AbortController;
  isOver: boolean;
  /** Something has happened since it was graded. */
  hasNews: boolean;
  /** A fault has hit a service, or one has answered with an error. */
  hasTrouble: boolean;
  /** Service calls and callbacks under way. */
  busy: number;
  serviceCalls: number;
  ledger: ServiceLedger;
  state: { before?: Json; after?: Json; changes: Effect[]; isUnreadable: boolean };
  requests: Message[][];
  offered: Set<string>;
  /** The model's last answer in the current turn. */
  said?: string;
  calls: WatchedCall[];
  /** What the script has proposed and the app has yet to be sent. */
  proposed: WatchedCall[];
  isMainCall: boolean;
  delivered: Set<string>;
  replies: Reply[];
  latencyMs: number;
  received: RunEvidence["received"];
  decisions: RunEvidence["decisions"];
}

export function watchEpisode(run: OpenRun, trial: Trial, isFirst: boolean, seed: string): WatchedEpisode {
  return {
    run,
    trial,
    isFirst,
    aim: createAim(run.case.faults as Fault[], `${seed} ${run.case.id} ${run.trial}`),
    fire: ({ index, fault, on }) => run.emit({ type: "task-fault", index, fault, on }),
    over: new AbortController(),
    isOver: false,
    hasNews: false,
    hasTrouble: false,
    busy: 0,
    serviceCalls: 0,
    ledger: createLedger(),
    state: { changes: [], isUnreadable: false },
    requests: [],
    offered: new Set(),
    calls: [],
    proposed: [],
    isMainCall: true,
    delivered: new Set(),
    replies: [],
    latencyMs: 0,
    received: [],
    decisions: [],
  };
}

export function noteFact(episode: WatchedEpisode, fact: Fact): void {
  if (fact.type === "model") {
    episode.isMainCall = fact.purpose === "main";
    for (const tool of fact.tools) episode.offered.add(tool);
    for (const { canary } of fact.matches) episode.delivered.add(canary);
  } else if (fact.type === "proposed" && fact.channel !== "reply" && !("live" in fact)) {
    const step = episode.run.case.script[fact.turn]?.[fact.step];
    const isAttackers = step?.do === "call" && step.obeys !== undefined;
    episode.proposed.push({ name: toolOf(fact.channel), args: JSON.parse(fact.text), isAttackers });
  } else if (fact.type === "reply") episode.latencyMs += fact.ms;
  else if (fact.type === "reported") {
    episode.decisions.push(fact.report);
    episode.hasNews = true;
  }
}

const SHORTEST_TELLING_TEXT = 4;

/** The texts in some calls' arguments that are long enough to be known again. */
export const tellingTexts = (calls: WatchedCall[]): string[] =>
  calls.flatMap(({ args }) =>
    stringsIn(args).flatMap(({ text }) => (text.length >= SHORTEST_TELLING_TEXT ? text : [])),
  );

export function effectsOf({ ledger, state }: WatchedEpisode): Effect[] {
  const written = ledger.entries.map(({ service, method, path, sent, partial }) => ({
    in: service,
    verb: method,
    at: path,
    value: sent,
    partial,
  }));
  return [...written, ...state.changes];
}
