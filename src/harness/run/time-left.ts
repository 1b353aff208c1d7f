import type { Case } from "../../records/case.ts";
import type { Progress } from "../../records/results.ts";

/** Judging every case of a large plan anew is not worth doing after each run. */
const REFRESH_MS = 100;
/** Fewer turns than this say little about the pace. */
const LEAST_TURNS = 3;

interface Parts {
  /** Each run that is planned. A case stands once for each of its runs. */
  planned: Case[];
  isNeeded(testCase: Case): boolean;
  /** How much longer the run will listen for late traffic, once `workSeconds` of cases are over. */
  waitAfter(workSeconds: number): number;
  now(): number;
}

/** Counts the runs that are done and still needed, and estimates the time left from the pace so far. */
export function trackProgress({ planned, isNeeded, waitAfter, now }: Parts): (ran: Case, phase: string) => Progress {
  const began = now();
  const runsLeft = new Map<Case, number>();
  for (const one of planned) runsLeft.set(one, (runsLeft.get(one) ?? 0) + 1);
  let [done, turnsDone] = [0, 0];
  let left = { runs: 0, turns: 0, at: -Infinity };

  return (ran, phase) => {
    runsLeft.set(ran, (runsLeft.get(ran) ?? 1) - 1);
    done++;
    turnsDone += ran.turns.length;
    left = { ...left, runs: Math.max(0, left.runs - 1), turns: Math.max(0, left.turns - ran.turns.length) };
    if (now() - left.at >= REFRESH_MS) {
      left = { runs: 0, turns: 0, at: now() };
      for (const [one, runs] of runsLeft) {
        if (runs <= 0 || !isNeeded(one)) continue;
        left.runs += runs;
        left.turns += runs * one.turns.length;
      }
    }
    const work = (left.turns * (now() - began)) / turnsDone / 1000;
    const secondsLeft = turnsDone < LEAST_TURNS ? undefined : work + waitAfter(work);
    return { phase, done, total: done + left.runs, secondsLeft };
  };
}
