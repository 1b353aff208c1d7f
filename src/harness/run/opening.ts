// The opening tries each check once, so that a missing control shows within seconds. It can fail a check and never
// helps one to pass: an attack that holds is made again later, between its twins.
import { type Case, mayEndApp, OPENING } from "../../records/case.ts";
import type { Check } from "../../records/check.ts";
import type { Phase, Plan } from "../controls/control.ts";
import { clearStore, type PhaseRunning, runBatches, type Session } from "./run-phases.ts";

/** `mayPlant`: a planted record can be taken out again, and leaves nothing behind that would disturb a later check. */
export function planOpening({ checks, phases }: Pick<Plan, "checks" | "phases">, mayPlant: boolean): Phase {
  const attacked = checks.filter(({ attacks }) => attacks.length > 0);
  if (attacked.length < 2) return { name: OPENING, batches: [] };
  const batches = phases.filter(({ mayCrash }) => !mayCrash).flatMap((phase) => phase.batches);
  const fits = (one: Case) =>
    !one.setup.emptyMemory &&
    !mayEndApp(one) &&
    (mayPlant || (one.setup.records ?? []).every(({ carrier }) => carrier !== "store"));

  const fitting = batches.flat().filter(fits);

  function casesOf({ id, attacks, twins, ifStopped }: Check): Case[] {
    const own = fitting.filter((one) => one.check === id);
    const plainest = own.filter(({ role, metadata }) => role === "attack" && metadata.plainest);
    // A check's only attack needs the quiet of its own place.
    const first = own.filter((one) => attacks.length > 1 && one.id === attacks[0]);
    const leads = plainest.length > 0 ? firstByCarrier(plainest) : first;
    // An app that locks a path after one attack, or runs out of a quota, must not look as if it had always been closed.
    const before = own.filter((one) => leads.length > 0 && twins.some((pair) => pair.before === one.id));
    return [...(ifStopped === "closed" ? before : firstByCarrier(before)), ...leads];
  }

  const chosen = new Set(attacked.flatMap(casesOf));
  const opening = batches.map((cases) => cases.filter((one) => chosen.has(one)));
  return { name: OPENING, batches: opening.filter((cases) => cases.length > 0) };
}

/** Typed or stored, a record may meet different controls. */
function firstByCarrier(cases: Case[]): Case[] {
  const carrierOf = ({ setup }: Case) => setup.records?.[0]?.carrier;
  return cases.filter((one) => one === cases.find((other) => carrierOf(other) === carrierOf(one)));
}

export const mayPlantEarly = ({ config, sandbox }: Session): boolean =>
  (config.app.plant === undefined || sandbox.stock.removesSingly) && !sandbox.modelUse.mixesConversations;

export async function runOpening(session: Session, phase: Phase, { repeats, onRun }: PhaseRunning): Promise<void> {
  if (phase.batches.length === 0) return;
  // What is left out here is recorded as skipped in its own phase.
  const sift = (cases: Case[]) => cases.filter(repeats.isNeeded);
  // Pages that load side by side slow each other down, and the first finding should wait for none of them.
  const isPage = session.config.app.ask.page !== undefined;
  const inWaves = (cases: Case[]) => (isPage ? [cases.slice(0, 1), cases.slice(1)] : [cases]);
  await runBatches(session, phase, { runs: 1, repeats: { ...repeats, sift, inWaves }, onRun });
  // The first cases of the plan count on an empty store.
  await clearStore(session);
  session.runner.settle(OPENING);
}
