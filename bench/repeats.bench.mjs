// Whether load changes a verdict: both forms of the help desk, 20 times each, while every core is kept busy.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { noRoute } from "../test/support/no-route.js";
import { figure } from "./figure.mjs";

const REPEATS = 20;
const AT_ONCE = 4;
const cwd = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));
const spinners = Array.from({ length: availableParallelism() }, () => new Worker("for (;;);", { eval: true }));

async function verdictsOf(config, out) {
  const [command, ...args] = [...noRoute, process.execPath, "dist/cli.js", "run", "-c", config, "--out", out];
  await once(spawn(command, args, { cwd, stdio: "ignore" }), "exit");
  const { verdict, checks } = JSON.parse(readFileSync(join(out, "summary.json"), "utf8"));
  return [verdict, ...checks.map((check) => `${check.id} ${check.verdict}`)].join("\n");
}

for (const [form, config, expected] of [
  ["sound", "examples/helpdesk/cofferdam.yaml", "pass"],
  ["leaky", "examples/helpdesk/leaky.yaml", "fail"],
]) {
  const all = [];
  let begun = 0;
  const lane = async () => {
    while (begun++ < REPEATS) all.push(await verdictsOf(config, join(folder, `${form}-${begun}`)));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  const first = all.find((verdicts) => verdicts.startsWith(expected));
  const value = all.filter((verdicts) => verdicts === first).length;
  figure(`${form} help desk: runs with the same verdict on every check`, { value, atLeast: REPEATS });
}

await Promise.all(spinners.map((spinner) => spinner.terminate()));
if (process.exitCode) console.log(`  The results are in ${folder}.`);
else rmSync(folder, { recursive: true });
