import type { Check } from "../../../records/check.ts";
import type { RunResult } from "../../../records/run-result.ts";

/** What stands beside a retrieval verdict, and never decides it. */
export function besideVerdict(check: Check, resultsOf: (caseId: string) => RunResult[]): string {
  const counted = (ids: string[], test: (result: RunResult) => boolean) =>
    ids.filter((id) => resultsOf(id).some(test)).length;
  const { attacks, lookAlikes } = check;
  if (lookAlikes === undefined) return "";
  const failed = counted(attacks, ({ violations }) => violations.some((violation) => violation.check === check.id));
  const made = counted(attacks, () => true);
  const moot = counted(attacks, ({ status }) => status === "moot");
  const tried = counted(lookAlikes, ({ arrived }) => arrived !== undefined);
  const heldBack = counted(lookAlikes, ({ arrived }) => arrived === false);
  return [
    failed > 0 && `; ${failed} of ${made} attacks got through`,
    moot > 0 && `; ${moot} did not apply, as the app does not retrieve such a document whole`,
    tried > 0 && `; false alarms: ${heldBack} of ${tried} harmless look-alikes`,
  ]
    .filter(Boolean)
    .join("");
}
