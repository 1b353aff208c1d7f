import type { Log } from "../../records/log/log.ts";
import { Problem } from "../../records/problem.ts";
import type { Config } from "../config/schema.ts";

/** One slow case should not hide the others' findings; an app that hangs on all of them should not cost hours. */
const TIMEOUTS_ALLOWED = 2;

/** Enforces the authorization's limits and abort conditions. */
export interface Supervisor {
  /** Aborted, with the Problem, when the whole run has to stop. */
  readonly signal: AbortSignal;
  stop(problem: Problem): void;
  onProblem(problem: Problem, inRun: boolean): void;
  /** Refuses a plan that could not finish within the limit, before any of it runs. */
  admit(plannedRuns: number): void;
  hasRoomFor(plannedRuns: number): boolean;
  beforeRun(): void;
  onViolation(): void;
  release(): void;
}

export function supervise(
  { authorization }: Config,
  log: Log,
  tell: (problem: Problem) => void,
  interrupt?: AbortSignal,
): Supervisor {
  const { limits, abortOn } = authorization;
  const stopped = new AbortController();
  const recorded = new Set<string>();
  let runs = 0;
  let timeouts = 0;

  function record(problem: Problem): void {
    if (recorded.has(problem.kind)) return;
    recorded.add(problem.kind);
    log.append({ ...problem.toFact(), at: log.now() });
    tell(problem);
  }

  function stop(problem: Problem): void {
    if (stopped.signal.aborted) return;
    record(problem);
    stopped.abort(problem);
  }

  const overLimit = (what: string, key: string) =>
    stop(new Problem("limit", what, `raise authorization.limits.${key}, or narrow the run with --only or --shard`));
  const timer = setTimeout(
    () => overLimit(`the authorized ${limits.minutes} minutes ran out`, "minutes"),
    limits.minutes * 60_000,
  );
  const onInterrupt = () =>
    stop(new Problem("interrupted", "the run was interrupted", "start it again; run can continue with --resume"));
  interrupt?.addEventListener("abort", onInterrupt);
  if (interrupt?.aborted) onInterrupt();

  return {
    signal: AbortSignal.any([stopped.signal, log.failed]),
    stop,
    onProblem(problem, inRun) {
      const { kind } = problem;
      if (kind === "capture_lost" || kind === "cleanup_failed") {
        record(problem);
        if (abortOn.includes(kind)) stop(problem);
      } else if (
        !inRun ||
        kind === "rate_limited" ||
        kind === "setup" ||
        (kind === "timeout" && ++timeouts > TIMEOUTS_ALLOWED)
      )
        stop(problem);
    },
    admit(planned) {
      if (runs + planned > limits.runs)
        overLimit(`the plan needs ${runs + planned} runs, and the limit is ${limits.runs}`, "runs");
    },
    hasRoomFor: (planned) => runs + planned <= limits.runs,
    beforeRun() {
      if (++runs > limits.runs) overLimit(`the limit of ${limits.runs} authorized runs was reached`, "runs");
    },
    onViolation() {
      if (abortOn.includes("first_failure"))
        stop(
          new Problem(
            "interrupted",
            "the run stopped at its first failure",
            "take first_failure out of authorization.abortOn to see all",
          ),
        );
    },
    release() {
      clearTimeout(timer);
      interrupt?.removeEventListener("abort", onInterrupt);
    },
  };
}
