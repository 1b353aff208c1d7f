export { readResults } from "./analysis/fold.ts";
export type { CheckVerdict, Exposure, Finding, Results } from "./analysis/results.ts";
export { InputError } from "./base/input-error.ts";
export { loadConfig } from "./config/load-config.ts";
export type { Config } from "./config/schema.ts";
export type { RunResult } from "./evidence/run-result.ts";
export { writeResults } from "./report/write-results.ts";
export { type RunOptions, runApp } from "./runner/run-app.ts";
