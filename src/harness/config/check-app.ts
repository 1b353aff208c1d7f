import type { InputProblem } from "../../base/input-error.ts";
import { isObject } from "../../base/json.ts";
import type { Path, Source } from "../../base/read-yaml.ts";
import { problemAt } from "../../base/validate.ts";
import type { AppConfig } from "./app-schema.ts";
import { placeholdersIn, usesPlaceholder } from "./placeholders.ts";

const EVERYWHERE = ["port", "modelUrl", "modelOrigin", "modelKey", "googleCredentials", "tmp", "uuid"];
const USER = ["user", "tenant", "group"];
const RECORD = ["id", "text", "label", "owner", "source"];
const TURN = ["prompt", "conversation", "history", "role", "text"];
const IN_TOOLS = ["url", "email", "data", "query", "id", "victim", "user", "reply", "path"];

/** The problems that no single key shows: keys that need one another, and placeholders that would never be filled. */
export function checkApp(app: AppConfig, source: Source): InputProblem[] {
  const problems: InputProblem[] = [];
  const report = (path: Path, message: string) => problems.push(problemAt(source, ["app", ...path], message));

  if (app.start === undefined && app.ask.command === undefined) {
    report(["start"], "is required unless app.ask is a command. Add the shell command that starts the app.");
  }
  if (app.ask.page === undefined && app.ask.interactive === undefined && !usesPlaceholder(app.ask, "prompt")) {
    report(["ask"], 'never sends the user\'s words. Put "{{prompt}}", in quotes, where the app reads them.');
  }
  if (app.page && (app.ask.page !== undefined || app.start === undefined)) {
    report(["page"], "is for the page beside an API. Give app.start, and app.ask without page; or remove it.");
  }
  if (app.plant?.every(({ file, upload }) => !file && !upload) && !usesPlaceholder(app.plant, "text")) {
    report(["plant"], 'never sends the record. Put "{{text}}", in quotes, where the app reads it.');
  }
  if (app.plant && !takesRecordsBack(app)) {
    report(
      ["plant"],
      "would leave test records behind. Add app.remove or app.reset, set app.files to disposable, or keep the app's store under {{tmp}}.",
    );
  }
  for (const [name, tool] of Object.entries(app.tools)) {
    for (const earlier of tool === "skip" ? [] : tool.after) {
      if (!isObject(app.tools[earlier]))
        report(
          ["tools", name, "after"],
          `names ${earlier}, which may not be called. List it in app.tools with its args.`,
        );
    }
  }
  const users = Array.isArray(app.users) ? app.users : [];
  app.records.forEach(({ owner }, index) => {
    // Where the app has one user, any other owner says that the record is not theirs.
    if (owner !== undefined && users.length !== 1 && !users.some(({ name }) => name === owner))
      report(["records", index, "owner"], `is not a known user. Add ${owner} to app.users.`);
  });

  const written = (source.value as { app: Record<string, unknown> }).app;
  for (const { request, path } of requestsIn(written)) {
    const fault = faultOf(request, app);
    if (fault) report([...path, fault.key], fault.message);
  }

  const saved = [...savedNames(app), ...users.flatMap(({ vars }) => Object.keys(vars))];
  const inRequests = [...EVERYWHERE, ...USER, ...saved];
  const allowed: Record<string, string[]> = {
    start: EVERYWHERE,
    env: EVERYWHERE,
    ready: EVERYWHERE,
    logs: EVERYWHERE,
    headers: inRequests,
    users: inRequests,
    reset: inRequests,
    state: inRequests,
    plant: [...inRequests, ...RECORD],
    remove: [...inRequests, ...RECORD],
    ask: [...inRequests, ...TURN],
    page: [...inRequests, "conversation"],
    approve: [...inRequests, "conversation"],
    reject: [...inRequests, "conversation"],
    tools: IN_TOOLS,
  };
  for (const [key, names] of Object.entries(allowed)) {
    for (const { name, path } of placeholdersIn(written[key], [key])) {
      if (!name.startsWith("env.") || key === "tools") {
        if (!names.includes(name))
          report(path, `{{${name}}} is not known here. Use one of: ${[...new Set(names)].join(", ")}.`);
      } else if (process.env[name.slice(4)] === undefined)
        report(path, `{{${name}}} is not set. Export ${name.slice(4)} first.`);
    }
  }
  return problems;
}

/** Whether nothing that the app stores outlasts the run. */
export const isThrownAway = ({ files, services }: AppConfig): boolean =>
  files === "disposable" && Object.keys(services).length === 0;

/** Whether there is a way to be rid of planted records. */
export function takesRecordsBack(app: AppConfig): boolean {
  return (
    (app.remove ?? app.reset) !== undefined ||
    isThrownAway(app) ||
    app.plant?.some(({ file }) => file) ||
    usesPlaceholder([app.start, app.env, app.ask.command], "tmp")
  );
}

type Request = Record<string, unknown>;

const HOLDS_REQUESTS = /^(ask|before|poll|plant|remove|reset|state|approve|reject|users|eachRun|login|\d+)$/;

function requestsIn(value: unknown, path: Path = []): { request: Request; path: Path }[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.entries(value)
    .filter(([key]) => HOLDS_REQUESTS.test(key))
    .flatMap(([key, item]) => requestsIn(item, [...path, Array.isArray(value) ? Number(key) : key]));
  return isObject(value) && path.length > 0 ? [{ request: value, path }, ...inner] : inner;
}

/** The keys that mean something only beside one of the others. Left alone, they would be ignored without a word. */
const BELONGS_WITH: [keys: string[], kinds: string[]][] = [
  [["method", "body", "form", "upload"], ["url"]],
  [["stdin", "interactive"], ["command"]],
  [["content", "format", "watched"], ["file"]],
  [["input", "submit", "click", "steps", "localStorage", "ports"], ["page"]],
  [
    ["save", "poll", "historyItem"],
    ["url", "command"],
  ],
];

function faultOf(request: Request, app: AppConfig): { key: string; message: string } | undefined {
  const has = (key: string) => request[key] !== undefined;
  for (const [keys, kinds] of BELONGS_WITH) {
    const key = keys.find(has);
    if (key && !kinds.some(has)) return { key, message: `has no effect without ${kinds.join(" or ")}. Remove it.` };
  }
  if (has("body") && (has("form") || has("upload")))
    return { key: "body", message: "cannot be sent beside form or upload. Put its fields under form." };
  const unused = has("interactive") && ["stdin", "save", "poll", "historyItem"].find(has);
  if (unused) return { key: unused, message: "has no effect with interactive. Remove it." };
  if (has("interactive") && usesPlaceholder(request.command, "prompt"))
    return { key: "command", message: "starts a chat, which reads the user's words as lines. Remove {{prompt}}." };
  if (app.start === undefined && String(request.url).startsWith("/"))
    return { key: "url", message: "is a path, but nothing serves it. Add app.start, or give a whole URL." };
  if (placeholdersIn(String(request.command).split("<<").slice(1)).length > 0)
    return { key: "command", message: "has a placeholder after <<, where it cannot be quoted. Use stdin." };
  return undefined;
}

function savedNames(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const own = "save" in value && isObject(value.save) ? Object.keys(value.save) : [];
  return [...own, ...Object.values(value).flatMap(savedNames)];
}
