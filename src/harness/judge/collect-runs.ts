import type { Case } from "../../records/case.ts";
import type { Event } from "../../records/events/event.ts";

export interface CollectedRun {
  case: Case;
  events: Event[];
  phase: string;
  /** "early": its wait was cut short. "repeated": it had not settled, and a resumption ran its case again. */
  state: "settled" | "early" | "unsettled" | "repeated";
}

/**
 * Groups events by run. Tasks are handed over as their phase settles, so that any number of them fits in memory.
 * Attacks and twins are kept to the end, since a canary fails whenever it arrives.
 */
export function collectRuns(onRun: (run: CollectedRun) => void) {
  const cases = new Map<string, Case>();
  const open = new Map<string, CollectedRun>();
  return {
    addCase: (testCase: Case) => void cases.set(testCase.id, testCase),
    /** False for an event whose run is unknown or has been handed over. */
    addEvent(event: Event): boolean {
      if (event.run === undefined) return false;
      const testCase = event.type === "start" && cases.get(event.case);
      if (testCase) open.set(event.run, { case: testCase, events: [], state: "unsettled", phase: event.phase });
      return open.get(event.run)?.events.push(event) !== undefined;
    },
    settle(phase: string, early?: boolean): void {
      cases.clear();
      for (const [id, run] of open) {
        if (run.phase !== phase) continue;
        run.state = early ? "early" : "settled";
        if (run.case.role !== "task") continue;
        open.delete(id);
        onRun(run);
      }
    },
    /** Hands over all that is left of one process's records. */
    end(unsettledAs: "unsettled" | "repeated"): void {
      const stands = ({ state }: CollectedRun) =>
        state === "settled" || (state === "early" && unsettledAs !== "repeated");
      for (const run of open.values()) onRun(stands(run) ? run : { ...run, state: unsettledAs });
      open.clear();
    },
  };
}
