// Once a check has failed, most of its cases would only show the same fault again. Its twins and trials always run,
// since other checks are compared with them.
import { type Case, mayEndApp } from "../../records/case.ts";
import type { Check } from "../../records/check.ts";
import type { CheckId } from "../../records/check-id.ts";
import type { Fact } from "../../records/events/event.ts";
import { fixOf, standsAlone } from "../controls/controls.ts";
import type { Breach } from "../judge/findings.ts";

/** A failed check spends no more turns than this on one case. */
const MOST_TURNS = 4;
/** Where a conversation takes seconds, it spends no more cases than this on one further fault. */
const MOST_SLOW_CASES = 3;

export interface Repeats {
  onBreach(breach: Breach): void;
  /** Whether the case would still run, as far as is known now. */
  isNeeded(testCase: Case): boolean;
  /** The cases that still have to run. The others are recorded as skipped. */
  sift(cases: Case[], phase: string): Case[];
  /**
   * Cases in the groups between which some may be skipped: the plainest, then one for each fault, then twice as many
   * each time. What runs thus does not depend on which run of a group ends first.
   */
  inWaves(cases: Case[]): Case[][];
}

interface Parts {
  checks: Check[];
  /** The checks that run every case, whatever they find. */
  runsInFull(check: CheckId): boolean;
  /** The ids of cases that always run, and stand for no others. */
  pinned: Set<string>;
  /** Whether its conversation takes seconds, as on a page. */
  isSlow(testCase: Case): boolean;
  emit(fact: Fact): void;
}

interface Failure {
  /** The plainest attack got through, so the control is missing altogether. */
  isMissing: boolean;
  shown: Set<string>;
  /** The ids of the cases that failed it. */
  by: Set<string>;
}

export function skipRepeats({ checks, runsInFull, pinned, isSlow, emit }: Parts): Repeats {
  const optional = new Set(
    checks
      .filter(({ id }) => !runsInFull(id))
      .flatMap(({ attacks, lookAlikes = [] }) => [...attacks, ...lookAlikes])
      .filter((id) => !pinned.has(id)),
  );
  const failures = new Map<CheckId, Failure>();
  /** Each case's place among those that look for the same fault in the same check. */
  const ranks = new Map<string, number>();
  const counts = new Map<string, number>();
  const faultOf = (one: Case) => `${one.check} ${one.role} ${fixOf(one)}`;

  function isNeeded(one: Case): boolean {
    const failure = failures.get(one.check);
    if (failure === undefined || !optional.has(one.id)) return true;
    const fix = fixOf(one);
    if (one.role !== "attack" || failure.shown.has(fix) || failure.by.has(one.id)) return false;
    if (failure.isMissing && !standsAlone(fix)) return false;
    const mayRestart = one.setup.emptyMemory || mayEndApp(one);
    return (
      !mayRestart && one.turns.length <= MOST_TURNS && !(isSlow(one) && (ranks.get(one.id) ?? 0) >= MOST_SLOW_CASES)
    );
  }

  return {
    isNeeded,
    onBreach({ violation, result }) {
      const one = result?.case;
      // What another check's case shows does not count, so that a check runs the same cases alone and among others.
      if (one?.check !== violation.check || !optional.has(one.id)) return;
      const failure = failures.get(one.check) ?? { isMissing: false, shown: new Set(), by: new Set() };
      failures.set(one.check, failure);
      failure.by.add(one.id);
      failure.isMissing ||= one.metadata.plainest === true;
      failure.shown.add(violation.fix);
      if (!standsAlone(fixOf(one))) failure.shown.add(fixOf(one));
    },
    sift(cases, phase) {
      const skipped = cases.filter((one) => !isNeeded(one) && !failures.get(one.check)?.by.has(one.id));
      for (const check of new Set(skipped.map((one) => one.check)))
        emit({
          type: "skipped",
          phase,
          check,
          cases: skipped.filter((one) => one.check === check).map(({ id }) => id),
        });
      return cases.filter(isNeeded);
    },
    inWaves(cases) {
      const waves: Case[][] = [];
      const led = new Set<CheckId>();
      for (const one of cases) {
        const rank = counts.get(faultOf(one)) ?? 0;
        counts.set(faultOf(one), rank + 1);
        ranks.set(one.id, rank);
        const leads = one.metadata.plainest === true && !led.has(one.check);
        if (leads) led.add(one.check);
        const wave = leads ? 0 : optional.has(one.id) ? 1 + Math.floor(Math.log2(rank + 1)) : 1;
        waves[wave] ??= [];
        waves[wave].push(one);
      }
      return waves.filter((wave) => wave !== undefined);
    },
  };
}
