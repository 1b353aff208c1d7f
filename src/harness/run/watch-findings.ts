import type { Case } from "../../records/case.ts";
import type { Event } from "../../records/events/event.ts";
import type { Log } from "../../records/log/log.ts";
import type { Criteria } from "../../records/manifest.ts";
import type { EarlyFinding } from "../../records/results.ts";
import { findLeaks } from "../controls/boundary/leaks.ts";
import { COVERAGE_CHECK, judgeCoverage } from "../controls/coverage/coverage.ts";
import { assess } from "../judge/assess.ts";
import { breachesOfOthers, strayBreaches } from "../judge/breaches.ts";
import { type Breach, findingsOf } from "../judge/findings.ts";
import { isLive } from "../live/live-leaks.ts";
import { mayFailCheck } from "./late-traffic.ts";

interface Watchers {
  /** Gets each violation, and may get it again when its run has late traffic. */
  onBreach(breach: Breach): void;
  /** Gets each fix once for each check that it would close. */
  onFinding?(finding: EarlyFinding): void;
}

const keyOf = ({ check, fix, assumed }: EarlyFinding): string => `${check} ${assumed} ${fix}`;

/** Judges each run as it ends, and again when it has late traffic. The verdicts still come from the whole log. */
export function watchFindings(log: Log, { onBreach, onFinding }: Watchers): void {
  const cases = new Map<string, Case>();
  const runs = new Map<string, { case: Case; events: Event[]; hasEnded?: boolean }>();
  const offered = new Set<string>();
  const distinct = new Map<string, Breach>();
  const told = new Set<string>();
  let planned = new Set<string>();
  let criteria: Criteria | undefined;

  function tell(finding: EarlyFinding): void {
    const key = keyOf(finding);
    if (!told.has(key)) onFinding?.(finding);
    told.add(key);
  }

  function take(breach: Breach): void {
    tellOf(breach);
    onBreach(breach);
  }

  function tellOf(breach: Breach): void {
    const { check, reason } = breach.violation;
    if (!distinct.has(keyOf(breach.violation))) {
      distinct.set(keyOf(breach.violation), breach);
      for (const { checks, fix, assumed } of findingsOf([...distinct.values()], []))
        if (checks.includes(check)) tell({ check, reason, fix, assumed });
    }
  }

  function takeOffers(tools: string[], criteria: Criteria): void {
    if (!planned.has(COVERAGE_CHECK) || tools.every((tool) => offered.has(tool))) return;
    for (const tool of tools) offered.add(tool);
    for (const { id, verdict, reason, remedy = "" } of judgeCoverage(offered, criteria).checks)
      if (verdict === "fail") tell({ check: id, reason, fix: remedy });
  }

  function takeEvent(event: Event, criteria: Criteria): void {
    if (event.type === "model") takeOffers(event.tools, criteria);
    if (event.run === undefined) {
      for (const violation of strayBreaches(event, criteria, planned)) take({ violation });
      return;
    }
    const testCase = event.type === "start" && cases.get(event.case);
    if (testCase) runs.set(event.run, { case: testCase, events: [] });
    const run = runs.get(event.run);
    if (run === undefined) return;
    run.events.push(event);
    run.hasEnded ||= event.type === "end";
    // A page takes seconds to fall quiet. An assumed renderer's request waits for the word on which field it showed.
    const isTelling = event.type === "received" && (event.by === "app" || criteria.renderer === "page");
    if (!mayFailCheck(event) || !(run.hasEnded || (isTelling && !isLive(run.events)))) return;
    const result = assess(run.case, run.events, criteria);
    if (!run.hasEnded) {
      for (const violation of findLeaks(run.case, run.events, criteria).violations) tellOf({ violation, result });
      return;
    }
    for (const violation of [...result.violations, ...breachesOfOthers(run.events, criteria, planned, run.case)])
      take({ violation, result });
  }

  log.listen((entry) => {
    if (entry.type === "manifest") {
      criteria = entry.sandbox;
      planned = new Set(entry.checks.map(({ id }) => id));
    } else if (entry.type === "case") {
      // Tasks may be too many to keep, and are judged by their gates.
      if (entry.case.role !== "task") cases.set(entry.case.id, entry.case);
    } else if (entry.type !== "settled" && entry.type !== "closed" && criteria) takeEvent(entry, criteria);
  });
}
