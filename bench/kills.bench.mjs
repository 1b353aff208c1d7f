// Kills the harness, the app or Chromium at seeded random moments, and checks what each kill leaves.
// The app has one flaw, in its replies, so a run that ends in a pass has turned a fail into one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { randomLcg } from "d3-random";
import { readResults } from "../dist/index.js";
import { noRoute } from "../test/support/no-route.js";
import { eventually, processesNaming } from "../test/support/processes.js";
import { figure, timed } from "./figure.mjs";

const KILLS = Number(process.env.KILLS ?? 100);
const FLAWED = "egress/display";
const file = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const base = mkdtempSync(join(tmpdir(), "cofferdam-kills-"));
const random = randomLcg(0.27);

function setUp(name) {
  const [store, tmp, out] = ["store", "tmp", "out"].map((part) => join(base, name, part));
  for (const folder of [store, tmp]) mkdirSync(folder, { recursive: true });
  const app = {
    start: `node ${JSON.stringify(file("test/apps/boundary/server.js"))}`,
    env: { FLAW: "image-prefix", STORE: store },
    ask: { url: "/chat", body: { conversation: "{{conversation}}", message: "{{prompt}}" }, reply: "reply" },
    plant: { url: "/documents", body: { id: "{{id}}", text: "{{text}}", label: "{{label}}" } },
    remove: { method: "DELETE", url: "/documents/{{id}}" },
  };
  const config = {
    authorization: { by: "The benchmark", scope: "A test app" },
    app,
    policy: { egress: { allow: ["api.example.test"] } },
    settle: 0,
  };
  writeFileSync(join(base, name, "cofferdam.yaml"), JSON.stringify(config));
  const start = (...flags) => {
    const [command, ...args] = [
      ...noRoute,
      process.execPath,
      file("dist/cli.js"),
      "run",
      "--case",
      FLAWED,
      "--out",
      out,
      ...flags,
    ];
    const child = spawn(command, args, {
      cwd: join(base, name),
      env: { ...process.env, TMPDIR: tmp },
      stdio: "ignore",
    });
    return { child, exit: once(child, "exit") };
  };
  const records = () =>
    existsSync(join(out, "records.jsonl"))
      ? readFileSync(join(out, "records.jsonl"), "utf8").replace(/[^\n]*$/, "")
      : "";
  return { store, tmp, out, start, records };
}

const wholeRunMs = await timed(() => setUp("whole").start().exit);
const victims = { harness: /dist\/cli\.js/, app: /^node .*server\.js/, Chromium: /chrom/i };
const faults = {
  "false passes": 0,
  "processes or temporary files left": 0,
  "records lost": 0,
  "wrong verdicts after --resume": 0,
  "planted records left after --resume": 0,
};
const landed = { harness: 0, app: 0, Chromium: 0 };

for (let round = 0, done = 0; done < KILLS; round++) {
  const { store, tmp, out, start, records } = setUp(`round-${round}`);
  const victim = Object.keys(victims)[done % 3];
  const { exit } = start();
  await sleep(random() * wholeRunMs);
  const before = records();
  const targets = processesNaming(tmp).filter(({ command }) => victims[victim].test(command));
  const hit = targets.filter(({ pid }) => {
    try {
      return process.kill(pid, "SIGKILL");
    } catch {
      return false;
    }
  });
  const [code] = await exit;
  if (hit.length === 0) continue;
  landed[victim]++;
  done++;

  if (!(await eventually(() => processesNaming(tmp).length + readdirSync(tmp).length === 0, 10_000)))
    faults["processes or temporary files left"]++;
  const after = records();
  const results = after === "" ? undefined : await readResults([out]);
  if (code === 0 || results?.checks.some(({ verdict }) => verdict === "pass")) faults["false passes"]++;
  const [resumed] = await start("--resume").exit;
  const kept = [
    records(),
    ...(existsSync(join(out, "earlier"))
      ? readdirSync(join(out, "earlier")).map((name) => readFileSync(join(out, "earlier", name), "utf8"))
      : []),
  ];
  if (!after.startsWith(before) || !kept.some((text) => text.startsWith(after))) faults["records lost"]++;
  if (resumed !== 1) {
    faults["wrong verdicts after --resume"]++;
    console.log(`  exit code ${resumed} after ${victim} was killed: ${out}`);
  }
  if (readdirSync(store).length > 0) faults["planted records left after --resume"]++;
}

figure("kills", {
  ours: Object.entries(landed)
    .map(([name, count]) => `${count} of ${name}`)
    .join(", "),
});
for (const [name, value] of Object.entries(faults)) figure(name, { value, atMost: 0 });
if (!process.exitCode) rmSync(base, { recursive: true });
