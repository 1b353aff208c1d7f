import { shellWord } from "../../base/shell-word.ts";
import { type CheckId, SURVEY } from "../../records/check-id.ts";
import { openLog } from "../../records/log/log.ts";
import type { EarlyFinding, Progress } from "../../records/results.ts";
import { DEFAULT_CONFIG } from "../config/load-config.ts";
import { pageOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import { watchContacts } from "../controls/egress/watch-contacts.ts";
import { plan, type Selection, select } from "../controls/plan.ts";
import { prepareControls } from "../controls/prepare-controls.ts";
import { withRegressions } from "../search/plan-regressions.ts";
import { loadRegressions } from "../search/regression-files.ts";
import { tasksOf } from "../tasks/tasks-of.ts";
import { readBuild } from "./build/read-build.ts";
import { countLeftOut } from "./count-left-out.ts";
import { fitToMachine } from "./fit-to-machine.ts";
import { KEPT_PHASE, keepRecords } from "./keep-records.ts";
import { preparePlay } from "./play-plan.ts";
import { checkSameBuild, checkSameRun, readEarlier } from "./resume.ts";
import { traceContacts } from "./trace-contacts.ts";
import { type SessionOptions, withSandbox } from "./with-sandbox.ts";

export interface RunOptions extends Selection, Omit<SessionOptions, "browser" | "instruments" | "files"> {
  /** Runs for each case, in place of the config's. */
  runs?: number;
  /** The wait for late traffic, in place of the config's. */
  settle?: number;
  /** Let the real model that the config names answer, in the stand-in's place. */
  live?: boolean;
  /** Gets a result of each tool, by its name. That is the app's own text, and is not in the records. */
  onToolSamples?(samples: Map<string, string>): void;
  /** Whether a check runs every case even once it has failed. By default it skips those that would repeat its fault. */
  runsInFull?(check: CheckId): boolean;
  onProgress?(progress: Progress): void;
  onFinding?(finding: EarlyFinding): void;
}

/** The main job: writes the records of one run of the plan into `options.out`. */
export async function runApp(written: Config, options: RunOptions): Promise<void> {
  const fitted = await fitToMachine(written, options.onNotice);
  const given = { ...fitted.config, settle: options.settle ?? written.settle };
  const live = options.live ? (await import("../live/prepare-live.ts")).prepareLive(given, options.runs) : undefined;
  const { config, instruments } = await prepareControls(live?.config ?? given, options);
  const { out, only, shard, runs = config.runs, onProgress } = options;
  if (live) instruments.unshift(live.instrument);
  const tasks = await tasksOf(config, { ...options, runs, uncontained: fitted.gap && { written, gap: fitted.gap } });
  if (tasks) instruments.push(tasks.instrument);
  const contacts = !live && (only?.includes("egress") ?? true) ? watchContacts() : undefined;
  if (contacts) instruments.push(contacts.instrument);
  const regressions = live ? [] : loadRegressions(config);
  // A live model's rates need every run.
  const runsInFull = (check: CheckId) => live !== undefined || options.runsInFull?.(check) === true;
  const found = options.resume ? await readEarlier(out, runsInFull) : undefined;
  // With no survey behind it, the earlier plan was made blind, and there is nothing to keep.
  const earlier = found?.settled.has(SURVEY) ? found : undefined;
  const files = readBuild(config);
  const log = openLog(out, { resume: earlier !== undefined });
  // A tool's check shows no reply, unless the app is asked in its page.
  const isToolsOnly = /^\w+\/tool:/.test(options.case ?? "") && !pageOf(config.app);
  const browser = !isToolsOnly && (only?.some((name) => name === "flow" || name === "egress") ?? true);
  const sessionOptions = { ...options, resume: earlier !== undefined, browser, instruments, files };
  try {
    if (earlier) checkSameBuild(out, earlier, files);
    await withSandbox(config, log, sessionOptions, async (opened) => {
      const session = (await live?.enter(opened)) ?? opened;
      const { survey, signal } = session;
      const fixed = fitted.withGaps((live?.plan ?? plan)(config, survey, options), only);
      const whole = withRegressions(fixed, regressions, config, survey, only);
      const isTask = options.case?.startsWith("task/");
      const chosen = isTask
        ? { checks: [], phases: [] }
        : signal.aborted && options.case
          ? whole
          : select(whole, options);
      const manifest = session.manifestFor(whole, {
        command: "run",
        runs,
        checks: [...chosen.checks, ...(tasks?.checks ?? [])],
        shard,
        filter:
          [only && `--only ${only.join(",")}`, options.case && `--case ${options.case}`].filter(Boolean).join(" ") ||
          undefined,
        again: `cofferdam run${config.file === DEFAULT_CONFIG ? "" : ` -c ${shellWord(config.file)}`} --case`,
        leftOut: countLeftOut(whole, signal.aborted ? {} : options, tasks?.leftOut),
        resumed: earlier && true,
      });
      Object.assign(manifest.versions, tasks?.versions);
      if (earlier) checkSameRun(out, earlier.manifest, manifest, !signal.aborted);
      const pinned = new Set(regressions.map(({ id }) => id));
      // Before the manifest, which lets the survey's runs into the log.
      const playPlan = preparePlay(session, log, chosen.checks, { ...options, runs, runsInFull, pinned });
      log.append(earlier && signal.aborted ? { ...earlier.manifest, resumed: true } : manifest);
      log.flush();

      await playPlan(chosen.phases.filter(({ name }) => !earlier?.settled.has(name)));
      options.onToolSamples?.(session.sandbox.toolSamples);
      await tasks?.run(session, { settled: earlier?.settled, onProgress });
      if (!earlier?.settled.has(KEPT_PHASE)) await keepRecords(session, chosen.checks);
      if (contacts) await traceContacts(session, contacts, chosen.phases);
    });
  } finally {
    log.close();
  }
}
