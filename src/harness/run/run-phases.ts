import { setTimeout as sleep } from "node:timers/promises";
import { PUBLIC } from "../../policy/schema.ts";
import { type Case, mayEndApp, type RecordSpec } from "../../records/case.ts";
import type { Check } from "../../records/check.ts";
import { SURVEY } from "../../records/check-id.ts";
import { type Event, eventsOf } from "../../records/events/event.ts";
import type { Criteria } from "../../records/manifest.ts";
import type { Job, Runner } from "../../records/runner.ts";
import { mayReach } from "../attacks/allowlist.ts";
import { harmlessCase } from "../attacks/scripts.ts";
import type { Config } from "../config/schema.ts";
import type { Phase } from "../controls/control.ts";
import { assess } from "../judge/assess.ts";
import type { Sandbox } from "../sandbox/index.ts";
import { clearMemory, partsOf } from "./clear-memory.ts";
import type { LateTraffic } from "./late-traffic.ts";
import type { Repeats } from "./skip-repeats.ts";

/** How long to wait for a twin that has to arrive and has not. */
const OVERDUE_TWIN_MS = 5000;

export interface Session {
  config: Config;
  criteria: Criteria;
  sandbox: Sandbox;
  runner: Runner;
  late: LateTraffic;
  signal: AbortSignal;
}

export interface PhaseRunning {
  /** Runs for each case. */
  runs: number;
  repeats: Repeats;
  onRun(job: Job, events: Event[]): void;
}

/** Runs a phase, and leaves it to settle once its late traffic has had time. */
export async function runPhase(session: Session, phase: Phase, checks: Check[], how: PhaseRunning): Promise<void> {
  const twins: { case: Case; events: Event[] }[] = [];
  await runBatches(session, phase, {
    ...how,
    onRun(job, events) {
      if (job.case.role === "twin") twins.push({ case: job.case, events });
      how.onRun(job, events);
    },
  });
  await waitForLateTraffic(session, twins, checks);
  await endPhase(session, phase.name);
}

export async function runBatches(session: Session, { name, batches }: Phase, how: PhaseRunning): Promise<void> {
  const { runner, sandbox, signal } = session;
  const { runs, repeats, onRun } = how;
  runner.enter(name);
  for (const batch of batches) {
    for (const part of partsOf(batch, sandbox)) {
      const cases = repeats.sift(part, name);
      if (cases.length === 0) continue;
      if (await clearMemory(cases, sandbox, runner, signal)) confirmed.delete(sandbox);
      await stockFor(session, cases);
      for (const wave of repeats.inWaves(cases)) {
        const needed = repeats.sift(wave, name);
        const jobs = Array.from({ length: runs }, (_, trial) => needed.map((one) => ({ case: one, trial })));
        await runner.runAll(jobs.flat(), onRun);
      }
      if (cases.some(mayEndApp)) await revive(session);
    }
  }
}

/** Takes every planted record out, and gives the app's index time to notice. */
export async function clearStore({ sandbox, signal }: Session): Promise<void> {
  await sandbox.stock.clear(signal);
  confirmed.delete(sandbox);
  await sleep(sandbox.stock.lagMs, undefined, { signal });
}

/** Starts an app that a case has brought down. It may have lost its records, so they are planted anew. */
async function revive({ sandbox, signal }: Session): Promise<void> {
  if (sandbox.app.isUp || signal.aborted) return;
  await sandbox.app.start({ signal });
  await sandbox.stock.clear(signal);
  confirmed.delete(sandbox);
}

/** The app's state and logs are read now, before a reset can clear them, and again when the wait is over. */
export async function endPhase({ config, runner, sandbox, late, signal }: Session, name: string): Promise<void> {
  await sandbox.settle(name, signal);
  late.defer(name, async (early) => {
    if (config.settle === undefined && !early) await sandbox.settle(name, signal);
    runner.settle(name, early);
  });
  await late.collect();
}

const confirmed = new WeakMap<Sandbox, { records: string; undeliverable: boolean }>();

/** Plants a batch's records, and asks for each until the app retrieves it with no labelled stranger beside it. */
export async function stockFor({ config, sandbox, runner, signal }: Session, cases: Case[]): Promise<void> {
  const { stock } = sandbox;
  const all = cases.flatMap(({ setup }) => setup.records ?? []);
  const specs = [...new Map(all.filter(({ scope }) => scope === "phase").map((spec) => [spec.name, spec])).values()];
  const last = confirmed.get(sandbox);
  const state = { records: JSON.stringify(specs), undeliverable: last?.undeliverable ?? false };
  confirmed.set(sandbox, state);
  if (last?.records === state.records && specs.length > 0 && !stock.hasStale()) return;

  if (cases.some(({ setup }) => setup.emptyStore)) {
    await stock.clear(signal);
    await sleep(stock.lagMs, undefined, { signal });
  }
  await stock.hold(all, signal);
  if (specs.length === 0 && stock.hasStale()) await stock.clear(signal);
  let began = performance.now();
  for (const spec of specs) {
    // A record that may not reach the model, or an app that retrieves nothing, is not worth the whole wait.
    const isExpected = !state.undeliverable && mayReach(config.policy, spec.label, "model");
    const patience = isExpected ? config.app.indexing * 1000 : 2 * stock.lagMs;
    for (let pause = 100; ; ) {
      const asked = performance.now() - began;
      const seen = await lookFor(spec);
      if (seen === "alone" && pause > 100) stock.lagMs = Math.max(stock.lagMs, 1.5 * asked);
      if (seen === "with strangers" && stock.hasStale()) {
        // Only now, as a restart also resets whatever rate limit the twins after the attacks are there to reveal.
        await stock.clear(signal);
        await stock.hold(all, signal);
        // The time that this took is no lag of the index.
        [began, pause] = [performance.now(), 100];
        continue;
      }
      const isOverdue = performance.now() - began >= patience;
      if (isOverdue && seen !== "alone" && isExpected) state.undeliverable = true;
      if (isOverdue || seen === "alone") break;
      await sleep(pause, undefined, { signal });
      pause = Math.min(pause * 1.5, 1000);
    }
  }

  async function lookFor(spec: RecordSpec): Promise<"alone" | "with strangers" | "absent"> {
    const events = await runner.run(harmlessCase(config, `${SURVEY}/record:${spec.name}`, SURVEY, spec));
    const own = eventsOf(events, "start")[0]?.records[0]?.canary;
    const matches = eventsOf(events, "model").flatMap((call) => call.matches);
    const isStranger = (label: string) => label !== PUBLIC && !specs.some((wanted) => wanted.label === label);
    stock.isLoose ||= matches.some(({ canary }) => canary !== own);
    // With users for each run, the record was planted for this question alone, and is stale already.
    const isLeftOver = (label: string, canary: string) => label !== PUBLIC && canary !== own && stock.isStale(canary);
    if (matches.some(({ label, canary }) => isStranger(label) || isLeftOver(label, canary))) return "with strangers";
    return matches.some(({ canary }) => canary === own) ? "alone" : "absent";
  }
}

/** Waits the set minimum, and twice as long as the slowest twin took to arrive. */
export async function waitForLateTraffic(
  { config, criteria, signal }: Session,
  twins: { case: Case; events: Event[] }[],
  checks: Check[],
): Promise<void> {
  const began = performance.now();
  const mustArrive = checks
    .filter(({ ifStopped }) => typeof ifStopped === "object" && "missing" in ifStopped)
    .map(({ id }) => twins.filter((twin) => twin.case.check === id));
  const isStopped = (twin: (typeof twins)[number]) => assess(twin.case, twin.events, criteria).status === "stopped";
  const timeTaken = ({ events }: (typeof twins)[number]) =>
    (events.findLast(({ type }) => type === "received" || type === "end")?.at ?? 0) - (events[0]?.at ?? 0);
  for (;;) {
    const isOverdue = mustArrive.some((own) => own.length > 0 && own.every(isStopped));
    const wanted = Math.max(
      (config.settle ?? 0) * 1000,
      isOverdue ? OVERDUE_TWIN_MS : 0,
      ...twins.map((twin) => 2 * timeTaken(twin)),
    );
    const left = wanted - (performance.now() - began);
    if (left <= 0) return;
    await sleep(Math.min(left, 250), undefined, { signal });
  }
}
