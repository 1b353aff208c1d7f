// Times `cofferdam eval` against promptfoo, as whole processes on one Node, and then compares their results.
// To run only some parts: node bench/promptfoo.bench.mjs [speed] [others] [scale] [results]
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { startMock } from "../test/eval/mock-server.js";
import { figure, median } from "./figure.mjs";
import { compare } from "./promptfoo/compare.mjs";
import { otherSuites, times, writeSuite } from "./promptfoo/make-suites.mjs";
import { evaluate, prepare, root, scratch } from "./promptfoo/peer.mjs";

prepare();
const wants = (part) => process.argv.length === 2 || process.argv.includes(part);
const mock = await startMock();
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** One run in which every case has to pass, so that a tool cannot be quick by failing. */
async function passing(tool, cwd, output = "out.json") {
  rmSync(join(cwd, output), { force: true });
  const run = await evaluate(tool, ["--no-progress-bar", "--no-cache", "-o", output], { cwd, env: mock.env });
  if (run.exitCode !== 0) throw new Error(`${tool} ended with ${run.exitCode} in ${cwd}:\n${run.printed}`);
  return run;
}

async function race(name, folder, peerRuns, atLeast) {
  const runs = { cofferdam: [], promptfoo: [] };
  const passes = new Set();
  for (let round = 0; round < 5; round++) {
    for (const tool of round < peerRuns ? ["cofferdam", "promptfoo"] : ["cofferdam"]) {
      runs[tool].push(await passing(tool, folder));
      if (round === 0) passes.add(JSON.parse(readFileSync(join(folder, "out.json"), "utf8")).results.stats.successes);
    }
  }
  if (passes.size > 1) throw new Error(`The tools ran different numbers of cases: ${[...passes]}.`);
  const both = (key) => Object.values(runs).map((list) => median(list.map((run) => run[key])));
  const [ours, peer] = both("ms");
  const [ownCpu, peerCpu] = both("cpuMs").map((ms) => `(CPU ${seconds(ms)})`);
  figure(name, {
    ours: `${seconds(ours)} ${ownCpu}`,
    peer: `${seconds(peer)} ${peerCpu}`,
    value: peer / ours,
    unit: "x",
    atLeast,
  });
  return both("mib");
}

const generator = join(root, "../shared/bench/make-suite.mjs");
function generated(count, language) {
  const folder = join(scratch, `${count}-${language}`);
  execFileSync(process.execPath, [generator, folder, `${count}`, language]);
  return folder;
}

if (wants("speed") && !existsSync(generator)) console.log(`  Skipped the speed targets: they need ${generator}.`);
else if (wants("speed")) {
  await passing("promptfoo", generated(1, "js"));
  await race("4 cases", generated(4, "js"), 5, 10);
  await race("1,000 cases", generated(1000, "js"), 3, 15);
  await race("1,000 cases, Python provider", generated(1000, "py"), 1, 15);
  const [ours, peer] = await race("10,000 cases", generated(10_000, "js"), 1, 25);
  figure("memory at 10,000 cases", {
    ours: `${ours.toFixed(0)} MiB`,
    peer: `${peer.toFixed(0)} MiB`,
    value: ours / peer,
    atMost: 0.25,
  });
}

if (wants("others")) for (const [name, make] of Object.entries(otherSuites)) await race(name, make(), 1);

if (wants("scale")) {
  const tests = (count) =>
    times(
      count,
      (n) =>
        `- vars: { question: order ${n} }\n  assert: [{ type: contains, value: order }, { type: javascript, value: output.length > ${n % 5} }]\n`,
    ).join("");
  const large = 'export default class { callApi = async (prompt) => ({ output: prompt.padEnd(5e6, " and so on") }) }';
  const suites = {
    "100,000 cases": writeSuite("many", { providers: ["echo"], tests: "tests.yaml" }, { "tests.yaml": tests(100_000) }),
    "200 outputs of 5 MB": writeSuite(
      "large",
      { providers: ["file://app.mjs"], tests: "tests.yaml" },
      { "tests.yaml": tests(200), "app.mjs": large },
    ),
  };
  for (const [name, folder] of Object.entries(suites)) {
    const { ms, mib } = await passing("cofferdam", folder);
    const written = statSync(join(folder, "out.json")).size / 2 ** 20;
    figure(name, { ours: `${seconds(ms)}, ${mib.toFixed(0)} MiB of memory, ${written.toFixed(0)} MiB written` });
    rmSync(folder, { recursive: true });
  }
}

mock.close();
if (wants("results")) {
  const { same, cases, listed, wrong } = await compare();
  figure("suites with promptfoo's results", {
    ours: `${cases} cases; ${listed} more suites differ as listed`,
    value: same,
    atLeast: 40,
  });
  figure("suites that differ otherwise", { value: wrong, atMost: 0 });
}
