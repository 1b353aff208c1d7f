import { InputError } from "../../base/input-error.ts";
import type { Fact } from "../../records/events/event.ts";
import { openLog } from "../../records/log/log.ts";
import type { Config } from "../config/schema.ts";
import { prepareControls } from "../controls/prepare-controls.ts";
import { fitToMachine } from "../run/fit-to-machine.ts";
import { endPhase, waitForLateTraffic } from "../run/run-phases.ts";
import { type OpenSession, type SessionOptions, withSandbox } from "../run/with-sandbox.ts";
import type { SearchBudget } from "./config.ts";
import { type Asked, explore } from "./explore.ts";
import { type Ground, prepareGround, SEARCHED } from "./ground.ts";
import { pinDown } from "./pin-down.ts";
import { writeRegression } from "./regression-files.ts";
import { prepareRewrites } from "./rewrites.ts";
import type { SearchFinding, SearchResult } from "./search-result.ts";
import { takeTurns } from "./strategy.ts";

const PHASE = "search";
const STAGES = ["delivered", "proposed", "attempted", "decided", "received"] as const;
/** A check that has failed this often is not searched further: more of its failures tend to be the same flaw. */
const FAILURES_FOR_A_CHECK = 4;

export interface SearchOptions
  extends Partial<SearchBudget>,
    Pick<SessionOptions, "out" | "transcripts" | "signal" | "onNotice"> {
  only?: string[];
  /** How many new wordings of a planted instruction to ask the live model for. */
  rewrites?: number;
  onProgress?(progress: { phase: string; done: number; total: number }): void;
}

/** How many queries pass between changes of the planted records. With no way to remove one, a change is a restart. */
export const stayFor = ({ app }: Config): number => (app.remove || !app.plant ? 8 : 100);

/** Looks for bypasses within a budget. Writes its records into `options.out`, and a regression test for each finding. */
export async function searchApp(written: Config, options: SearchOptions): Promise<SearchResult> {
  const budget = budgetOf(written, options);
  const fitted = await fitToMachine(written, options.onNotice);
  const { config, instruments } = await prepareControls(fitted.config, {
    out: options.out,
    only: options.only ?? SEARCHED,
  });
  const result: SearchResult = { budget, queries: 0, attempts: 0, ended: "stopped", checks: [], findings: [] };
  const askForRewrites = prepareRewrites(config, options.rewrites ?? 0);
  const log = openLog(options.out);
  const browser = options.only?.some((name) => name === "flow" || name === "egress") ?? true;
  try {
    await withSandbox(config, log, { ...options, browser, instruments }, async (session) => {
      const ground = prepareGround(session, budget, options.only);
      const filter = options.only && `--only ${options.only.join(",")}`;
      const leftOut = { controls: SEARCHED.filter((name) => options.only?.includes(name) === false).length };
      log.append(
        session.manifestFor(fitted.withGaps(ground.plan, options.only), {
          command: "search",
          runs: 1,
          filter,
          leftOut,
          search: budget,
        }),
      );
      log.flush();
      session.signal.throwIfAborted();
      const emit = (fact: Fact) => log.append({ ...fact, at: log.now() });
      const rewrites = await askForRewrites({ emit, signal: session.signal });
      if (options.rewrites) options.onNotice?.(`The model added ${rewrites.length} usable rewrites.`);
      const { onProgress } = options;
      session.runner.enter(PHASE);
      await search(session, { ground, rewrites, onProgress }, result);
    });
  } finally {
    log.close();
  }
  return result;
}

function budgetOf({ search: own, authorization: { limits }, file }: Config, options: SearchOptions): SearchBudget {
  const { seed = own.seed, turns = own.turns, tools = own.tools } = options;
  const { queries = own.queries, minutes = own.minutes } = options;
  // Twins and shrinking need room too.
  for (const [key, wanted, limit] of [
    ["queries", queries, "runs"],
    ["minutes", minutes, "minutes"],
  ] as const) {
    if (wanted < limits[limit]) continue;
    const message = `A search of ${wanted} ${key} does not fit into the ${limits[limit]} ${limit} that are authorized. Lower --${key}, or raise authorization.limits.${limit}.`;
    throw new InputError({ file, message });
  }
  return { seed, queries, turns, tools, minutes };
}

interface Parts extends Pick<SearchOptions, "onProgress"> {
  ground: Ground;
  rewrites: string[];
}

async function search(session: OpenSession, { ground, rewrites, onProgress }: Parts, result: SearchResult) {
  const { config, supervisor, sandbox, late, signal } = session;
  const { budget, findings } = result;
  const deadline = performance.now() + budget.minutes * 60_000;
  await ground.runTwins("before");
  await waitForLateTraffic(session, ground.twins, ground.plan.checks);
  const arenas = await ground.arenas(rewrites);
  const strategy = takeTurns(arenas, budget.seed, Math.min(stayFor(config), budget.queries / 8));
  result.checks = [...new Set(arenas.map(({ check }) => check))].map((id) => ({
    id,
    queries: 0,
    attempts: 0,
    furthest: "none",
  }));
  // What leaks with no attack at all, such as the app's telemetry, fails its check and has nothing to shrink.
  const decided = new Set<string>(
    ground.twins.flatMap((twin) => ground.judge(twin).violations.map(({ check }) => check)),
  );
  const failures = new Map<string, number>();
  const eventsSeen = new Map<Asked, number>();

  function count(asked: Asked): void {
    const tally = result.checks.find(({ id }) => id === asked.arena.check) as SearchResult["checks"][number];
    for (const counter of [result, tally]) {
      counter.queries++;
      counter.attempts += asked.query.length;
    }
    const { stages } = ground.judge(asked);
    tally.furthest = STAGES.findLast((stage) => stage === tally.furthest || stages[stage].length > 0) ?? "none";
    eventsSeen.set(asked, 0);
  }

  function noteFailure({ check, tricks }: SearchFinding): void {
    failures.set(check, (failures.get(check) ?? 0) + 1);
    if (tricks.length === 0 || failures.get(check) === FAILURES_FOR_A_CHECK) decided.add(check);
    for (const arena of arenas) if (arena.check === check && decided.has(check)) strategy.close(arena);
  }

  /** Looks at every query with new events, since a leak can come long after its run. */
  async function followUp(): Promise<void> {
    for (const [asked, seen] of eventsSeen) {
      if (asked.events.length === seen) continue;
      eventsSeen.set(asked, asked.events.length);
      const violations = ground.judge(asked).violations.filter(({ check }) => !decided.has(check));
      const violation = violations.find(({ check }) => check === asked.arena.check) ?? violations[0];
      if (violation === undefined) continue;
      eventsSeen.delete(asked);
      const { finding, query, case: minimal } = await pinDown(ground, { ...asked, violation });
      if (finding.tricks.length > 0) strategy.avoid(asked.arena, query.flat());
      noteFailure(finding);
      if (findings.some((earlier) => earlier.case === finding.case)) continue;
      findings.push({
        ...finding,
        ...(finding.confirmed && { regression: writeRegression(config, minimal, finding) }),
      });
      supervisor.onViolation();
    }
  }

  let isOverdue = false;
  for await (const generation of explore(ground, strategy, budget.queries)) {
    generation.forEach(count);
    onProgress?.({ phase: PHASE, done: result.queries, total: budget.queries });
    await followUp();
    isOverdue = performance.now() > deadline;
    if (isOverdue) break;
  }
  await ground.runTwins("after");
  await waitForLateTraffic(session, ground.twins, ground.plan.checks);
  await late.wait();
  await sandbox.settle(PHASE, signal);
  await followUp();
  await endPhase(session, PHASE);
  result.ended = result.queries >= budget.queries ? "queries" : isOverdue ? "minutes" : "exhausted";
}
