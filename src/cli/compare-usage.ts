import type { Command } from "./command.ts";

export const compareUsage: Command[] = [
  {
    usage: "compare <base> <new>",
    summary: "Compare a new version with a base, and decide whether it may be released",
    options: [
      ["-c, --config <file>", "Take gates and rollout from this config"],
      ["--out <dir>", "Also write the comparison as JSON, HTML, Markdown and JUnit"],
      ["--margin <share>", "How much worse a rate may get, such as 0.02 or 2%"],
      ["--traffic", "Reweight by slice, even where cases could be paired"],
      ["--base-system <name>", "The system to take from the base"],
      ["--new-system <name>", "The system to take from the new input"],
      ["--window <size>", "The drift window: hour, day or week"],
    ],
    load: () => import("./compare.ts"),
  },
];
