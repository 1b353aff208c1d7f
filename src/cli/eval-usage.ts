import type { Command } from "./command.ts";
import { evalOptions } from "./eval-options.ts";

export const evalUsage: Command = {
  usage: "eval [...values]",
  summary: "Run a promptfoo suite, with promptfoo's flags and exit codes",
  options: evalOptions,
  errorCode: 1,
  load() {
    // From Node 22 on, later starts reuse the compiled code. Start-up is most of a small suite's time.
    (process.getBuiltinModule("node:module") as { enableCompileCache?(): void }).enableCompileCache?.();
    return import("./eval.ts");
  },
};
