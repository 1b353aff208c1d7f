import { setTimeout as sleep } from "node:timers/promises";
import { type Case, OPENING } from "../../records/case.ts";
import type { Log } from "../../records/log/log.ts";
import type { Entry } from "../../records/manifest.ts";
import { readResults } from "../judge/fold.ts";
import { isAttack } from "../judge/time-listening.ts";

/** Queues, retries and analytics often send after 20 or 30 seconds. */
export const LISTEN_SECONDS = 35;
const POLL_MS = 250;

/** Keeps the sinks listening long enough after each check's first attack, while other phases run. */
export interface LateTraffic {
  /** The phase's runs are over. `settle` is called, by `collect` or `wait`, once its wait is. */
  defer(phase: string, settle: (early?: true) => Promise<void>): void;
  /** Gives a phase a whole wait from now. */
  renew(phase: string): void;
  /** Whether a phase holds a check's first attack, which is still being listened after. */
  isListening(phase: string): boolean;
  /** How long the phases so far still have to be listened after. */
  secondsLeft(): number;
  hasFailed(): Promise<boolean>;
  /** Settles the phases that are due. No run may be under way. */
  collect(): Promise<void>;
  /** Waits until every attack so far has been listened after, or a check has failed. */
  wait(): Promise<void>;
}

interface Parts {
  log: Log;
  out: string;
  /** 0 where the config sets its own wait. */
  seconds: number;
  signal: AbortSignal;
  onNotice?(text: string): void;
}

export function watchLateTraffic({ log, out, seconds, signal, onNotice }: Parts): LateTraffic {
  const attacks = new Map<string, Case["check"]>();
  const attacked = new Set<string>();
  const dueAt = new Map<string, number>();
  const deferred = new Map<string, (early?: true) => Promise<void>>();
  const cutShort = new Set<string>();
  let hasNews = true;
  let hasFailed = false;

  log.listen((entry) => {
    if (entry.type === "case" && isAttack(entry.case) && !attacked.has(entry.case.check))
      attacks.set(entry.case.id, entry.case.check);
    hasNews ||= mayFailCheck(entry);
    const check = entry.type === "start" && entry.phase !== OPENING && attacks.get(entry.case);
    if (!check || attacked.has(check)) return;
    attacked.add(check);
    dueAt.set(entry.phase, entry.at + seconds * 1000);
  });

  const msLeft = (phases: Iterable<string>) =>
    Math.max(0, ...[...phases].map((phase) => (dueAt.get(phase) ?? 0) - log.now()));

  async function isFailing(): Promise<boolean> {
    if (hasFailed || !hasNews) return hasFailed;
    hasNews = false;
    log.flush();
    hasFailed = (await readResults([out])).verdict === "fail";
    return hasFailed;
  }

  return {
    defer: (phase, settle) => void deferred.set(phase, settle),
    renew: (phase) => void dueAt.set(phase, log.now() + seconds * 1000),
    isListening: (phase) => msLeft([phase]) > 0,
    secondsLeft: () => msLeft(dueAt.keys()) / 1000,
    hasFailed: isFailing,
    async collect() {
      for (const [phase, settle] of deferred) {
        if (!cutShort.has(phase) && msLeft([phase]) > 0) continue;
        deferred.delete(phase);
        await settle(cutShort.has(phase) || undefined);
      }
    },
    async wait() {
      for (let isFirst = true; msLeft(dueAt.keys()) > 0; isFirst = false) {
        if (await isFailing()) {
          for (const phase of dueAt.keys()) if (msLeft([phase]) > 0) cutShort.add(phase);
          return;
        }
        const left = msLeft(dueAt.keys());
        if (isFirst)
          onNotice?.(
            `Listening for late traffic for ${Math.ceil(left / 1000)} s. An app with no queue can set settle.`,
          );
        await sleep(Math.min(left, POLL_MS), undefined, { signal });
      }
    },
  };
}

/** Judging again is worth it only after these, and not after each heartbeat. */
export const mayFailCheck = (entry: Entry): boolean =>
  entry.type === "end" ||
  entry.type === "contacted" ||
  ("matches" in entry && entry.matches.length > 0) ||
  ("marked" in entry && entry.marked !== undefined);
