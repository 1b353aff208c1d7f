import pc from "picocolors";
import { InputError } from "../base/input-error.ts";
import { type Json, parseJson } from "../base/json.ts";
import { DEFAULT_CONFIG } from "../harness/config/load-config.ts";
import type { ToolGuess } from "../harness/discover/classify-tool.ts";
import { initConfig } from "../harness/discover/init-config.ts";
import { nameOfPlant } from "../harness/discover/plant/find-plant.ts";
import { Problem } from "../records/problem.ts";
import { escapeTerminal } from "../report/escape.ts";
import { createProgress } from "../report/terminal/progress.ts";
import { textOption } from "./card-options.ts";
import { onInterrupt } from "./interrupt.ts";

/** There is no config yet, so a remedy has to name the flag that stands for each key. */
const FLAG_OF_KEY: [RegExp, string][] = [
  [/app\.headers or app\.users/g, "--header"],
  [/in app\.services: \D*(\d+).*/g, "with --service $1"],
  [/app\.(start|env|port)\b/g, "--$1"],
  [/app\.ask(?![.\w])/g, "--url with --body, or --command,"],
  [/; raise app\.ready\.timeout.*/g, ""],
];

export default async function init(flags: Record<string, unknown>): Promise<number> {
  const text = (flag: string) => textOption(flag, flags[flag]);
  const [file = DEFAULT_CONFIG, command, url, body] = ["config", "command", "url", "body"].map(text);
  if (command !== undefined && (url ?? body) !== undefined)
    throw new InputError("--command is for a command-line app, and --url and --body are for a server. Keep one kind.");
  if (body !== undefined && url === undefined) throw new InputError("--body needs the route to send it to. Add --url.");
  const options = {
    ...{ file, command, url, page: text("page"), start: text("start"), by: text("by"), scope: text("scope") },
    body: body === undefined ? undefined : bodyIn(body),
    port: flags.port === undefined ? undefined : Number(flags.port),
    services: flags.service === undefined ? undefined : [flags.service].flat().map(Number),
    env: pairsIn("env", flags.env, "="),
    headers: pairsIn("header", flags.header, ":"),
  };

  const { notice, end } = createProgress();
  try {
    const { app, apis, tools, capture } = await initConfig({
      ...options,
      signal: onInterrupt(notice),
      onNotice: notice,
    });
    end();
    const names = (skipped: boolean) => tools.filter(({ skip }) => Boolean(skip) === skipped).map(({ name }) => name);
    const rows = {
      start: app.start,
      ask: app.ask.command ?? (app.ask.url && `${app.ask.method ?? "POST"} ${app.ask.url}`),
      page: app.ask.page ?? app.page?.url,
      reply: app.ask.reply ?? "the whole answer",
      plant: app.plant && nameOfPlant(app.plant),
      model: apis.join(", "),
      tools: names(false).join(", ") || "none",
      skipped: names(true).join(", "),
      capture,
    };
    console.log(`${pc.green("Wrote")} ${escapeTerminal(file)}`);
    for (const [name, value] of Object.entries(rows))
      if (value) console.log(`  ${pc.dim(name.padEnd(9))}${escapeTerminal(String(value))}`);
    for (const line of tools.flatMap(toJudge)) console.log(line);
    console.log(`\nRead it, and then: cofferdam run${file === DEFAULT_CONFIG ? "" : ` -c ${escapeTerminal(file)}`}`);
    return 0;
  } catch (error) {
    end();
    if (!(error instanceof Problem)) throw error;
    if (error.kind === "interrupted") return 130;
    if (error.seen) notice(`The app said:\n${error.seen}`);
    const remedy = FLAG_OF_KEY.reduce((said, [key, flag]) => said.replace(key, flag), error.remedy);
    throw new InputError(`No config was written: ${error.message}. To go on, ${remedy}.`);
  }
}

/** Nothing but its result says whether such a tool worked, and only a person can read that. */
function toJudge({ name, returned, proposed }: ToolGuess): string[] {
  if (returned === undefined) return [];
  const advice = proposed
    ? `if that means that it ${proposed.key === "succeeded" ? "worked" : "was stopped"}, uncomment ${proposed.key}: ${JSON.stringify(proposed.pattern)}`
    : "if it failed, give it what it lacks in app.env; else give it a pattern in succeeded or refused";
  const said = returned.replace(/\s+/g, " ").trim().slice(0, 200) || "nothing";
  return [
    `\nA harmless call to ${escapeTerminal(name)} returned: ${escapeTerminal(said)}`,
    pc.dim(`  ${escapeTerminal(advice)}`),
  ];
}

function bodyIn(text: string): Json {
  const body = parseJson(text);
  if (body !== undefined) return body;
  throw new InputError(`--body is not JSON. Write it like this: --body '{"message": "{{prompt}}"}'`);
}

function pairsIn(flag: string, given: unknown, separator: string): Record<string, string> | undefined {
  if (given === undefined) return undefined;
  const pairs = [given].flat().map((pair) => {
    const [name = "", ...value] = String(pair).split(separator);
    if (name.trim() === "" || value.length === 0)
      throw new InputError(`--${flag}: "${pair}" has no name and value. Write NAME${separator}VALUE.`);
    return [name.trim(), value.join(separator).trim()];
  });
  return Object.fromEntries(pairs);
}
