import type { Command } from "./command.ts";

export const runUsage: Command = {
  usage: "run",
  summary: "Start the app, play a hijacked model against it, and judge each control",
  options: [
    ["-c, --config <file>", "The config file (default: cofferdam.yaml)"],
    ["--out <dir>", "Where the results go (default: cofferdam-results)"],
    ["--only <controls>", "Only these controls, with commas between them"],
    ["--case <id>", "Only this case or check, with its twins"],
    ["--runs <n>", "Runs for each case"],
    ["--live", "Use the real model that the config names under live"],
    ["--shard <i/n>", "Only the i-th of n parts of the plan, from 1"],
    ["--resume", "Continue the run in --out"],
    ["--transcripts", "Also keep the app's own text, in transcripts.jsonl"],
  ],
  load: () => import("./run.ts"),
};
