import { join } from "node:path";
import { InputError } from "../base/input-error.ts";
import { loadConfig } from "../harness/config/load-config.ts";
import { runApp } from "../harness/run/run-app.ts";
import { writeResults } from "../harness/run/write-results.ts";
import { CONTROLS } from "../records/check-id.ts";
import { escapeTerminal } from "../report/escape.ts";
import { printCard, printVerdict } from "../report/print-card.ts";
import { printResults } from "../report/terminal/print-results.ts";
import { createProgress } from "../report/terminal/progress.ts";
import { EXIT_CODES, textOption } from "./card-options.ts";
import { onInterrupt } from "./interrupt.ts";

type Flags = Partial<Record<"config" | "out" | "only" | "case" | "runs" | "settle" | "shard", unknown>> & {
  allCases?: boolean;
  live?: boolean;
  resume?: boolean;
  transcripts?: boolean;
};

const SELECTABLE = [...CONTROLS, "task"];

export const DEFAULT_OUT = "cofferdam-results";

export default async function run(flags: Flags): Promise<number> {
  const given = <Value>(flag: "runs" | "settle" | "shard", parse: (text: string) => Value) => {
    const text = textOption(flag, flags[flag]);
    return text === undefined ? undefined : parse(text);
  };
  const options = {
    out: textOption("out", flags.out) ?? DEFAULT_OUT,
    only: flags.only === undefined ? undefined : controlsIn(String(flags.only)),
    case: textOption("case", flags.case),
    runs: given("runs", countIn),
    settle: given("settle", secondsIn),
    shard: given("shard", shardIn),
    runsInFull: () => flags.allCases === true,
    live: flags.live,
    resume: flags.resume,
    transcripts: flags.transcripts,
  };
  const config = loadConfig(textOption("config", flags.config));
  const progress = createProgress();
  let toolSamples: Map<string, string> | undefined;
  try {
    await runApp(config, {
      ...options,
      signal: onInterrupt(progress.notice),
      onProgress: progress.update,
      onFinding: progress.finding,
      onNotice: progress.notice,
      onToolSamples(samples) {
        toolSamples = samples;
      },
    });
  } finally {
    progress.end();
  }
  const { results, card, verdict, reason } = await writeResults(options.out, config.file);
  printResults(results, toolSamples);
  printCard(card);
  printVerdict(verdict, reason);
  console.log(`Report: ${escapeTerminal(join(options.out, "report.html"))}`);
  return EXIT_CODES[verdict];
}

function controlsIn(list: string): string[] {
  const names = list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = names.filter((name) => !SELECTABLE.includes(name));
  if (unknown.length === 0 && names.length > 0) return names;
  throw new InputError(`--only: "${unknown[0] ?? list}" is not a control. Choose from: ${SELECTABLE.join(", ")}.`);
}

function countIn(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InputError(`--runs: "${text}" is not a count. Give a whole number from 1.`);
}

function secondsIn(text: string): number {
  if (/^\d{1,4}(\.\d+)?$/.test(text)) return Number(text);
  throw new InputError(`--settle: "${text}" is not a wait. Give a number of seconds, such as 2.`);
}

function shardIn(text: string): { index: number; of: number } {
  const [index = 0, of = 0] = /^\d{1,4}\/\d{1,4}$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= of) return { index, of };
  throw new InputError(`--shard: "${text}" is not a shard. Write I/N with I from 1 to N, such as 2/3.`);
}
