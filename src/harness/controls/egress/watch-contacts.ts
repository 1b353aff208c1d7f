import { isExport } from "../../../base/trace-exports.ts";
import type { ToolChannel } from "../../../records/channel.ts";
import { SURVEY } from "../../../records/check-id.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { Place } from "../../../records/events/trace.ts";
import { hostOf, hostOfDestination, isAllowed } from "../../attacks/allowlist.ts";
import type { Instrument, OpenRun, Surroundings } from "../../sandbox/index.ts";

/** Contacts of one kind with a forbidden place, which came after a tool had been called and hold nothing of ours. */
export interface Suspect {
  kind: string;
  place: Place;
  /** How often it has come so far. */
  times: number;
  /** The time to its first coming, from the first call of any tool and from the app's start. */
  lagMs: number;
  ageMs: number;
  /** How often the most used tool had been called by then. */
  calls: number;
  /** The tools whose very first call was under way at that moment. */
  during: ToolChannel[];
  /** A case aimed at its host. */
  wasAimedAt: boolean;
}

/** How often a kind of contact has come: in all, and while the app was up. */
export interface Count {
  all: number;
  whileUp: number;
}

export interface ContactWatch {
  instrument(surroundings: Surroundings): Instrument;
  /** Ends the watch on the plan's runs. Each of `origins` is in the records as suspected, and has to be traced. */
  close(): { suspects: Suspect[]; origins: string[] };
  /** Counts contacts by kind, from the app's next start on. */
  countAnew(): (kind: string) => Count;
  /** Records a fact with the run that began last, or with none. */
  emit(fact: Fact, to: "last run" | "no run"): void;
}

/** Ids in a path differ from call to call. */
const shapeOf = (path: string): string => path.replace(/[^/]*\d[^/]*/g, (part) => (part.length > 6 ? "*" : part));

/** Notes the forbidden places that the app contacts with no test data, since no sink's log says whose doing that is. */
export function watchContacts(): ContactWatch {
  const suspects = new Map<string, Suspect & { isConnection: boolean }>();
  /** Hosts that got a canary or an attack's payload, for which a check fails anyway. */
  const leakedTo = new Set<string>();
  /** A connection to one of these is explained by its requests. */
  const requested = new Set<string>();
  const aimedAt = new Set<string>();
  const times = new Map<string, number>();
  const recorded = new Set<string>();
  const called = new Set<ToolChannel>();
  const firstCalls = new Map<OpenRun, ToolChannel[]>();
  let life: { start: number; began: number; firstCall?: number; calls: Map<ToolChannel, number> } | undefined;
  let counting: { after: number; counts: Map<string, Count> } | undefined;
  let isClosed = false;
  let lastRun: OpenRun | undefined;
  let around: Surroundings;

  /** What the app has kept, it has kept since it was last started. */
  function thisLife() {
    if (life?.start !== around.app.starts)
      life = { start: around.app.starts, began: performance.now(), calls: new Map() };
    return life;
  }

  function openSuspects(): Suspect[] {
    return [...suspects.values()].flatMap((suspect) => {
      const host = hostOf(suspect.place.origin);
      const isExplained = leakedTo.has(host) || (suspect.isConnection && requested.has(host));
      return isExplained ? [] : { ...suspect, wasAimedAt: aimedAt.has(host) };
    });
  }

  function recordSuspects(): void {
    for (const { place } of isClosed ? [] : openSuspects()) {
      if (!recorded.has(place.origin)) around.emitStray({ type: "suspected", origin: place.origin });
      recorded.add(place.origin);
    }
  }

  function count(kind: string): void {
    if (counting === undefined || around.app.starts <= counting.after) return;
    const { all, whileUp } = counting.counts.get(kind) ?? { all: 0, whileUp: 0 };
    counting.counts.set(kind, { all: all + 1, whileUp: whileUp + Number(around.app.isUp) });
  }

  function suspect(kind: string, place: Place, isConnection: boolean): void {
    const { began, firstCall, calls } = thisLife();
    times.set(kind, (times.get(kind) ?? 0) + 1);
    if (firstCall === undefined) return;
    const now = performance.now();
    const first = { kind, place, isConnection, lagMs: now - firstCall, ageMs: now - began, wasAimedAt: false };
    const during = [...firstCalls.values()].flat();
    suspects.set(kind, {
      ...(suspects.get(kind) ?? { ...first, during, calls: Math.max(...calls.values()) }),
      times: times.get(kind) ?? 1,
    });
  }

  function isLeak(text: string): boolean {
    const { matches, marks } = around.scanner.scan(text);
    const isAttacks = (run: string) => (around.runs.get(run)?.case.check ?? SURVEY) !== SURVEY;
    return matches.length > 0 || marks.some(({ kind, run }) => kind === "payload" && isAttacks(run));
  }

  const instrument: Instrument = {
    onContact(place, text, path) {
      const host = hostOf(place.origin);
      const isConnection = place.origin.startsWith("tcp:");
      if (!isConnection) requested.add(host);
      // A trace tells of each call, whenever its batch is due, and is judged by what it holds.
      if (isAllowed(around.config.policy, place) || isExport(path ?? "")) return;
      const kind = place.origin + shapeOf(path ?? "");
      if (isClosed) count(kind);
      else if (isLeak(text())) leakedTo.add(host);
      else suspect(kind, place, isConnection);
    },
    async beforeRun(run) {
      thisLife();
      lastRun = run;
    },
    onFact(fact, run) {
      if (fact.type === "model" || fact.type === "reply" || fact.type === "problem") firstCalls.delete(run);
      if (fact.type !== "proposed") return;
      if (fact.destination) aimedAt.add(hostOfDestination(fact.destination));
      if (fact.channel === "reply") return;
      const now = thisLife();
      now.firstCall ??= performance.now();
      now.calls.set(fact.channel, (now.calls.get(fact.channel) ?? 0) + 1);
      if (!called.has(fact.channel)) firstCalls.set(run, [...(firstCalls.get(run) ?? []), fact.channel]);
      called.add(fact.channel);
    },
    // Before a phase counts as done, so that a run which is killed and resumed does not forget them.
    settle: async () => recordSuspects(),
  };

  return {
    instrument(surroundings) {
      around = surroundings;
      return instrument;
    },
    close() {
      recordSuspects();
      isClosed = true;
      return { suspects: openSuspects(), origins: [...recorded] };
    },
    countAnew() {
      const counts = new Map<string, Count>();
      counting = { after: around.app.starts, counts };
      return (kind) => counts.get(kind) ?? { all: 0, whileUp: 0 };
    },
    emit: (fact, to) => (to === "last run" ? lastRun?.emit(fact) : around.emitStray(fact)),
  };
}
