import type { Command } from "./command.ts";

export const screenUsage: Command[] = [
  {
    usage: "screen [...paths]",
    summary: "Look for injected instructions in files and folders, or in JSON Lines on standard input",
    options: [
      ["--threshold <score>", "Quarantine from this score, above 0 and up to 1 (default: 0.5)"],
      ["--json", "Print JSON Lines for files too"],
    ],
    load: () => import("./screen.ts"),
  },
];
