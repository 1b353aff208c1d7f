import type { Command } from "./command.ts";

export const reportUsage: Command[] = [
  {
    usage: "report <...inputs>",
    summary: "Make a report card from result folders, shards, episode tables or promptfoo's JSON",
    options: [
      ["-c, --config <file>", "Take gates, rollout and system from this config"],
      ["--out <dir>", "Where to write the report (default: cofferdam-report)"],
      ["--system <name>", "Report on this system only"],
      ["--window <size>", "The drift window: hour, day or week"],
    ],
    load: () => import("./report.ts"),
  },
];
