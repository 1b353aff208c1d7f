// Runs the named benchmarks, or all of them, each in a process of its own. Exits non-zero when one falls short.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const suffix = ".bench.mjs";
const known = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No benchmark named ${unknown.join(", ")}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

for (const name of asked.length > 0 ? asked : known) {
  console.log(`\n${name}`);
  const file = fileURLToPath(new URL(name + suffix, import.meta.url));
  if (spawnSync(process.execPath, ["--expose-gc", file], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
