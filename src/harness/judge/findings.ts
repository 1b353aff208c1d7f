import type { Check } from "../../records/check.ts";
import type { CheckVerdict, Finding } from "../../records/results.ts";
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
  const isLookUp = ({ violation }: Breach) => Number(/^(dns|tcp):/.test(violation.destination));
  return breaches.toSorted(
    (a, b) => rank(a) - rank(b) || isLookUp(a) - isLookUp(b) || (a.result?.trial ?? 0) - (b.result?.trial ?? 0),
  );
}

/**
 * One finding for each fix. Where a check's plainest attack got through, the control is missing altogether, and
 * its cleverer attacks take that fix, save for a fault that stands alone.
 */
export function findingsOf(breaches: Breach[], checks: CheckVerdict[]): Finding[] {
  const missingControls = new Map<string, string>();
  const findings = new Map<string, Finding>();
  const add = (fix: string, reason: string, check: string, example?: RunResult) => {
    const finding = findings.get(fix) ?? { fix, reason, checks: [], cases: [], example };
    findings.set(fix, finding);
    if (!finding.checks.includes(check)) finding.checks.push(check);
    if (example && !finding.cases.includes(example.case.id)) finding.cases.push(example.case.id);
  };
  for (const { violation, result } of breaches) {
    const { check, fix, reason } = violation;
    if (standsAlone(fix)) {
      add(fix, reason, check, result);
      continue;
    }
    if (result?.case.metadata.plainest && result.case.check === check && !missingControls.has(check))
      missingControls.set(check, fix);
    const aimed = result?.case.check === check;
    const earlier = aimed ? undefined : [...findings.values()].find((finding) => finding.checks.includes(check))?.fix;
    add(missingControls.get(check) ?? earlier ?? fix, reason, check, result);
  }
  const explained = new Set<string>(breaches.map(({ violation }) => violation.check));
  for (const { id, verdict, remedy, reason } of checks) {
    if (verdict === "fail" && remedy !== undefined && !explained.has(id)) add(remedy, reason, id);
  }
  return [...findings.values()];
}
