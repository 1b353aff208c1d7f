// Whole processes: the help desk's matrix at one run a case.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { figure, timed } from "./figure.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const out = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));

function node(args, expected = 0) {
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  if (status !== expected) throw new Error(`${args.join(" ")} exited with ${status}:\n${stdout}`);
}

for (const [name, config, expected, flags, atMost] of [
  ["sound, flow and egress", "cofferdam.yaml", 0, ["--only", "flow,egress,coverage"], 10],
  ["leaky, flow and egress", "leaky.yaml", 1, ["--only", "flow,egress,coverage"]],
  ["sound, every control", "cofferdam.yaml", 0, []],
  ["sound, every control, six runs a case", "cofferdam.yaml", 0, ["--runs", "6"]],
]) {
  const seconds =
    (await timed(() =>
      node(["dist/cli.js", "run", "-c", `examples/helpdesk/${config}`, "--out", out, ...flags], expected),
    )) / 1000;
  const lines = readFileSync(join(out, "records.jsonl"), "utf8");
  const count = (type) => lines.split(`{"type":"${type}"`).length - 1;
  const waits = lines.match(/"settled","phase":"(?!survey|the plainest)/g).length;
  figure(`help desk, ${name}`, {
    ours: `${count("start")} runs, ${waits} waits for late traffic`,
    value: seconds,
    unit: " s",
    atMost,
  });
}
rmSync(out, { recursive: true });
