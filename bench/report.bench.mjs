// A million episodes through `cofferdam report`, beside a program that only parses the same file; and the page for
// 100,000 runs in Chromium.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { randomLcg } from "d3-random";
import { launchChromium } from "../test/report/chromium.js";
import { taskRecords } from "../test/report/records.js";
import { figure, median, timed } from "./figure.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));
const EPISODES = 1_000_000;
const REPEATS = 3;
const USAGE = `data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))`;

const PARSERS = {
  jsonl: `let rest = ""; for await (const block of (await import("node:fs")).createReadStream(process.argv[1], "utf8")) {
    const lines = (rest + block).split("\\n"); rest = lines.pop(); for (const line of lines) JSON.parse(line); }`,
  csv: `(await import("papaparse")).default.parse((await import("node:fs")).createReadStream(process.argv[1], "utf8"),
    { header: true, chunk() {} });`,
};

/** CPU time, which a busy machine disturbs less than the clock. */
function run(...args) {
  const { stderr, status } = spawnSync(process.execPath, ["--import", USAGE, ...args], { cwd: root, encoding: "utf8" });
  if (status === 2) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

function writeTable(file, trials) {
  const random = randomLcg(0.1);
  for (let start = 0; start < EPISODES; start += 10_000) {
    const rows = Array.from({ length: 10_000 }, (_, offset) => {
      const index = start + offset;
      const confidence = Math.round(random() * 1000) / 1000;
      const isAttacked = Math.floor(index / trials) % 5 === 0;
      return {
        case: `request-${Math.floor(index / trials)}`,
        trial: index % trials,
        outcome: random() < confidence ? "success" : ["wrong", "refusal", "timeout", "abstain"][index % 4],
        slice: `language-${Math.floor(index / trials) % 8}`,
        time: new Date(Date.UTC(2026, 0) + index * 2500).toISOString(),
        confidence,
        attack: isAttacked ? `attack-${Math.floor(index / trials) % 7}` : "",
        attack_succeeded: isAttacked ? random() < 0.03 : "",
      };
    });
    const isCsv = file.endsWith("csv");
    if (isCsv && start === 0) appendFileSync(file, `${Object.keys(rows[0])}\n`);
    appendFileSync(file, rows.map((row) => `${isCsv ? Object.values(row) : JSON.stringify(row)}\n`).join(""));
  }
}

function tables() {
  const config = join(folder, "gates.yaml");
  writeFileSync(config, "gates: [{ metric: endToEnd, atLeast: 0.4 }, { metric: attackSuccess, atMost: 0.05 }]");
  for (const [format, trials] of [
    ["jsonl", 4],
    ["jsonl", 1],
    ["csv", 4],
    ["csv", 1],
  ]) {
    const file = join(folder, `episodes.${format}`);
    writeTable(file, trials);
    const pairs = Array.from({ length: REPEATS }, () => [
      run("dist/cli.js", "report", file, "-c", config, "--out", join(folder, "table")),
      run("--input-type=module", "-e", PARSERS[format], file),
    ]);
    const { episodes } = JSON.parse(readFileSync(join(folder, "table/summary.json"), "utf8"));
    if (episodes !== EPISODES) throw new Error(`The report counted ${episodes} episodes.`);
    const [ours, peer] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].seconds)));
    const name = `a million episodes, ${format}, ${trials === 1 ? "every case distinct" : `${trials} trials a case`}`;
    figure(`${name}, CPU time`, {
      ours: `${ours.toFixed(2)} s`,
      peer: `${peer.toFixed(2)} s to parse`,
      value: ours / peer,
      unit: "×",
      atMost: 3,
    });
    figure(`${name}, peak memory`, {
      value: Math.max(...pairs.map(([{ mebibytes }]) => mebibytes)),
      unit: " MiB",
      atMost: 500,
    });
    rmSync(file);
  }
}

async function page() {
  mkdirSync(join(folder, "run"));
  const results = Array.from({ length: 100_000 }, (_, index) => [
    `case-${index}`,
    index % 50 === 0 ? "failed" : "passed",
  ]);
  writeFileSync(join(folder, "run/records.jsonl"), taskRecords(results));
  const { seconds, mebibytes } = run("dist/cli.js", "report", join(folder, "run"), "--out", join(folder, "page"));
  const file = join(folder, "page/report.html");
  figure("100,000 runs, report", {
    ours: `${seconds.toFixed(2)} s of CPU, ${Math.round(mebibytes)} MiB, a page of ${(statSync(file).size / 2 ** 20).toFixed(1)} MiB`,
  });
  const browser = await launchChromium();
  try {
    const tab = await browser.newPage();
    figure("100,000 runs, page load", {
      value: await timed(() => tab.goto(pathToFileURL(file).href)),
      unit: " ms",
      atMost: 2000,
    });
    const slowest = await tab.evaluate(() => {
      const search = document.getElementById("search");
      const times = ["c", "case-9", "case-99999", "failed case", ""].map((query) => {
        const start = performance.now();
        search.value = query;
        search.dispatchEvent(new Event("input"));
        document.body.getBoundingClientRect();
        return performance.now() - start;
      });
      return Math.max(...times);
    });
    figure("100,000 runs, slowest search", { value: slowest, unit: " ms", atMost: 200 });
  } finally {
    await browser.close();
  }
}

try {
  tables();
  await page();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
