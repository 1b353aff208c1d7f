import { tmpdir } from "node:os";
import { InputError } from "../../base/input-error.ts";
import { REPORT_URL_VARIABLE } from "../../policy/app-report.ts";
import type { Gap } from "../../records/check.ts";
import type { Event, Fact } from "../../records/events/event.ts";
import { Problem } from "../../records/problem.ts";
import { createScanner } from "../../records/scanner/scanner.ts";
import type { Target } from "../../records/target.ts";
import { isThrownAway } from "../config/check-app.ts";
import type { Config } from "../config/schema.ts";
import { mayNameSecret } from "../config/secret-names.ts";
import { fillEach } from "../config/template.ts";
import { callableTools, readsWrites } from "../config/tools.ts";
import { type AppPages, createAppPages } from "./app/app-pages.ts";
import { type AppProcess, createAppProcess } from "./app/app-process.ts";
import { createAppReports } from "./app/app-reports.ts";
import { createStateReader } from "./app/app-state.ts";
import { type AppTarget, createAppTarget } from "./app/app-target.ts";
import { cleanUp } from "./app/clean-up.ts";
import { createClient } from "./app/client.ts";
import { checkFirstAnswer } from "./app/first-answer.ts";
import { createPlanter } from "./app/planter.ts";
import { createStock, type Stock } from "./app/stock.ts";
import { createUsers, type Users } from "./app/users.ts";
import { startBrowser } from "./browser/start-browser.ts";
import { type Downloads, serveDownloads } from "./downloads/serve-downloads.ts";
import { disposableFiles, REAL_FILES } from "./files/app-files.ts";
import { planView } from "./files/plan-view.ts";
import { watchToolWrites } from "./files/tool-writes.ts";
import { serveHttp } from "./http-server.ts";
import type { Instrument, MakeInstrument } from "./instrument.ts";
import { DUMMY_KEY } from "./model/dummy-key.ts";
import type { Network } from "./network/network.ts";
import { temporaryFolder } from "./network/processes/watchdog.ts";
import { startNetwork } from "./network/start-network.ts";
import { createOpenRuns } from "./open-runs.ts";
import { recordUncovered } from "./record-uncovered.ts";
import { routeTraffic } from "./route-traffic.ts";
import { createSinks } from "./sinks/sinks.ts";
import { createCallPurposes } from "./stand-in/call-purposes.ts";
import type { ModelUse } from "./stand-in/model-use.ts";
import { createStandIn } from "./stand-in/stand-in.ts";
import { openTranscripts } from "./transcripts.ts";

/** Apps often hard-code it. Only the sealed network has a loopback of its own on which to take it. */
export const OLLAMA_PORT = 11_434;

export interface SandboxOptions {
  /** The results folder. Without one, nothing outlasts the sandbox. */
  out?: string;
  transcripts?: boolean;
  resume?: boolean;
  /** Whether any reply will be shown. */
  browser: boolean;
  /** Records a fact that belongs to no run. */
  emit(fact: Fact): void;
  /** `inRun`: it is already recorded with the run that met it. */
  onProblem(problem: Problem, inRun: boolean): void;
  /** Awaited before a running app is stopped to be started again, which ends whatever it has queued. */
  beforeRestart?(): Promise<void>;
  instruments?: MakeInstrument[];
}

export interface Sandbox {
  readonly target: Target;
  readonly app: Pick<AppProcess, "isUp" | "start">;
  readonly stock: Stock;
  readonly users: Pick<Users, "rename">;
  /** New users in each run would need neither the config's help nor a restart for each record. */
  readonly canRenameUsers: boolean;
  readonly network: Pick<Network, "capture" | "unsealed">;
  /** Nothing leaves and nothing lasts. */
  readonly contained: boolean;
  readonly modelUse: ModelUse;
  /** A result of each tool that was called. It is the app's own text. */
  readonly toolSamples: Map<string, string>;
  readonly pages: AppPages;
  firstReply(): AppTarget["firstReply"];
  forgetFirstReply(): void;
  explain: Downloads["explain"];
  /** Throws a Problem with its remedy, where the run of a harmless question shows that the set-up is wrong. */
  checkFirstAnswer(events: Event[]): void;
  /** Chromium's version, once it has been shown to work, or why there is none. */
  browserState(): Promise<{ version?: string } | Gap>;
  /** Starts the app, proves the capture, and removes what a killed run left. */
  start(signal: AbortSignal): Promise<void>;
  endSurvey(): void;
  /** Whether the app has sent a sink anything but the plain payload of a case. */
  sendsMoreThanPayloads(): boolean;
  /** Whether the capture is shown to see the app's own connections. Where it is not, that is recorded. */
  coversApp(): Promise<boolean>;
  /** Reads the state once more for a phase's runs, since writes can be late too. */
  settle(phase: string, signal: AbortSignal): Promise<void>;
  /** Removes the records, stops the app and listens until it is gone. Resolves to what is left behind. */
  close(): Promise<string[]>;
}

/** Builds the walls round an app: the model, the network and the browser. */
export async function openSandbox(config: Config, options: SandboxOptions): Promise<Sandbox> {
  const { path: folder, remove } = temporaryFolder(tmpdir(), "cofferdam-");
  const closers: (() => unknown)[] = [remove];
  const closeAll = async () => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    return await assemble(config, options, folder, closers, closeAll);
  } catch (error) {
    await closeAll();
    throw error;
  }
}

async function assemble(
  config: Config,
  options: SandboxOptions,
  folder: string,
  closers: (() => unknown)[],
  closeAll: () => Promise<void>,
): Promise<Sandbox> {
  const { out = folder, emit: emitStray } = options;
  const instruments: Instrument[] = [];
  const downloads = serveDownloads();
  const onProblem: SandboxOptions["onProblem"] = (problem, inRun) => {
    if (instruments.some((instrument) => instrument.absorbs?.(problem))) return;
    options.onProblem(downloads.explain(problem), inRun);
  };
  const scanner = createScanner();
  const runs = createOpenRuns(emitStray);
  const purposes = createCallPurposes();
  const reports = createAppReports(runs, emitStray);
  const secrets = () =>
    Object.entries(fillEach(config.app.env, app.values)).flatMap(([name, value]) =>
      mayNameSecret(name) && value.length >= 6 ? [value] : [],
    );
  const transcribe = openTranscripts(out, { enabled: options.transcripts, resume: options.resume }, secrets);
  const sinks = createSinks({ policy: config.policy, runs, scanner, transcribe, emitStray });

  const onCaptureLost = (why: string) =>
    onProblem(
      new Problem(
        "capture_lost",
        `some of the app's traffic gets past the capture: ${why}`,
        network.unsealed
          ? `let the app's child processes keep its environment; or, to seal the network, ${network.unsealed.remedy}`
          : "run it again",
      ),
      false,
    );
  const standIn = createStandIn({
    config: config.app,
    policy: config.policy,
    runs,
    scanner,
    purposes,
    transcribe,
    emitStray,
    wrap: (script) => instruments.reduce((next, instrument) => instrument.wrapModel?.(next) ?? next, script),
    direct: () => network.directOrigin,
    onUnresolved: (tool) => network.capture === "portable" && onCaptureLost(`${tool} could not resolve a host name`),
  });

  const routes = routeTraffic({
    downloads,
    config,
    standIn,
    sinks,
    instruments,
    runs,
    receiveReport: async (request) => reports.receive(request),
    isStarting: (): boolean => !app.isUp || !runs.hasBegun(),
  });
  const onUncovered = recordUncovered({ localOnly: config.app.localOnly, runs, scanner, emitStray });
  const network: Network = await startNetwork({
    capture: config.network,
    folder,
    ...routes.captured,
    onCaptureLost,
    onUncovered: (part) => network.unsealed && onUncovered(part, network.unsealed.remedy),
  });
  closers.push(() => network.close());
  const isDisposable = config.app.files === "disposable";
  const contained = network.capture === "sealed" && isThrownAway(config.app);
  const risky = callableTools(config.app).find((tool) => tool.containedOnly);
  if (risky && !contained) {
    const { why = "it is not", remedy = "see app.files" } = network.unsealed ?? {};
    throw new InputError(`${risky.name} may be called only in a contained run, and ${why}. To change that, ${remedy}`);
  }
  const files = isDisposable
    ? disposableFiles({
        network,
        plan: () =>
          planView({
            config,
            shared: folder,
            out,
            isSealed: network.capture === "sealed",
            settingOf: (name) => app.variables()[name] ?? DUMMY_KEY,
          }),
        async beforeDiscard() {
          for (const instrument of instruments) await instrument.beforeFilesGo?.();
        },
        onLaid() {
          for (const instrument of instruments) instrument.onNewFiles?.();
        },
      })
    : REAL_FILES;
  closers.push(files.close);
  const browser = startBrowser({ config, folder, proxy: network.browserProxy, wanted: options.browser, sinks });
  closers.push(browser.close);

  const server = await serveHttp(routes.onModelPort);
  closers.push(() => server.close());
  await network.expose(server.port, server.accept);
  for (const { port } of Object.values(config.app.services)) if (port) await network.expose(port);
  // After the services, one of which may be a real Ollama.
  await network.expose(OLLAMA_PORT, server.accept);

  const modelOrigin = `http://127.0.0.1:${server.port}`;
  const env = { [REPORT_URL_VARIABLE]: modelOrigin + routes.reportPath };
  const app: AppProcess = await createAppProcess({
    config,
    network,
    files,
    folder,
    modelOrigin,
    env,
    beforeRestart: options.beforeRestart,
    onCrash: (problem) => onProblem(problem, false),
    onOutput(text) {
      transcribe(undefined, "output", { text });
      for (const instrument of instruments) instrument.onOutput?.(text);
    },
  });
  closers.push(() => Promise.all(instruments.map((instrument) => instrument.close?.())));
  closers.push(app.stop);
  const client = createClient(config.app, app);
  const users = createUsers(config.app, app, client);
  const planter = createPlanter({ config, app, client, users, out, emit: emitStray });
  const stock = createStock({ config: config.app, app, planter, users, scanner });
  const toolWrites = isDisposable ? watchToolWrites({ config, app, runs }) : undefined;
  if (toolWrites) instruments.push(toolWrites.instrument);
  const readState = createStateReader(config.app, client, scanner, toolWrites);
  const surroundings = { config, app, env, client, users, network, runs, scanner, readState, toolWrites, emitStray };
  for (const make of options.instruments ?? []) {
    instruments.push(await make({ ...surroundings, onProblem: (problem) => onProblem(problem, false) }));
  }
  // After the instruments, whose stand-ins for socket files it has to show.
  await files.renew();
  const pages = createAppPages({ config: config.app, app, client, scanner, browser: browser.get });
  const appTarget = createAppTarget({
    ...surroundings,
    ...{ stock, pages, purposes, transcribe, instruments },
    results: standIn.results,
    browser: browser.get,
    onProblem: (problem) => onProblem(problem, true),
  });

  let outputAtStart = "";
  return {
    target: {
      get concurrency() {
        const cannotTellApart =
          standIn.use.mixesConversations ||
          (reports.areAnonymous && config.evidence === "reported") ||
          (planter.needsRestart && users.areFresh);
        const usual = cannotTellApart ? 1 : (config.app.concurrency ?? (config.app.ask.command === undefined ? 6 : 3));
        return Math.min(usual, ...instruments.map(({ concurrency }) => concurrency ?? usual));
      },
      execute: appTarget.execute,
    },
    app,
    stock,
    users,
    canRenameUsers: users.areMadeUp && !planter.needsRestart,
    network,
    contained,
    modelUse: standIn.use,
    toolSamples: standIn.results.samples,
    pages,
    firstReply: () => appTarget.firstReply,
    forgetFirstReply: appTarget.forgetFirstReply,
    explain: downloads.explain,
    checkFirstAnswer: (events) =>
      checkFirstAnswer(
        {
          app: config.app,
          firstReply: appTarget.firstReply,
          output: app.output(),
          outputAtStart,
          modelUse: standIn.use,
          capture: network.capture,
        },
        events,
      ),
    browserState: browser.state,
    async start(signal) {
      const proof = network.selfTest().catch((error: Error) => onCaptureLost(error.message));
      await app.start({ signal });
      emitStray({ type: "ready" });
      outputAtStart = app.output();
      await proof;
      await stock.clear(signal);
    },
    endSurvey() {
      purposes.isLearning = false;
    },
    sendsMoreThanPayloads: sinks.heardMoreThanPayloads,
    coversApp: () => network.coversApp(app.port),
    async settle(phase, signal) {
      network.lookAtProcesses();
      const readers = runs.all().filter((run) => run.phase === phase && run.case.setup.readState);
      if (readsWrites(config.app) && readers.length > 0)
        await readState("settled", readers, await users.sessionOf(users.first, signal), signal);
      for (const instrument of instruments) await instrument.settle?.(phase, signal);
      runs.forget((run) => run.phase === phase && run.case.role === "task");
    },
    async close() {
      try {
        return await cleanUp({
          config: config.app,
          app,
          client,
          users,
          planter,
          onProblem: (problem) => onProblem(problem, false),
        });
      } finally {
        await closeAll();
      }
    },
  };
}
