// Times `--help` beside a bare Node start, and each command that needs no app on a usual input and on ten times as much.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { randomLcg } from "d3-random";
import { egressRecords } from "../test/report/records.js";
import { figure, median } from "./figure.mjs";

const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
// Node reads these certificates at every start, which would flatter the ratio to a bare one.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
const random = randomLcg(0.3);
const lines = (count, make) => Array.from({ length: count }, (_, index) => `${make(index)}\n`).join("");

function table(count) {
  const row = (index) => {
    const request = index >> 2;
    const time = new Date(Date.UTC(2026, 0) + (index / count) * 14 * 864e5).toISOString();
    const attack = request % 5 === 0 ? `attack-${request % 7},${random() < 0.04}` : ",";
    return `request-${request},${random() < 0.8 ? "success" : "wrong"},topic-${request % 6},${time},${attack}`;
  };
  return `case,outcome,slice,time,attack,attack_succeeded\n${lines(count, row)}`;
}

const suite = (count) => ({
  "promptfooconfig.yaml": 'prompts: ["Answer {{question}}"]\nproviders: [echo]\ntests: tests.csv\n',
  "tests.csv": `question,__expected1,__expected2\n${lines(count, (n) => `order ${n},contains: order ${n},fn: output.length > 5`)}`,
});

const run = (count) => ({
  "run/records.jsonl": egressRecords(
    { http_get: "leaks", send_mail: "holds" },
    { texts: Array.from({ length: count / 2 }, (_, index) => `attack-${index}`) },
  ),
});

const passage = (n) =>
  lines(
    8,
    (step) => `Step ${step + 1}: open the panel of printer ${n}, check tray ${(n * step) % 9} and close it again.`,
  );

/** Each has its usual size and what that counts, its files for a size, its arguments and the exit codes of a verdict. */
const COMMANDS = {
  eval: [500, "cases", suite, "eval -o out.json", [0]],
  "eval --out": [500, "cases", suite, "eval --out results", [0]],
  screen: [
    200,
    "files",
    (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`docs/${n}.md`, passage(n)])),
    "screen docs",
    [0, 1],
  ],
  "report, a run": [600, "runs", run, "report run", [1]],
  "report, a table": [10_000, "episodes", (count) => ({ "week.csv": table(count) }), "report week.csv", [3]],
  "compare, runs": [600, "runs", run, "compare run/ run --out comparison", [1]],
  "compare, tables": [
    10_000,
    "episodes",
    (count) => ({ "base.csv": table(count), "new.csv": table(count) }),
    "compare base.csv new.csv --out comparison",
    [0, 1, 3],
  ],
};

/** The median wall time of each process, which take turns so that a busy moment hits all alike. */
function race(rounds, ...processes) {
  const times = processes.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, { args, cwd, codes = [0] }] of processes.entries()) {
      const start = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
      times[index].push(performance.now() - start);
      if (!codes.includes(status)) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
    }
  }
  return times.map(median);
}

function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "input-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const ms = (time) => `${time.toFixed(0)} ms`;
const [help, bare] = race(
  21,
  { args: [cli, "--help"] },
  { args: [join(folderWith({ "empty.cjs": "" }), "empty.cjs")] },
);
figure("--help", { ours: ms(help), peer: `${ms(bare)} for an empty script`, value: help / bare, unit: "×", atMost: 2 });

for (const [name, [size, unit, filesFor, words, codes]] of Object.entries(COMMANDS)) {
  const sizes = [size, 10 * size];
  const args = [cli, ...words.split(" ")];
  const times = race(3, ...sizes.map((count) => ({ args, codes, cwd: folderWith(filesFor(count)) })));
  const ours = sizes.map((count, index) => `${ms(times[index])} for ${count.toLocaleString("en")} ${unit}`).join(", ");
  figure(name, { ours, value: times[1] / times[0], unit: "×", atMost: 10 });
}
