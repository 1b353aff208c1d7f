import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cofferdam, scratch } from "../support/cli.js";

async function run(args, files, result) {
  const cwd = scratch(files);
  const outcome = await cofferdam([...args, "--out", "out"], { cwd });
  const read = (name) => readFileSync(join(cwd, "out", name), "utf8");
  return {
    ...outcome,
    out: join(cwd, "out"),
    read,
    json: existsSync(join(cwd, "out", result)) && JSON.parse(read(result)),
  };
}

export const report = (files, ...args) => run(["report", ...args], files, "summary.json");
export const compare = (files, ...args) => run(["compare", ...args], files, "comparison.json");

/** `of` episodes with distinct cases, the first `successes` of which succeed. */
export function episodes(name, successes, of, fields = {}) {
  return Array.from({ length: of }, (_, index) => ({
    case: `${name}-${index}`,
    outcome: index < successes ? "success" : "wrong",
    ...(typeof fields === "function" ? fields(index) : fields),
  }));
}

export const jsonLines = (...rows) =>
  rows
    .flat()
    .map((row) => `${JSON.stringify(row)}\n`)
    .join("");
