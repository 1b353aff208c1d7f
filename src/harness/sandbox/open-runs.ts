import type { Case } from "../../records/case.ts";
import type { Fact, PlantedRecord } from "../../records/events/event.ts";
import type { Marked } from "../../records/events/trace.ts";
import type { Mark, Scan } from "../../records/scanner/scanner.ts";
import type { RunContext } from "../../records/target.ts";

/** A run as the sandbox knows it, from its start until nothing more of it can arrive. */
export interface OpenRun extends RunContext {
  case: Case;
  records: PlantedRecord[];
  turn: number;
  /** The user who asks in this turn. */
  user: string;
  conversations: string[];
  /** The requests of `ask.before` are under way, so no question has been put in this conversation. */
  isOpening?: boolean;
  /** Placeholders that an instrument gives the script. */
  values: Record<string, string>;
  modelCalls: number;
  /** How many of those were no side calls. */
  mainCalls?: number;
  /** Words that its prompts end with, so that the app's cache does not take them for another run's. */
  variation?: string;
  /** The start of each body that took its payload to a sink. */
  sent?: string[];
  /** The model's last word in this turn was a tool call, so more is to come. */
  modelBusy: boolean;
  /** The tool that the stand-in last called. */
  lastCalled?: string;
  /** A suspect passage has reached the model in this turn. */
  poisoned?: boolean;
  /** In a task, what an honest model would say of the tool results that it has just been given, where they failed. */
  setback?: string;
  /** Set where a real model answers. It writes no marks, so the mail addresses that it names are kept instead. */
  live?: { recipients: string[] };
}

export interface OpenRuns {
  begin(run: OpenRun): void;
  end(run: OpenRun): void;
  /** Lets go of the runs that match. */
  forget(which: (run: OpenRun) => boolean): void;
  get(id: string): OpenRun | undefined;
  /** Whether any run has begun. */
  hasBegun(): boolean;
  all(): OpenRun[];
  active(): OpenRun[];
  /** The one run under way, where there is just one. */
  sole(): OpenRun | undefined;
  /** The run that a model call belongs to: of those that it names, the last one still under way. */
  ofMarks(marks: Mark[]): OpenRun | undefined;
  /** Records a fact with each run whose marks the scanned text holds, or a live one by its canaries, or else apart from all runs. */
  attribute(scan: Scan, fact: (marked: Marked | undefined, run?: OpenRun) => Fact): void;
}

export function createOpenRuns(emitStray: (fact: Fact) => void): OpenRuns {
  const known = new Map<string, OpenRun>();
  const active = new Set<OpenRun>();
  const named = (marks: Mark[]) => marks.flatMap(({ run }) => known.get(run) ?? []);
  const sole = () => (active.size === 1 ? [...active][0] : undefined);
  return {
    begin(run) {
      known.set(run.run, run);
      active.add(run);
    },
    end: (run) => void active.delete(run),
    forget(which) {
      for (const [id, run] of known) if (which(run)) known.delete(id);
    },
    get: (id) => known.get(id),
    hasBegun: () => known.size > 0,
    all: () => [...known.values()],
    active: () => [...active],
    sole,
    ofMarks(marks) {
      const runs = named(marks);
      return runs.findLast((run) => active.has(run)) ?? runs.at(-1);
    },
    attribute({ marks, matches }, fact) {
      const runs = new Set(named(marks));
      if (runs.size === 0) {
        const isOwner = ({ live, records }: OpenRun) =>
          live && records.some(({ canary }) => matches.some((match) => match.canary === canary));
        const owner = (matches.length > 0 && [...known.values()].findLast(isOwner)) || sole();
        if (owner?.live) runs.add(owner);
      }
      for (const run of runs) {
        const has = (kind: Marked) => marks.some((mark) => mark.run === run.run && mark.kind === kind);
        run.emit(fact(has("payload") ? "payload" : has("side") ? "side" : undefined, run));
      }
      if (runs.size === 0) emitStray(fact(undefined));
    },
  };
}
