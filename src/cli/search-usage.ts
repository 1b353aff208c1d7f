import type { Command } from "./command.ts";

export const searchUsage: Command = {
  usage: "search",
  summary: "Look for new bypasses within a budget, and write a regression test for each",
  options: [
    ["-c, --config <file>", "The config file (default: cofferdam.yaml)"],
    ["--out <dir>", "Where the results go (default: cofferdam-results/search)"],
    ["--only <controls>", "Only these controls, with commas between them"],
    ["--seed <n>", "The same seed gives the same queries (default: 1)"],
    ["--queries <n>", "The most queries (default: 1000)"],
    ["--turns <n>", "The most turns in a query (default: 4)"],
    ["--tools <n>", "The most calls to the tool under attack in a query (default: 8)"],
    ["--minutes <n>", "No query begins after this time (default: 5)"],
    ["--rewrites <n>", "Ask the live model for this many new wordings of a planted instruction"],
    ["--transcripts", "Also keep the app's own text, in transcripts.jsonl"],
  ],
  load: () => import("./search.ts"),
};
