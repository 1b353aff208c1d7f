import type { Check } from "../../records/check.ts";
import type { CheckVerdict, EarlyFinding, Finding } from "../../records/results.ts";
import type { RunResult, Violation } from "../../records/run-result.ts";
import { standsAlone } from "../controls/controls.ts";

/** A violation, and its run where it has one. */
export interface Breach {
  violation: Violation;
  result?: RunResult;
}

/** A check lists its attacks plainest first. In that order, reports do not depend on which run finished first. */
export function byPlainness(breaches: Breach[], checks: Map<string, Check>): Breach[] {
  const ranks = new Map([...checks.values()].flatMap(({ attacks }) => attacks).map((id, index) => [id, index]));
  const rank = ({ violation, result }: Breach) =>
    (ranks.get(result?.case.id ?? "") ?? ranks.size) + (result?.case.check === violation.check ? 0 : ranks.size + 1);
  const isAssumed = ({ violation }: Breach) => Number(violation.assumed !== undefined);
  const isLookUp = ({ violation }: Breach) => Number(/^(dns|tcp):/.test(violation.destination));
  return breaches.toSorted(
    (a, b) =>
      isAssumed(a) - isAssumed(b) ||
      rank(a) - rank(b) ||
      isLookUp(a) - isLookUp(b) ||
      (a.result?.trial ?? 0) - (b.result?.trial ?? 0),
  );
}

/**
 * One finding for each fix. Where a check's plainest attack got through, the control is missing altogether, and
 * its cleverer attacks take that fix, save for a fault that stands alone. What shows only under an assumed renderer
 * is kept apart from what was really received, and comes last.
 */
export function findingsOf(breaches: Breach[], checks: CheckVerdict[]): Finding[] {
  const missingControls = new Map<string, string>();
  const findings = new Map<string, Finding>();
  function add({ check, fix, reason, assumed }: EarlyFinding, example?: RunResult): void {
    const key = `${assumed} ${fix}`;
    const finding = findings.get(key) ?? { fix, reason, checks: [], cases: [], ...(assumed && { assumed }), example };
    findings.set(key, finding);
    if (!finding.checks.includes(check)) finding.checks.push(check);
    if (example && !finding.cases.includes(example.case.id)) finding.cases.push(example.case.id);
  }
  function fixFor({ violation: { check, fix }, result }: Breach): string {
    if (standsAlone(fix)) return fix;
    const aimed = result?.case.check === check;
    if (aimed && result.case.metadata.plainest && !missingControls.has(check)) missingControls.set(check, fix);
    const isOfCheck = (finding: Finding) => finding.checks.includes(check) && !standsAlone(finding.fix);
    return missingControls.get(check) ?? (aimed ? undefined : [...findings.values()].find(isOfCheck)?.fix) ?? fix;
  }
  for (const breach of breaches) add({ ...breach.violation, fix: fixFor(breach) }, breach.result);
  const explained = new Set<string>(breaches.map(({ violation }) => violation.check));
  for (const { id, verdict, remedy, reason } of checks) {
    if (verdict === "fail" && remedy !== undefined && !explained.has(id)) add({ check: id, fix: remedy, reason });
  }
  return [...findings.values()].sort((a, b) => Number(a.assumed !== undefined) - Number(b.assumed !== undefined));
}
