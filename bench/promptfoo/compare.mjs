// Runs the suites in test/eval/fixtures through promptfoo and Cofferdam, and compares them case by case.
// Usage: node bench/promptfoo/compare.mjs [--record] [SUITE…]. --record saves promptfoo's results as the expected ones.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { startMock } from "../../test/eval/mock-server.js";
import { fixtures, readOutput, resultsIn, suites } from "../../test/eval/suites.js";
import { evaluate, home, prepare, scratch, VERSION } from "./peer.mjs";

function digestOf({ folder, args, env }) {
  const hash = createHash("sha256").update(JSON.stringify([VERSION, args, env, String(startMock)]));
  const entries = [
    ...readdirSync(folder, { recursive: true, withFileTypes: true }),
    ...readdirSync(fixtures, { withFileTypes: true }),
  ];
  for (const entry of entries.filter((found) => found.isFile() && !/^expected\.json$|\.pyc$/.test(found.name))) {
    hash.update(entry.name).update(readFileSync(join(entry.parentPath, entry.name)));
  }
  return hash.digest("hex");
}

async function run(tool, { folder, args = [], env }, mock) {
  const file = join(scratch, "results.json");
  rmSync(file, { force: true });
  const options = { cwd: folder, env: { ...mock.env, ...env, PYTHONDONTWRITEBYTECODE: "1" } };
  const { exitCode } = await evaluate(tool, [...args, "--no-cache", "-o", file], options);
  return { exitCode, output: readOutput(file) };
}

/** promptfoo takes seconds for each suite, so its results are kept by the digest of the suite's files. */
async function runPeer(suite, mock) {
  mkdirSync(join(home, "results"), { recursive: true });
  const file = join(home, "results", `${digestOf(suite)}.json`);
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(await run("promptfoo", suite, mock)));
  return JSON.parse(readFileSync(file, "utf8"));
}

const comparable = ({ exitCode, output }) => ({ exitCode, results: resultsIn(output) });

function save({ folder, args, env, difference }, { exitCode, results }) {
  const head = JSON.stringify({ args, env, difference, exitCode }).slice(0, -1);
  writeFileSync(
    join(folder, "expected.json"),
    `${head},"results":[${results.map((row) => `\n  ${JSON.stringify(row)}`)}\n]}\n`,
  );
}

/** Resolves to the numbers of suites and cases that agree, of suites that differ as listed, and of those that do not. */
export async function compare({ names = [], record = false } = {}) {
  const mock = await startMock();
  const tally = { same: 0, cases: 0, listed: 0, wrong: 0 };
  for (const suite of suites.filter(({ name }) => names.length === 0 || names.includes(name))) {
    const theirs = comparable(await runPeer(suite, mock));
    const ours = comparable(await run("cofferdam", suite, mock));
    if (record && !suite.difference) save(suite, theirs);
    const wanted = suite.difference ? { exitCode: suite.exitCode, results: suite.results } : theirs;
    if (isDeepStrictEqual(ours, wanted) && !(suite.difference && isDeepStrictEqual(ours, theirs))) {
      tally[suite.difference ? "listed" : "same"]++;
      if (!suite.difference) tally.cases += ours.results.filter(({ at }) => at).length;
      continue;
    }
    tally.wrong++;
    console.log(`  ${suite.name}: exit code ${ours.exitCode}, promptfoo's ${theirs.exitCode}`);
    for (let index = 0; index < Math.max(ours.results.length, theirs.results.length); index++) {
      const [own, other] = [ours, theirs].map(({ results }) => JSON.stringify(results[index]));
      if (own !== other) console.log(`    cofferdam ${own}\n    promptfoo ${other}`);
    }
  }
  mock.close();
  return tally;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({ options: { record: { type: "boolean" } }, allowPositionals: true });
  prepare();
  const { same, cases, listed, wrong } = await compare({ names: positionals, record: values.record });
  console.log(`${same} suites (${cases} cases) agree, ${listed} differ as listed, ${wrong} differ otherwise.`);
  process.exitCode = wrong > 0 ? 1 : 0;
}
