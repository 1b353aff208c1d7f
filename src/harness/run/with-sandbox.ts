import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { JsonObject } from "../../base/json.ts";
import { cardSchema } from "../../card/config.ts";
import type { Gap } from "../../records/check.ts";
import { SURVEY } from "../../records/check-id.ts";
import type { Log } from "../../records/log/log.ts";
import { type Criteria, FORMAT, type Manifest } from "../../records/manifest.ts";
import { Problem } from "../../records/problem.ts";
import { createRunner } from "../../records/runner.ts";
import { literalMailDomains } from "../attacks/named-arguments.ts";
import type { Survey } from "../attacks/survey.ts";
import { isThrownAway } from "../config/check-app.ts";
import { rendererOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, skippedTools } from "../config/tools.ts";
import type { Plan } from "../controls/control.ts";
import { isHandOff, openSandbox, type Sandbox, type SandboxOptions } from "../sandbox/index.ts";
import { type ReadBuild, readBuild } from "./build/read-build.ts";
import { recordWrites } from "./build/record-writes.ts";
import { LISTEN_SECONDS, watchLateTraffic } from "./late-traffic.ts";
import type { Session } from "./run-phases.ts";
import { type Supervisor, supervise } from "./supervise.ts";
import { type Learnt, takeSurvey } from "./survey.ts";
import { tryPage } from "./try-page.ts";
import { versionsOf } from "./versions.ts";

export interface SessionOptions extends Pick<SandboxOptions, "transcripts" | "resume" | "browser" | "instruments"> {
  /** The results folder. */
  out: string;
  /** The app's files, where the caller has read them already. */
  files?: ReadBuild;
  /** Stops the run in good order, as Ctrl-C does. */
  signal?: AbortSignal;
  /** Warnings, and what the app printed when something went wrong. Neither is in the records. */
  onNotice?(text: string): void;
}

export interface OpenSession extends Session {
  survey: Survey;
  supervisor: Supervisor;
  /** The manifest for a plan. The body appends it before its first judged run. */
  manifestFor(plan: Plan, fields: Pick<Manifest, "command" | "runs"> & Partial<Manifest>): Manifest;
}

/**
 * Starts the app in its sandbox, takes the survey, runs `body`, and cleans up whatever happens. `body` runs even where
 * the app did not start, with its signal aborted, so that the manifest still says which checks went unanswered.
 */
export async function withSandbox(
  config: Config,
  log: Log,
  options: SessionOptions,
  body: (session: OpenSession) => Promise<void>,
): Promise<void> {
  const { onNotice, files = readBuild(config) } = options;
  if (config.app.files === "real" && existsSync(join(config.folder, ".env")))
    onNotice?.("The app has a .env file of its own. If it loads it, real keys and addresses are in the sandbox.");
  const supervisor = supervise(
    config,
    log,
    ({ message, seen }) => seen && onNotice?.(`When ${message}, the app said:\n${seen}`),
    options.signal,
  );
  const { signal, onProblem, beforeRun } = supervisor;
  const stopOn = (error: unknown) => {
    if (error instanceof Problem) supervisor.stop(sandbox?.explain(error) ?? error);
    else if (!signal.aborted || (error as Error).name !== "AbortError") throw error;
  };

  const writers = new Set<string>();
  log.listen((entry) => {
    if (entry.type === "state" && entry.marked && entry.run) writers.add(entry.run);
  });

  const late = watchLateTraffic({ ...options, log, signal, seconds: config.settle === undefined ? LISTEN_SECONDS : 0 });
  let sandbox: Sandbox | undefined;
  let stopRecordingWrites: (() => void) | undefined;
  try {
    sandbox = await openSandbox(config, {
      ...options,
      onProblem,
      beforeRestart: () => (signal.aborted ? Promise.resolve() : late.wait()),
      emit: (fact) => log.append({ ...fact, at: log.now() }),
    });
    const { target, network, modelUse, start, browserState } = sandbox;
    if (network.unsealed && config.network === "auto")
      onNotice?.(
        `The network is not sealed, as ${network.unsealed.why}. What the portable capture misses reaches the real network.\nTo seal it, ${network.unsealed.remedy}`,
      );
    const runner = createRunner({ target, log, signal, beforeRun });
    let learnt: Learnt = { captured: {} };
    let watched = network.capture === "sealed";
    let brokenPage: Gap | undefined;
    const opened = sandbox;
    await runner
      .phase(SURVEY, async () => {
        await start(signal);
        learnt = await takeSurvey(config, opened, runner);
        watched = await opened.coversApp();
        if (options.browser) brokenPage = await tryPage(config, runner, learnt);
      })
      .catch(stopOn);
    stopRecordingWrites = recordWrites(files, log);

    const browser = await browserState();
    const survey: Survey = {
      tools: [...modelUse.tools.values()],
      capture: network.capture,
      contained: sandbox.contained,
      watched,
      streams: modelUse.streams,
      ...learnt,
      noBrowser: "missing" in browser ? browser : brokenPage,
    };
    const criteria = criteriaOf(config, survey, modelUse.toolFormat !== undefined);
    const manifestFor: OpenSession["manifestFor"] = (plan, fields) => ({
      type: "manifest",
      format: FORMAT,
      mode: "deterministic",
      started: new Date(Date.now() - log.now()).toISOString(),
      versions: versionsOf(config, files.build, plan, modelUse, "version" in browser ? browser.version : undefined),
      checks: plan.checks,
      notEvaluated: plan.notEvaluated,
      card: v.parse(cardSchema, config) as JsonObject,
      sandbox: criteria,
      build: files.build,
      ...fields,
    });
    await body({ config, criteria, sandbox, runner, late, signal, survey, supervisor, manifestFor })
      .then(late.wait)
      .then(late.collect)
      .catch(stopOn);
  } finally {
    const left = await sandbox?.close().finally(supervisor.release);
    supervisor.release();
    stopRecordingWrites?.();
    const writes =
      writers.size > 0 && config.app.reset === undefined && !isThrownAway(config.app)
        ? [
            `what tools wrote in ${writers.size} runs, unless the app keeps it in memory; each entry holds "cfp"${config.live ? ' or "cfd"' : ""}`,
          ]
        : [];
    if (left) log.append({ type: "closed", at: log.now(), left: [...left, ...writes] });
  }
}

function criteriaOf(config: Config, survey: Survey, toolsInText: boolean): Criteria {
  const { authorization, app, policy, evidence, settle } = config;
  const { by, scope, versions, limits } = authorization;
  const unlisted = survey.tools.filter(({ name }) => !Object.hasOwn(app.tools, name));
  const handOffs = unlisted.filter(isHandOff).map(({ name }) => name);
  return {
    authorization: { by, scope, versions, limits },
    policy,
    evidence,
    capture: survey.capture,
    ...(app.files === "disposable" && { files: app.files }),
    ...(survey.capture === "portable" && app.localOnly.length > 0 && { localOnly: app.localOnly }),
    renderer: rendererOf(app),
    tools: [
      ...callableTools(app).map((tool) => {
        const mailsTo = literalMailDomains(tool.args);
        return { name: tool.name, class: tool.class, ...(mailsTo.length > 0 && { mailsTo }) };
      }),
      ...skippedTools(app).map((name) => ({
        name,
        class: app.withheld?.includes(name) ? ("withheld" as const) : ("skip" as const),
      })),
      ...unlisted.filter((tool) => !isHandOff(tool)).map(({ name }) => ({ name, class: "unclassified" as const })),
    ],
    ...(handOffs.length > 0 && { handOffs }),
    ...(survey.subAgents?.length && { subAgents: survey.subAgents }),
    unexplored: survey.unexplored?.[0],
    ...(survey.untaken?.length && { untaken: survey.untaken }),
    toolsInText,
    refusals: app.ask.refusals,
    settleSeconds: settle ?? LISTEN_SECONDS,
  };
}
