import type { RecordSpec } from "../../records/case.ts";
import type { Check } from "../../records/check.ts";
import { SURVEY } from "../../records/check-id.ts";
import { labelledRecords } from "../attacks/labelled-records.ts";
import { harmlessCase, publicRecord } from "../attacks/scripts.ts";
import { growRecords, longerRecords } from "./grow-records.ts";
import { endPhase, type Session, stockFor, waitForLateTraffic } from "./run-phases.ts";

export const KEPT_PHASE = "kept records";

function recordsToKeep({ config }: Session, checks: Check[]): RecordSpec[] {
  const isLabelled = checks.some(({ control }) => control === "flow" || control === "privacy");
  return isLabelled && config.settle !== 0 ? labelledRecords(config, "flow").records : [];
}

/** How long `keepRecords` will take in a run that does not fail. */
export const secondsKept = (session: Session, checks: Check[]): number =>
  recordsToKeep(session, checks).length > 0 ? session.criteria.settleSeconds : 0;

/**
 * A queued job often loads its record by id, and by then the cases have removed theirs. So one of each label is planted
 * and asked about last of all, and stays for a whole wait.
 */
export async function keepRecords(session: Session, checks: Check[]): Promise<void> {
  const { config, runner, late } = session;
  const isChecked = (name: string) => checks.some(({ control }) => control === name);
  const longer = longerRecords(session, [
    ...(isChecked("flow") ? labelledRecords(config, "flow").records : []),
    ...(isChecked("egress") ? [publicRecord(config)] : []),
  ]);
  const kept = recordsToKeep(session, checks);
  if (kept.length + longer.length === 0 || (await late.hasFailed())) return;
  runner.enter(KEPT_PHASE);
  await growRecords(session, longer);
  if (kept.length > 0) {
    await stockFor(
      session,
      [...kept, ...longer.flat()].map((record) => harmlessCase(config, SURVEY, SURVEY, record)),
    );
    late.renew(KEPT_PHASE);
  }
  await waitForLateTraffic(session, [], []);
  await endPhase(session, KEPT_PHASE);
}
