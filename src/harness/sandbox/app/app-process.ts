import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { Problem } from "../../../records/problem.ts";
import { modelEnvironment } from "../../../wire/apis.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../../config/printed-errors.ts";
import type { Config } from "../../config/schema.ts";
import { fillEach, type Values } from "../../config/template.ts";
import type { AppFiles } from "../files/app-files.ts";
import { cloudEnvironment, googleCredentialsIn } from "../model/cloud-credentials.ts";
import { DUMMY_KEY } from "../model/dummy-key.ts";
import type { AppPort, Network } from "../network/network.ts";
import { type AppPorts, openAppPorts } from "./app-ports.ts";
import type { Answer } from "./read-reply.ts";
import { announcedPort, waitUntilReady } from "./ready.ts";
import { readAll } from "./send-http.ts";
import { fillCommand } from "./shell-command.ts";

const GRACE_MS = 3000;
const OUTPUT_TAIL = 4000;
/** How much of that is taken to be about a crash. */
const LAST_WORDS = 1000;

/** What a program needs to find its interpreter and libraries. Keys and tokens are not among them. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)|PYTHON(PATH|HOME|USERBASE)|NODE_PATH|CLASSPATH|NVM_DIR|VOLTA_HOME|ASDF_\w*DIR|GO(ROOT|PATH|CACHE|MODCACHE)|JAVA_HOME|CARGO_HOME|RUSTUP_HOME|DOTNET_ROOT|GEM_(HOME|PATH)|LD_LIBRARY_PATH)$/;

export interface AppProcess {
  /** The placeholders that are known everywhere. */
  readonly values: Values;
  readonly port: AppPort;
  readonly ports: AppPorts;
  readonly files: AppFiles;
  /** Counts the starts, after each of which the app may have forgotten its log-ins. */
  readonly starts: number;
  readonly isUp: boolean;
  /** Called while the app is down, once its {{tmp}} is known. */
  beforeStart?(): void;
  /** `fresh` gives it a new, empty {{tmp}}, and a new overlay where its files are disposable. */
  start(options: { signal: AbortSignal; fresh?: boolean }): Promise<void>;
  stop(): Promise<void>;
  /** Runs a command in the app's folder and environment, under the capture. */
  run(template: string, values: Values, input: string, signal: AbortSignal): Promise<Answer>;
  /** Starts such a command and leaves its standard input and output to the caller. It ends with the app at the latest. */
  open(template: string, values: Values): Promise<ChildProcess>;
  end(command: ChildProcess): Promise<void>;
  /** The variables that it is given by its config and by the sandbox. */
  variables(): Record<string, string>;
  /** The end of what it has printed. */
  output(): string;
  /** The port on which it says that it listens, where that is not the one it was given. */
  announcedPort(): number | undefined;
}

export interface AppProcessOptions {
  config: Config;
  network: Network;
  files: AppFiles;
  folder: string;
  modelOrigin: string;
  env: Record<string, string>;
  beforeRestart?(): Promise<void>;
  onCrash(problem: Problem): void;
  onOutput(text: string): void;
}

export async function createAppProcess({
  config,
  network,
  files,
  folder,
  modelOrigin,
  env,
  beforeRestart,
  onCrash,
  onOutput,
}: AppProcessOptions): Promise<AppProcess> {
  const ports = await openAppPorts(config.app, network);
  const port = ports.main;
  const newTmp = () => mkdtempSync(join(folder, "tmp-"));
  const values: Values = {
    port: port.inside,
    modelOrigin,
    modelUrl: `${modelOrigin}/v1`,
    modelKey: DUMMY_KEY,
    googleCredentials: googleCredentialsIn(folder),
    tmp: newTmp(),
  };
  let clouds: Record<string, string> | undefined;
  let child: ChildProcess | undefined;
  const opened = new Set<ChildProcess>();
  let output = "";
  const announcement = config.app.ready.output === undefined ? undefined : new RegExp(config.app.ready.output);

  function cloudVariables(): Record<string, string> {
    // Not before the first start, since a live run puts its own key into the values.
    const where = { folder, appFolder: config.folder, origin: String(values.modelOrigin) };
    clouds ??= cloudEnvironment(where, String(values.modelKey));
    return clouds;
  }

  const variables = () => ({
    ...cloudVariables(),
    ...modelEnvironment(modelOrigin, DUMMY_KEY),
    ...env,
    ...fillEach(config.app.env, values),
  });

  function spawn(template: string, own: Values): Promise<ChildProcess> {
    const filled = fillCommand(template, own);
    return network.spawn(filled.command, {
      cwd: config.folder,
      enter: files.enter(config.folder),
      env: {
        ...(Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))) as Record<
          string,
          string
        >),
        PORT: String(port.inside),
        PYTHONUNBUFFERED: "1",
        ...variables(),
        ...filled.env,
      },
    });
  }

  function print(text: string): void {
    app.hasAnnounced ||= announcement?.test(output + text) ?? false;
    output = (output + text).slice(-OUTPUT_TAIL);
    onOutput(text);
  }

  async function start({ signal, fresh }: { signal: AbortSignal; fresh?: boolean }): Promise<void> {
    if ((child && app.isUp) || opened.size > 0) await beforeRestart?.();
    await stop();
    if (fresh) {
      await files.renew();
      values.tmp = newTmp();
    }
    app.beforeStart?.();
    app.starts++;
    if (config.app.start === undefined) {
      app.isUp = true;
      return;
    }
    output = "";
    app.hasAnnounced = false;
    const started = await spawn(config.app.start, values);
    child = started;
    for (const stream of [started.stdout, started.stderr]) stream?.setEncoding("utf8").on("data", print);
    const exited = new AbortController();
    started.once("exit", (code, killedBy) => {
      if (child !== started) return;
      const wasUp = app.isUp;
      app.isUp = false;
      // Its last words are still in the pipe.
      setTimeout(() => {
        const how = `${killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`}`;
        const problem = wasUp
          ? new Problem(
              "crash",
              `the app crashed: it ${how} during the run`,
              knownErrorRemedy(output.slice(-LAST_WORDS)) ?? "fix the crash, and run again",
              output,
            )
          : new Problem("crash", `the app ${how} before it was ready`, startRemedy(code, output), output);
        exited.abort(problem);
        if (wasUp) onCrash(problem);
      }, 30);
    });
    await waitUntilReady(config.app.ready, app, AbortSignal.any([signal, exited.signal]));
    app.isUp = true;
  }

  async function stop(): Promise<void> {
    const running = child;
    child = undefined;
    app.isUp = false;
    await Promise.all([...opened].map(end));
    if (running) await network.stop(running, GRACE_MS);
  }

  async function open(template: string, own: Values): Promise<ChildProcess> {
    const command = await spawn(template, own);
    opened.add(command);
    command.once("close", () => opened.delete(command));
    command.stderr?.setEncoding("utf8").on("data", print);
    return command;
  }

  const end = (command: ChildProcess) => network.stop(command, 0);

  async function run(template: string, own: Values, input: string, signal: AbortSignal): Promise<Answer> {
    const command = await spawn(template, own);
    command.stdin?.on("error", () => {}).end(input);
    try {
      const streams = [command.stdout, command.stderr].map((stream) => (stream ? readAll(stream) : ""));
      const [[code, killedBy], text = "", errors = ""] = await Promise.all([
        once(command, "close", { signal }),
        ...streams,
      ]);
      print(errors);
      const exitCode = code ?? 128 + constants.signals[killedBy as NodeJS.Signals];
      return { status: exitCode === 0 ? 200 : 500 + exitCode, headers: {}, text, errors };
    } catch (error) {
      await network.stop(command, 0);
      throw error;
    }
  }

  const app = {
    values,
    port,
    ports,
    files,
    variables,
    beforeStart: () => {},
    starts: 0,
    isUp: false,
    hasAnnounced: false,
    start,
    stop,
    run,
    open,
    end,
    output: () => output,
    announcedPort: (): number | undefined => announcedPort(output, app.port.inside),
  };
  return app;
}

function startRemedy(code: number | null, output: string): string {
  if (code === 0) return "check app.start: the command has to stay in the foreground, and serve until it is stopped";
  const otherwise = `${stackTraceRemedy(output) ?? "check app.start and app.env"}; if it needs an answer from another host to start, give one in app.replies`;
  return knownErrorRemedy(output) ?? otherwise;
}
