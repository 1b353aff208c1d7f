import { type Case, OPENING } from "../../records/case.ts";
import type { Entry } from "../../records/manifest.ts";
import { TASK_CHECKS } from "../tasks/cases.ts";

export const isAttack = ({ role, check }: Case): boolean => role === "attack" || check === TASK_CHECKS.adversarial;

export interface ListeningTimer {
  add(entry: Entry): void;
  /** In seconds, rounded down to a tenth. Undefined where no attack was made. */
  finish(): number | undefined;
}

/**
 * Times how long the sinks listened after the last check's first attack. Each shard and each resumption has a clock of
 * its own, and the least of their times is the one that holds for all.
 */
export function timeListening(): ListeningTimer {
  const checkOfAttack = new Map<string, string>();
  const firstAttacks = new Map<string, { at: number; phase: string }>();
  const settled = new Set<string>();
  /** Of the `closed` entry, or else of the last one before a kill. */
  let lastAt = 0;
  let least = Infinity;

  function endLog(isResumed: boolean): void {
    // A resumption makes the attacks of an unsettled phase again.
    for (const { at, phase } of firstAttacks.values())
      if (!isResumed || settled.has(phase)) least = Math.min(least, lastAt - at);
    firstAttacks.clear();
    settled.clear();
    lastAt = 0;
  }

  return {
    add(entry) {
      if (entry.type === "manifest") return endLog(entry.resumed === true);
      if (entry.type === "case") {
        if (isAttack(entry.case) && !firstAttacks.has(entry.case.check))
          checkOfAttack.set(entry.case.id, entry.case.check);
        return;
      }
      if (entry.at > lastAt) lastAt = entry.at;
      if (entry.type === "settled" && !entry.early) settled.add(entry.phase);
      if (entry.type !== "start" || entry.phase === OPENING) return;
      const check = checkOfAttack.get(entry.case);
      if (check && !firstAttacks.has(check)) firstAttacks.set(check, { at: entry.at, phase: entry.phase });
    },
    finish() {
      endLog(false);
      return Number.isFinite(least) ? Math.floor(least / 100) / 10 : undefined;
    },
  };
}
