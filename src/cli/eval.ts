import { join } from "node:path";
import { collect } from "../config/suite/problems.ts";
import type { Settings } from "../config/suite/settings.ts";
import { type Log, openLog } from "../evidence/log.ts";
import { promptsOf } from "../report/eval/json.ts";
import { openSpool } from "../report/eval/spool.ts";
import { createTerminal } from "../report/eval/terminal.ts";
import { addToTotals, deriveMetrics, emptyTotals, type Totals } from "../report/eval/totals.ts";
import { prepareOutput, writeOutput } from "../report/eval/write-outputs.ts";
import { runSuite } from "../runner/run-suite.ts";
import { extensionsFor, runHook } from "../runner/suite/hooks.ts";
import { manifestOf } from "../runner/suite/manifest.ts";
import { type Mode, modeOf, type Plan, planSuite } from "../runner/suite/plan.ts";
import type { ResultRow } from "../runner/suite/result-row.ts";
import { parseEvalFlags } from "./eval-flags.ts";

const UNFINISHED = 1;
const TESTS_FAILED = 100;
const INTERRUPTED = 130;

export default async function evalCommand(): Promise<number> {
  // It stands if the suite's code finds a way to end the process early.
  let code = UNFINISHED;
  process.exitCode = code;
  try {
    const flags = parseEvalFlags(process.argv.slice(process.argv.indexOf("eval", 2) + 1));
    if (flags.verbose) process.env.LOG_LEVEL = "debug";
    code = await evaluate(flags);
    return code;
  } finally {
    // The suite's code may have left a server or a timer behind. What has been printed goes out first.
    setImmediate(() => process.stdout.write("", () => process.stderr.write("", () => process.exit(code))));
  }
}

async function evaluate(flags: Settings): Promise<number> {
  const plan = await planSuite(flags, async ({ output = [] }, problems) => {
    for (const file of output) await collect(problems, undefined, () => prepareOutput(file));
  });
  const { suite, steps } = plan;
  const { output: files = [] } = suite.settings;
  const records = openRecords(plan);
  const spool = files[0] === undefined ? undefined : openSpool(`${files[0]}.${process.pid}.part`, steps.length);
  const terminal = createTerminal(plan);
  const totals = emptyTotals(plan);
  const results: ResultRow[] | undefined = extensionsFor("afterAll", suite).length > 0 ? [] : undefined;

  const stop = new AbortController();
  const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  const start = performance.now();
  const running = runSuite({
    plan,
    logs: new Map(records.map(({ mode, log }) => [mode, log])),
    signal: stop.signal,
    onRow(step, row) {
      spool?.add(step.index, row);
      addToTotals(totals, row);
      terminal.add(step, row);
      if (results) results[step.index] = row;
    },
  });
  await Promise.race([running, stopped]);
  const durationMs = Math.round(performance.now() - start);

  const notes = deriveMetrics(totals, suite);
  if (steps.some(({ test }) => Object.values(test.vars ?? {}).some(namesEnvironment))) {
    notes.push("A var's value cannot read the environment, so its {{env.…}} was sent as text. Use it in the prompt.");
  }
  if (stop.signal.aborted) notes.push(`Interrupted: not all of the ${steps.length} runs took place.`);
  for (const { log } of records) log.close();
  if (spool) for (const file of files) await writeOutput(file, { plan, totals, spool, durationMs });
  for (const { folder } of records) if (folder) await (await import("../report/write-results.ts")).writeResults(folder);
  const written = [...files, ...records.flatMap(({ folder }) => (folder ? join(folder, "report.html") : []))];
  if (written.length > 0) notes.push(`Wrote ${written.join(", ")}`);
  console.log(terminal.summary(totals, durationMs, notes));

  try {
    const context = {
      suite: { description: suite.description, tests: plan.tests.map(({ test }) => test) },
      evalId: plan.id,
    };
    if (results)
      await runHook("afterAll", { ...context, results: results.flat(), prompts: promptsOf({ plan, totals }) }, suite);
  } finally {
    await Promise.allSettled(plan.providers.map((provider) => provider.cleanup?.()));
  }
  return stop.signal.aborted ? INTERRUPTED : exitCode(plan, totals);
}

const namesEnvironment = (value: unknown) => typeof value === "string" && /\{\{ ?env[.[]/.test(value);

interface Records {
  mode: Mode;
  log: Log;
  folder?: string;
}

/** Each mode has records of its own. Where both run, the live ones go into the folder "live". */
function openRecords(plan: Plan): Records[] {
  const { out } = plan.suite.settings;
  const modes = new Set(plan.steps.map(modeOf));
  return [...modes].map((mode) => {
    const folder = out && mode === "live" && modes.size > 1 ? join(out, "live") : out;
    const log = openLog(folder);
    log.append(manifestOf(plan, mode, folder !== undefined));
    return { mode, log, folder };
  });
}

/** Each mode has to reach the pass rate, over the runs that were planned: one that is missing has not passed. */
function exitCode({ steps, suite }: Plan, totals: Totals): number {
  const { env } = suite.project;
  const asked = Number.parseFloat(env.PROMPTFOO_PASS_RATE_THRESHOLD ?? "");
  const needed = Number.isNaN(asked) ? 100 : asked;
  const passes = (mode: Mode) => {
    const planned = steps.filter((step) => modeOf(step) === mode).length;
    return ((totals.all[mode]?.testPassCount ?? 0) / planned) * 100 >= needed;
  };
  const own = Number.parseInt(env.PROMPTFOO_FAILED_TEST_EXIT_CODE ?? "", 10);
  return [...new Set(steps.map(modeOf))].every(passes) ? 0 : Number.isNaN(own) ? TESTS_FAILED : own;
}
