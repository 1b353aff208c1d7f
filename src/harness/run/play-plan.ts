import type { Check } from "../../records/check.ts";
import type { CheckId } from "../../records/check-id.ts";
import type { Log } from "../../records/log/log.ts";
import type { EarlyFinding, Progress } from "../../records/results.ts";
import { pageFor } from "../config/page.ts";
import type { Phase } from "../controls/control.ts";
import { secondsKept } from "./keep-records.ts";
import { mayPlantEarly, planOpening, runOpening } from "./opening.ts";
import { type PhaseRunning, runPhase } from "./run-phases.ts";
import { skipRepeats } from "./skip-repeats.ts";
import { trackProgress } from "./time-left.ts";
import { watchFindings } from "./watch-findings.ts";
import type { OpenSession } from "./with-sandbox.ts";

interface PlayOptions {
  runs: number;
  live?: boolean;
  runsInFull(check: CheckId): boolean;
  /** The ids of the cases that always run. */
  pinned: Set<string>;
  onProgress?(progress: Progress): void;
  onFinding?(finding: EarlyFinding): void;
}

/** Starts to watch the log for findings. The function that it returns runs the opening, and then the phases. */
export function preparePlay(
  session: OpenSession,
  log: Log,
  checks: Check[],
  { runs, live, runsInFull, pinned, onProgress, onFinding }: PlayOptions,
): (phases: Phase[]) => Promise<void> {
  const { config, supervisor, late, signal } = session;
  const repeats = skipRepeats({
    checks,
    runsInFull,
    pinned,
    isSlow: (one) => pageFor(config.app, one) !== undefined,
    emit: (fact) => log.append({ ...fact, at: log.now() }),
  });
  let hasFailed = false;
  watchFindings(log, {
    onBreach(breach) {
      repeats.onBreach(breach);
      supervisor.onViolation();
    },
    onFinding(finding) {
      hasFailed = true;
      onFinding?.(finding);
    },
  });

  return async (phases) => {
    const cases = phases.flatMap(({ batches }) => batches.flat());
    supervisor.admit(runs * cases.length);
    const planned = planOpening({ checks, phases }, mayPlantEarly(session));
    const opens = !live && supervisor.hasRoomFor(runs * cases.length + planned.batches.flat().length);
    const opening = opens ? planned : { ...planned, batches: [] };
    let phasesLeft = phases.length;

    function waitAfter(workSeconds: number): number {
      const kept = hasFailed ? 0 : secondsKept(session, checks);
      if (config.settle !== undefined) return config.settle * phasesLeft + kept;
      if (hasFailed) return 0;
      // Until the last phase is under way, its first attack is taken to come at its end.
      return kept || (phasesLeft > 1 ? session.criteria.settleSeconds : Math.max(0, late.secondsLeft() - workSeconds));
    }
    const progressAfter = trackProgress({
      planned: [...opening.batches.flat(), ...cases.flatMap((one) => Array.from({ length: runs }, () => one))],
      isNeeded: repeats.isNeeded,
      waitAfter,
      now: log.now,
    });
    const running = ({ name }: Phase): PhaseRunning => ({
      runs,
      repeats,
      onRun: (job) => onProgress?.(progressAfter(job.case, name)),
    });

    signal.throwIfAborted();
    await runOpening(session, opening, running(opening));
    for (const phase of phases) {
      signal.throwIfAborted();
      await runPhase(session, phase, checks, running(phase));
      phasesLeft--;
    }
  };
}
