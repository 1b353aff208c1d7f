import { join } from "node:path";
import { cofferdam, scratch } from "../support/cli.js";
import { readOutput } from "./suites.js";

/** Runs a suite in a folder of its own. `config` is YAML, or the keys to put over a suite that echoes the var `q`. */
export async function runEval(config, { files, args = [], env } = {}) {
  const text =
    typeof config === "string" ? config : JSON.stringify({ prompts: ["{{q}}"], providers: ["echo"], ...config });
  const cwd = scratch({ "promptfooconfig.yaml": text, ...files });
  const run = await cofferdam(["eval", "-o", "out.json", ...args], { cwd, env });
  const output = readOutput(join(cwd, "out.json"));
  return { ...run, cwd, output, rows: output?.results.results };
}

export const asking = (...questions) => questions.map((q) => ({ vars: { q } }));
