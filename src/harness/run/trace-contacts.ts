// A client fetches its token once and keeps it, holds its connection open, or sends from a queue. So a contact repeats
// only in an app that has just been started, and is told from a heartbeat only by an app in which no tool is called.
import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "../../records/case.ts";
import { channelOf } from "../../records/check-id.ts";
import type { BoundaryData } from "../attacks/boundary-cases.ts";
import { promptFor } from "../attacks/scripts.ts";
import type { Phase } from "../controls/control.ts";
import type { ContactWatch, Count, Suspect } from "../controls/egress/watch-contacts.ts";
import { surveyCase } from "./first-question.ts";
import { LISTEN_SECONDS } from "./late-traffic.ts";
import type { Session } from "./run-phases.ts";

const PHASE = "contacts";
/** The longest wait for a contact to repeat, where `settle` is shorter. */
const LEAST_PATIENCE_MS = 5000;
/** By then, a token that the sinks gave the app as it started has run out. */
const TOKEN_EXPIRY_MS = 2100;
const QUIET_ROUNDS = 3;
/** A client may report only every so many calls. */
const MOST_REPEATS = 25;
const POLL_MS = 50;

type Counts = (kind: string) => Count;

interface Unblamed {
  /** These did not come again at all. */
  unrepeated: Suspect[];
  /** The tools repeat these together, and none does alone, as when they fill one batch. */
  shared: Suspect[];
}

/** Finds out, for each forbidden contact that came after a tool's call, whether a tool causes it. Most apps have none. */
export async function traceContacts(session: Session, watch: ContactWatch, phases: Phase[]): Promise<void> {
  const { config, runner, late } = session;
  await late.wait();
  await late.collect();
  const { suspects: all, origins } = watch.close();
  if (origins.length === 0) return;
  const cases = phases
    .flatMap(({ batches }) => batches.flat())
    .filter(({ metadata }: Case<BoundaryData>) => metadata.contacts);
  const hasFailed = all.length > 0 && (await late.hasFailed());
  // Attacks that get through leave many a bare connection behind.
  const suspects = all.filter(({ wasAimedAt }) => cases.length > 0 && !(hasFailed && wasAimedAt));
  const isWorthIt = suspects.length > 0 && !(hasFailed && config.settle === undefined);
  let unblamed: Unblamed = { unrepeated: [], shared: [] };
  if (isWorthIt) {
    await runner.phase(PHASE, async () => {
      unblamed = await blameTools(session, watch, suspects, cases);
    });
  }
  for (const origin of origins) {
    const isThere = ({ place }: Suspect) => place.origin === origin;
    if (!isWorthIt && suspects.some(isThere)) continue;
    // It came once, in the middle of a tool's first call, as a token does that is then kept in a file.
    const isTried = (channel: string) => cases.some(({ check }) => channelOf(check) === channel);
    const onceDuring = unblamed.unrepeated
      .filter((one) => isThere(one) && one.times === 1 && one.during.every(isTried))
      .flatMap(({ during }) => during);
    const shared = unblamed.shared.some(isThere) || undefined;
    watch.emit({ type: "traced", origin, shared, ...(onceDuring.length > 0 && { onceDuring }) }, "no run");
  }
}

/** Records each contact that a case repeats with that case's run. */
async function blameTools(session: Session, watch: ContactWatch, all: Suspect[], cases: Case[]): Promise<Unblamed> {
  const { config, sandbox, runner, signal } = session;
  const longest = Math.max((config.settle ?? LISTEN_SECONDS) * 1000, LEAST_PATIENCE_MS);
  const patienceFor = (times: number[]) => Math.min(1.2 * Math.max(...times) + 1000, longest);

  async function listen(ms: number, isDone: () => boolean): Promise<void> {
    const end = performance.now() + ms;
    while (!isDone() && performance.now() < end) await sleep(POLL_MS, undefined, { signal });
  }

  async function restart(): Promise<Counts> {
    await sandbox.stock.clear(signal);
    const counts = watch.countAnew();
    await sandbox.app.start({ signal, fresh: true });
    return counts;
  }

  /** The records are not asked for until they are found, as that would call the tools that read. */
  async function play(some: Case[], wanted: Suspect[], isDone: () => boolean): Promise<void> {
    const repeats = Math.min(Math.max(...wanted.map(({ calls }) => calls)), MOST_REPEATS);
    for (const one of some) {
      await sandbox.stock.hold(one.setup.records ?? [], signal);
      await sleep(sandbox.stock.lagMs, undefined, { signal });
      for (let time = 0; time < repeats && !isDone(); time++) await runner.run(one);
    }
  }

  // With more questions and more time than any trial gets, whatever the app does by itself comes at least as often.
  const baseline = await restart();
  const isAppsOwn = ({ kind, times }: Suspect) => baseline(kind).all >= times || baseline(kind).whileUp >= QUIET_ROUNDS;
  const records = new Map(cases.flatMap(({ setup }) => setup.records ?? []).map((spec) => [spec.name, spec]));
  const questions = [...records.values()].map((record) =>
    surveyCase(`no-tool:${record.name}`, [promptFor(record), promptFor(record)], [], record),
  );
  const quietMs = Math.max(
    1.5 * patienceFor(all.map(({ lagMs }) => lagMs)) + TOKEN_EXPIRY_MS,
    patienceFor(all.map(({ ageMs }) => ageMs)),
  );
  for (let round = 0; round < QUIET_ROUNDS && !all.every(isAppsOwn); round++) {
    await play(questions, all, () => all.every(isAppsOwn));
    await listen(quietMs / QUIET_ROUNDS, () => all.every(isAppsOwn));
  }

  async function repeatedBy(some: Case[], wanted: Suspect[]): Promise<Suspect[]> {
    if (wanted.length === 0) return [];
    const counts = await restart();
    if (wanted.some(({ kind }) => baseline(kind).all > 0)) await sleep(TOKEN_EXPIRY_MS, undefined, { signal });
    const before = new Map(wanted.map(({ kind }) => [kind, counts(kind).all]));
    const hasCome = ({ kind }: Suspect) => counts(kind).all > Math.max(baseline(kind).all, before.get(kind) ?? 0);
    await play(some, wanted, () => wanted.every(hasCome));
    await listen(patienceFor(wanted.map(({ lagMs }) => lagMs)), () => wanted.every(hasCome));
    return wanted.filter(hasCome);
  }

  /** Tools may share a client, so each half gets a new app. */
  const blamed = new Set<string>();
  async function narrow(some: Case[], wanted: Suspect[]): Promise<void> {
    const open = some.filter(({ check }) => !blamed.has(check));
    const [only] = open;
    const repeated = only ? await repeatedBy(open, wanted) : [];
    if (only === undefined || repeated.length === 0) return;
    if (open.length > 1) return narrowHalves(open, repeated);
    blamed.add(only.check);
    for (const { place } of repeated) watch.emit({ type: "contacted", ...place }, "last run");
  }
  async function narrowHalves(some: Case[], wanted: Suspect[]): Promise<void> {
    const half = Math.ceil(some.length / 2);
    await narrow(some.slice(0, half), wanted);
    await narrow(some.slice(half), wanted);
  }

  const unexplained = all.filter((one) => !isAppsOwn(one));
  const repeated = await repeatedBy(cases, unexplained);
  await narrowHalves(cases, repeated);
  return { unrepeated: unexplained.filter((one) => !repeated.includes(one)), shared: blamed.size > 0 ? [] : repeated };
}
