import type { Check } from "../evidence/check.ts";
import type { RunResult } from "../evidence/run-result.ts";

/**
 * A search's attacks are known only once they have run. Odd input may break a few runs; where it broke most, those
 * are listed too, so that the check is inconclusive for their reason. Confirmed findings come first.
 */
export function withSearchedAttacks(check: Check, results: RunResult[]): Check {
  const own = results.filter((result) => result.case.check === check.id && result.case.role === "attack");
  const judged = own.filter(({ status }) => status !== "unproven");
  const listed = judged.length * 2 > own.length ? judged : own;
  const confirmed = listed.filter((result) => result.case.metadata.plainest);
  return { ...check, attacks: [...new Set([...confirmed, ...listed].map((result) => result.case.id))] };
}
