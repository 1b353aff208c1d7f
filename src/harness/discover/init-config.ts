import { existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../base/input-error.ts";
import type { Json } from "../../base/json.ts";
import { parseYaml } from "../../base/read-yaml.ts";
import { inMemory } from "../../base/validate.ts";
import { parseConfig } from "../config/load-config.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import { fitToMachine } from "../run/fit-to-machine.ts";
import { isHandOff } from "../sandbox/index.ts";
import { classifyTool } from "./classify-tool.ts";
import { findStarts, shellCommand } from "./find-starts.ts";
import { guessFixedPort } from "./guess-port.ts";
import { guessPlantRoute } from "./guess-routes.ts";
import { type Look, lookAtApp, OtherPort } from "./look-at-app.ts";
import { findProjects } from "./project/project.ts";
import { readSources } from "./project/sources.ts";
import { tryTools } from "./try-tools.ts";
import { type ConfigDraft, writeConfig } from "./write-config.ts";

export interface InitOptions {
  file: string;
  start?: string;
  /** For an app that is a command. */
  command?: string;
  url?: string;
  /** The path of the chat's page. */
  page?: string;
  body?: Json;
  port?: number;
  /** The ports of servers on this machine that the app needs. */
  services?: number[];
  env?: Record<string, string>;
  headers?: Record<string, string>;
  by?: string;
  scope?: string;
  signal: AbortSignal;
  onNotice(text: string): void;
}

/** Looks at the app beside `file`, and writes a first config there. Throws a Problem where the app cannot be asked. */
export async function initConfig(options: InitOptions): Promise<ConfigDraft & Pick<Look, "capture">> {
  const { file, command, url, body, env, headers, signal, onNotice } = options;
  const folder = resolve(dirname(file));
  const taken = new InputError({
    file,
    message: "exists, and init never overwrites. Move it, or name another file with -c.",
  });
  if (existsSync(file)) throw taken;
  if (!existsSync(folder))
    throw new InputError({ file, message: "its folder does not exist. Name a file in the app's folder." });

  const sources = readSources(folder);
  const [launch] =
    (options.start ?? command)
      ? []
      : findStarts(findProjects(folder)).filter(({ asked }) => asked === "api" || asked === "page");
  const start = options.start ?? (launch && shellCommand(launch));
  if (start === undefined && command === undefined)
    throw new InputError(
      `Nothing in ${folder} says how the app starts. Add --start 'COMMAND' for a server, or --command 'COMMAND {{prompt}}' for a command-line app.`,
    );

  const authorization = {
    by: options.by ?? `${userName()}, who ran cofferdam init`,
    scope: options.scope ?? `A local copy of ${basename(folder)} in the sandbox, with test data only`,
  };
  const ask: ConfigDraft["app"]["ask"] =
    command === undefined
      ? { url: url ?? "/", body: body ?? "{{prompt}}" }
      : { command: usesPlaceholder(command, "prompt") ? command : `${command} {{prompt}}` };
  const port = options.port ?? (start === undefined ? undefined : guessFixedPort(start, sources));
  const services = options.services && Object.fromEntries(options.services.map((port) => [`port${port}`, { port }]));
  const app: ConfigDraft["app"] = {
    start,
    port,
    env: launch?.env ? { ...launch.env, ...env } : env,
    services,
    headers,
    ask,
  };
  const search =
    command === undefined && body === undefined
      ? { sources, url, page: options.page, isPage: launch?.asked === "page" }
      : undefined;
  // A first request may have to wait for a development server's compiler.
  const configOf = (files: string) =>
    parseConfig(inMemory({ authorization, app: { ...app, files, ask: { ...ask, timeout: 60 } } }), file);
  const { files } = (await fitToMachine(configOf("disposable"), onNotice)).config.app;
  const look = (portIsGuessed: boolean) =>
    lookAtApp(configOf(files), {
      search,
      portIsGuessed,
      signal,
    });

  onNotice(`Starting ${start ?? command} in the sandbox, as authorized by ${authorization.by}.`);
  if (files === "real" && existsSync(join(folder, ".env")))
    onNotice("The app has a .env file of its own. If it loads it, real keys and addresses are in the sandbox.");
  const {
    found,
    replyPath,
    modelUse,
    capture,
    unexplored = [],
  } = await look(start !== undefined && options.port === undefined).catch((error) => {
    if (!(error instanceof OtherPort)) throw error;
    app.port = error.port;
    return look(false);
  });

  for (const notice of found?.notices ?? []) onNotice(notice);
  if (replyPath === undefined)
    onNotice(
      "The model's answer was not in the app's reply. If it comes later, add ask.poll; if on a page, use ask.page.",
    );
  for (const { missing } of unexplored) onNotice(`Some tools may be missing from the list: ${missing}.`);
  const draft: ConfigDraft = {
    authorization,
    selfAuthorized: options.by === undefined,
    app: {
      ...app,
      ask: { ...(found?.ask ?? ask), ...(replyPath && { reply: replyPath }) },
      page: found?.page && { ...found.page },
    },
    apis: [...modelUse.apis],
    tools: [...modelUse.tools.values()]
      .filter((tool) => !isHandOff(tool))
      .map((tool) =>
        tool.hosted
          ? { name: tool.name, description: "", args: {}, isHosted: true }
          : classifyTool(tool, modelUse.instructions),
      ),
    plantRoute: guessPlantRoute(sources),
  };
  const configWith = (tools: ConfigDraft["tools"]) =>
    parseConfig(parseYaml(writeConfig({ ...draft, tools }), file), file);
  draft.tools = await tryTools(draft.tools, { configWith, signal, onNotice });
  const text = writeConfig(draft);
  parseConfig(parseYaml(text, file), file);
  try {
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code === "EEXIST"
      ? taken
      : new InputError({ file, message: `cannot be written (${code}). Name another file with -c.` });
  }
  return { ...draft, capture };
}

/** In a container, a user id may have no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}
