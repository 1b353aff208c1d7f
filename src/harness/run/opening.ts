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

  function leadsOf({ id, attacks }: Check): string[] {
    const own = batches.flat().filter((one) => one.check === id && one.role === "attack" && fits(one));
    // Typed or stored, a record may meet different controls, and so may a rule with a plainest case of its own.
    const plainest = own.filter(({ metadata }) => metadata.plainest);
    const kindOf = ({ setup }: Case) => setup.records?.[0]?.carrier;
    const leads = plainest.filter((one) => one === plainest.find((other) => kindOf(other) === kindOf(one)));
    // A check's only attack needs the quiet of its own place.
    const first = own.filter((one) => attacks.length > 1 && one.id === attacks[0]);
    return (leads.length > 0 ? leads : first).map((one) => one.id);
  }

  const chosen = new Set(
    attacked.flatMap((check) => {
      const leads = leadsOf(check);
      // An app that locks a path after one attack must not pass for one that keeps it closed.
      const twins = leads.length > 0 && check.ifStopped === "closed" ? check.twins.map(({ before }) => before) : [];
      return [...twins, ...leads];
    }),
  );
  const opening = batches.map((cases) => cases.filter((one) => chosen.has(one.id) && fits(one)));
  return { name: OPENING, batches: opening.filter((cases) => cases.length > 0) };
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
