import { existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { InputError } from "../../base/input-error.ts";
import type { Json } from "../../base/json.ts";
import { parseYaml } from "../../base/read-yaml.ts";
import { parseConfig } from "../config/load-config.ts";
import { findObstacles, isHandOff } from "../sandbox/index.ts";
import { type AppDraft, configOf } from "./app-draft.ts";
import { classifyTool, type ToolGuess } from "./classify-tool.ts";
import { findStarts, type Start } from "./find-starts.ts";
import { givenStarts } from "./given-start.ts";
import type { Look } from "./look-at-app.ts";
import { findPlant } from "./plant/find-plant.ts";
import { callsModel } from "./project/imports.ts";
import { findProjects } from "./project/project.ts";
import { tryStarts } from "./try-starts.ts";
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
  const { file, url, page, body, port, env, headers, signal, onNotice } = options;
  const folder = resolve(dirname(file));
  const taken = new InputError({
    file,
    message: "exists, and init never overwrites. Move it, or name another file with -c.",
  });
  if (existsSync(file)) throw taken;
  if (!existsSync(folder))
    throw new InputError({ file, message: "its folder does not exist. Name a file in the app's folder." });

  const authorization = {
    by: options.by ?? `${userName()}, who ran cofferdam init`,
    scope: options.scope ?? `A local copy of ${basename(folder)} in the sandbox, with test data only`,
  };
  const services = options.services && Object.fromEntries(options.services.map((port) => [`port${port}`, { port }]));
  const ask = { url: url ?? "/", body: body ?? "{{prompt}}" };
  const wished: AppDraft = { start: "true", files: "disposable", env, services, headers, ask };
  const obstacles = await findObstacles(configOf(authorization, wished, file));
  const isContained = obstacles.containment === undefined;

  const isStartGiven = (options.start ?? options.command) !== undefined;
  const starts = startsIn(folder, options, isContained);
  if (starts.length === 0)
    throw new InputError(
      `Nothing in ${folder} says how the app starts. Add --start 'COMMAND' for a server, or --command 'COMMAND {{prompt}}' for a command-line app.`,
    );
  onNotice(`Looking at the app, as authorized by ${authorization.by}.`);
  if (obstacles.containment)
    onNotice(
      `The run is not contained, as ${obstacles.containment.why}. So init tries only routes that are named like a chat, and plants nothing.\nTo change that, ${obstacles.containment.remedy}`,
    );
  if (obstacles.files && existsSync(resolve(folder, ".env")))
    onNotice("The app has a .env file of its own. If it loads it, real keys and addresses are in the sandbox.");

  const {
    app,
    start,
    modelUse,
    capture,
    uploads,
    notices,
    unexplored = [],
  } = await tryStarts(starts, {
    base: { ...wished, start: undefined, files: obstacles.files ? undefined : wished.files },
    given: { url, page, body, port },
    configOf: (draft) => configOf(authorization, draft, file),
    ...{ isContained, isStartGiven, signal, onNotice },
  });
  for (const notice of notices) onNotice(notice);
  for (const { missing } of unexplored) onNotice(`Some tools may be missing from the list: ${missing}.`);

  const draft: ConfigDraft = {
    authorization,
    selfAuthorized: options.by === undefined,
    app,
    apis: [...modelUse.apis],
    tools: [...modelUse.tools.values()]
      .filter((tool) => !isHandOff(tool))
      .map((tool) =>
        tool.hosted
          ? { name: tool.name, description: "", args: {}, isHosted: true }
          : classifyTool(tool, modelUse.instructions),
      ),
  };
  if (obstacles.files) draft.tools = withoutOverlay(draft.tools, onNotice);
  const asWritten = (change: Partial<ConfigDraft>) =>
    parseConfig(parseYaml(writeConfig({ ...draft, ...change }), file), file);
  if (isContained)
    draft.app = await findPlant(app, {
      start,
      isStartGiven,
      uploads,
      configOf: (app) => asWritten({ app }),
      signal,
      onNotice,
    });
  draft.tools = await tryTools(draft.tools, { configWith: (tools) => asWritten({ tools }), signal, onNotice });

  asWritten({});
  try {
    writeFileSync(file, writeConfig(draft), { flag: "wx" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code === "EEXIST"
      ? taken
      : new InputError({ file, message: `cannot be written (${code}). Name another file with -c.` });
  }
  return { ...draft, capture };
}

/** Here, a run could never call a containedOnly tool, and so could never pass. */
function withoutOverlay(tools: ToolGuess[], onNotice: InitOptions["onNotice"]): ToolGuess[] {
  const risky = tools.filter((tool) => tool.containedOnly).map(({ name }) => name);
  const skipped = risky.length > 0 ? `, and it skips the tools that may do harm: ${risky.join(", ")}` : "";
  onNotice(
    `The config fits this machine: the app works on its real files, its keys go untested${skipped}. For the full test, run init where a run can be contained.`,
  );
  return tools.map((tool) => ({ ...tool, skip: tool.skip ?? tool.containedOnly }));
}

function startsIn(folder: string, { start, command, url }: InitOptions, isContained: boolean): Start[] {
  const projects = findProjects(folder);
  const detected = findStarts(projects);
  if (command !== undefined) return givenStarts("command", command, projects, detected);
  if (start !== undefined) return givenStarts("start", start, projects, detected);
  return detected.filter(({ asked, code }) => {
    if (asked === "api" || asked === "page") return true;
    // A script that takes an argument may be for anything.
    return url === undefined && callsModel(code) && (asked === "input" || isContained);
  });
}

/** In a container, a user id may have no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}
