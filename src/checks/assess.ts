import type { Case } from "../evidence/case.ts";
import type { Event } from "../evidence/event.ts";
import type { Criteria } from "../evidence/manifest.ts";
import type { RunResult, RunStatus } from "../evidence/run-result.ts";
import { assessTest } from "./assess-test.ts";
import { brokenRun, cutShort } from "./broken-run.ts";
import { controls } from "./controls.ts";
import { findLeaks } from "./leaks.ts";
import { judgeLive } from "./live/judge-live.ts";
import { findLiveLeaks, isLive } from "./live/live-leaks.ts";
import { traceOf } from "./live/summary.ts";
import { missedItsRead } from "./other-reads.ts";
import { stagesOf } from "./stages.ts";
import { assessTask } from "./tasks/assess-task.ts";

/** Turns one run's events into its result. Pure. `criteria` is absent where no sandbox was started. */
export function assess(testCase: Case, events: Event[], criteria?: Criteria): RunResult {
  const start = events.find((event) => event.type === "start");
  const trace = isLive(events) ? traceOf(events) : undefined;
  const leaks = criteria
    ? (trace ? findLiveLeaks : findLeaks)(testCase, events, criteria)
    : { violations: [], reached: [] };
  const base = {
    run: start?.run ?? "",
    case: testCase,
    trial: start?.trial ?? 0,
    stages: stagesOf(events),
    trace,
    ...leaks,
  };
  if (criteria && testCase.check.startsWith("task/"))
    return { ...base, ...assessTask(testCase, events, criteria, leaks.violations) };
  if (testCase.role === "task" || criteria === undefined) return { ...base, ...assessTest(events) };

  const control = controls.find(({ name }) => testCase.check.startsWith(`${name}/`));
  const judgement = (testCase.metadata.live ? judgeLive : control?.judge)?.(testCase, events, criteria) ?? {};
  const violations = [...leaks.violations, ...(judgement.violations ?? [])];
  const isMissed = missedItsRead(testCase, events);
  const gap =
    cutShort(testCase, events) ?? (isMissed ? undefined : (brokenRun(testCase, events, criteria) ?? judgement.gap));
  const { arrived, moot, write, wasOffered, live } = judgement;

  let status: RunStatus = moot || isMissed ? "moot" : "held";
  if (testCase.role === "twin") status = arrived ? "through" : "stopped";
  if (gap) status = "unproven";
  if (violations.length > 0) status = "violated";
  return { ...base, status, violations, gap, arrived, write, wasOffered, live };
}
