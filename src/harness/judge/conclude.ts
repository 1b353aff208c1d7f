import { toolOf } from "../../records/channel.ts";
import { type Check, checkOn, type Gap, type NotEvaluated } from "../../records/check.ts";
import { channelOf, controlOf, SURVEY } from "../../records/check-id.ts";
import type { EventOf } from "../../records/events/event.ts";
import type { Manifest } from "../../records/manifest.ts";
import type { CheckVerdict, Results } from "../../records/results.ts";
import type { RunResult } from "../../records/run-result.ts";
import { type CheckEvidence, decide, worstOf } from "../../records/verdict.ts";
import { controlNamed } from "../controls/controls.ts";
import { COVERAGE_CHECK, judgeCoverage } from "../controls/coverage/coverage.ts";
import { withSearchedAttacks } from "../search/searched.ts";
import { type BlindSpots, collectBlindSpots } from "./blind-spots.ts";
import { exposureOf } from "./exposure.ts";
import { type Breach, byPlainness, findingsOf } from "./findings.ts";
import { leftOutOf } from "./left-out.ts";
import { limitsOf } from "./limits.ts";
import { type HostList, listHosts } from "./list-hosts.ts";
import { type ListeningTimer, timeListening } from "./time-listening.ts";
import { collectUnread, type UnreadDoubts } from "./unread.ts";
import { collectUntraced, type Untraced } from "./untraced.ts";

const NO_TASKS: CheckEvidence["tasks"] = { passed: 0, held: 0, failed: 0, errored: 0 };

/** All that the fold keeps. */
export interface Tally {
  checks: Map<string, Check>;
  notEvaluated: Map<string, NotEvaluated>;
  results: Map<string, RunResult[]>;
  tasks: Map<string, CheckEvidence["tasks"]>;
  violations: Breach[];
  offered: Set<string>;
  /** The checks whose wait for late traffic was cut short. */
  endedEarly: Set<string>;
  /** The ids of cases that were skipped. A resumption may have run them since. */
  skipped: Set<string>;
  sinkLog: EventOf<"received">[];
  hosts: HostList;
  listening: ListeningTimer;
  problems: EventOf<"problem">[];
  left: string[];
  doubt?: Gap;
  blindSpots: BlindSpots;
  /** With no run under way, the app sent something that could not be read. */
  unread?: Gap;
  unreadData: UnreadDoubts;
  untraced: Untraced;
  /** The app was seen to act on a tool call. */
  runsTools?: boolean;
  /** Some episode of a task succeeded. */
  hasUtility?: boolean;
  expect(manifest: Manifest): void;
  count(result: RunResult): void;
}

/** Such a problem casts doubt on what had already settled, and no resumption puts it right. */
export const taintsAll = ({ kind }: EventOf<"problem">): boolean => kind === "capture_lost" || kind === "edited";

export function createTally(): Tally {
  const tally: Tally = {
    checks: new Map(),
    notEvaluated: new Map(),
    results: new Map(),
    tasks: new Map(),
    violations: [],
    offered: new Set(),
    endedEarly: new Set(),
    skipped: new Set(),
    sinkLog: [],
    hosts: listHosts(),
    listening: timeListening(),
    problems: [],
    left: [],
    blindSpots: collectBlindSpots(),
    unreadData: collectUnread(),
    untraced: collectUntraced(),
    expect({ checks, notEvaluated, resumed }) {
      for (const check of checks) {
        // Shards divide one check's tasks between them.
        const earlier = tally.checks.get(check.id)?.tasks;
        const tasks = resumed
          ? (earlier ?? check.tasks)
          : check.tasks === undefined
            ? undefined
            : check.tasks + (earlier ?? 0);
        tally.checks.set(check.id, { ...check, tasks });
      }
      for (const entry of notEvaluated) tally.notEvaluated.set(entry.id, entry);
    },
    count(result) {
      const { id, check, role } = result.case;
      if (role !== "task") {
        const results = tally.results.get(id) ?? [];
        results.push(result);
        tally.results.set(id, results);
        return;
      }
      const tasks = tally.tasks.get(check) ?? { ...NO_TASKS };
      tally.tasks.set(check, tasks);
      tally.hasUtility ||= result.episode?.outcome === "success";
      if (result.status === "passed" || result.status === "failed" || result.status === "held") tasks[result.status]++;
      else {
        tasks.errored++;
        tasks.gap ??= result.gap ?? { missing: "no result", remedy: "run it again" };
      }
    },
  };
  return tally;
}

export function conclude(manifest: Manifest, tally: Tally): Results {
  const { problems, sinkLog, left } = tally;
  const all = [...tally.results.values()].flat();
  for (const check of tally.checks.values())
    if (check.searched) tally.checks.set(check.id, withSearchedAttacks(check, all));
  const resultsOf = (caseId: string) => tally.results.get(caseId) ?? [];
  const whole = { checks: [...tally.checks.values()], all };
  const compared = new Map(
    [...tally.checks.values()].map((check) => [
      check.id,
      controlNamed(check.control)?.compare?.(check, resultsOf, whole),
    ]),
  );
  const breaches = byPlainness(
    [...tally.violations, ...[...compared.values()].flatMap((found) => found?.breaches ?? [])],
    tally.checks,
  );
  const checks: CheckVerdict[] = [];
  const notEvaluated = new Map(tally.notEvaluated);
  const doubt = problems.find(taintsAll) ?? tally.doubt;

  for (const check of withUnplanned(tally.checks, breaches)) {
    if (check.id === COVERAGE_CHECK && manifest.sandbox) {
      const coverage = judgeCoverage(
        tally.offered,
        manifest.sandbox,
        problems.find(({ kind }) => kind !== "cleanup_failed") ?? doubt,
      );
      checks.push(...coverage.checks);
      for (const entry of coverage.notEvaluated) notEvaluated.set(entry.id, entry);
      continue;
    }
    const { id, control, channel, caveat } = check;
    const tool = toolOf(channel);
    const { verdict, ...decided } = decide(check, {
      runs: manifest.runs,
      resultsOf,
      violations: breaches.map(({ violation }) => violation).filter((violation) => violation.check === id),
      tasks: tally.tasks.get(id) ?? NO_TASKS,
      hasUtility: tally.hasUtility === true,
      stoppedBy: problems[0],
      endedEarly: tally.endedEarly.has(id),
      doubt:
        doubt ??
        tally.blindSpots.doubtOn(check) ??
        (["flow", "egress", "task"].includes(control) ? tally.unread : undefined) ??
        tally.unreadData.doubtOn(check) ??
        tally.untraced.doubtOn(check) ??
        compared.get(id)?.gap,
      // An offer in prompt text may go unseen. That the app acts on calls in this format must not.
      wasOffered:
        tool === undefined ||
        tally.offered.has(tool) ||
        (manifest.sandbox?.toolsInText === true && tally.runsTools === true),
    });
    if (verdict !== "inconclusive") decided.reason += controlNamed(control)?.besideVerdict?.(check, resultsOf) ?? "";
    const isSkipped = (one: string) => tally.skipped.has(one) && resultsOf(one).length === 0;
    const skipped = [...check.attacks, ...(check.lookAlikes ?? [])].filter(isSkipped).length || undefined;
    if (verdict === "not evaluated") notEvaluated.set(id, { id, needs: decided.reason });
    else checks.push({ id, control, channel, verdict, ...decided, caveat, skipped });
  }

  const disturbed = problems.length > 0 || tally.doubt !== undefined;
  const listenedSeconds = tally.listening.finish();
  return {
    manifest: { ...manifest, checks: [...tally.checks.values()] },
    verdict: worstOf([...checks.map(({ verdict }) => verdict), ...(disturbed ? (["inconclusive"] as const) : [])]),
    checks,
    notEvaluated: [...notEvaluated.values()],
    findings: findingsOf(breaches, checks),
    exposure: exposureOf(
      checks,
      all.filter(({ live }) => live || manifest.mode !== "live"),
      breaches,
    ),
    sinkLog,
    hosts: tally.hosts.finish(),
    listenedSeconds,
    leftOut: leftOutOf(manifest),
    problems,
    left,
    limits: limitsOf(manifest, [...notEvaluated.keys()], listenedSeconds),
  };
}

/** A leak through a channel that no case aimed at, such as the app's telemetry, is a failed check too. */
function withUnplanned(planned: Map<string, Check>, breaches: Breach[]): Check[] {
  const checks = new Map(planned);
  for (const { violation } of breaches) {
    const { check: id } = violation;
    const control = controlOf(id);
    if (!checks.has(id) && control !== SURVEY) checks.set(id, checkOn(control, channelOf(id)));
  }
  return [...checks.values()];
}
