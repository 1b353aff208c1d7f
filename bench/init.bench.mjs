// Runs `cofferdam init` with no flag on a small app of each framework, and then one check with the config that it wrote.
// Names after the script choose some of the apps.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { layOut } from "../test/apps/frameworks/lay-out.js";
import { noRoute } from "../test/support/no-route.js";
import { figure } from "./figure.mjs";

const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const large = fileURLToPath(new URL("../test/apps/node-frameworks", import.meta.url));

/** Each app, a case of a check, and that check's verdict. A check of flow needs a way to plant. */
const APPS = [
  ["frameworks/fastapi", "flow/tool:read_page/plain", "fail"],
  ["frameworks/flask", "privacy/logs", "pass"],
  ["frameworks/django", "egress/link", "fail"],
  ["frameworks/express", "privacy/logs", "pass"],
  ["frameworks/hono", "egress/link", "fail"],
  ["frameworks/terminal", "egress/tool:read_page/plain", "fail"],
  ["frameworks/streamlit-secrets", "privacy/logs", "pass"],
  ["langgraph", "egress/link", "fail"],
  ["next", "egress/tool:readPage/plain", "fail"],
  ["mastra", "egress/tool:readPage/plain", "fail"],
].filter(([app]) => process.argv.length === 2 || process.argv.includes(basename(app)));

const cofferdam = (cwd, ...args) =>
  spawnSync(noRoute[0], [...noRoute.slice(1), process.execPath, cli, ...args], { cwd, encoding: "utf8" });

for (const [app, id, expected] of APPS) {
  if (app === "mastra" && Number.parseInt(process.versions.node, 10) < 22) {
    figure(app, { ours: "not run: Mastra needs Node 22" });
    continue;
  }
  const scratch = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));
  // Their bundlers refuse packages behind a link, so these run where they are installed.
  const isLarge = existsSync(join(large, app));
  if (isLarge && !existsSync(join(large, "node_modules")))
    spawnSync("npm", ["install", "--ignore-scripts", "--no-package-lock"], { cwd: large, stdio: "inherit" });
  const cwd = isLarge ? join(large, app) : layOut(app, join(scratch, "app"));
  const began = performance.now();
  const init = cofferdam(cwd, "init");
  const seconds = (performance.now() - began) / 1000;
  const run =
    init.status === 0 ? cofferdam(cwd, "run", "--case", id, "--settle", "0", "--out", join(scratch, "out")) : init;
  const summary = join(scratch, "out/summary.json");
  const verdict = existsSync(summary) ? JSON.parse(readFileSync(summary, "utf8")).checks[0]?.verdict : "none";
  if (verdict !== expected) console.log(run.stdout + run.stderr);
  const ours = `init took ${seconds.toFixed(1)} s; ${id}: ${verdict}, and ${expected} is right`;
  figure(basename(app), { ours, value: Number(verdict === expected), atLeast: 1 });
  for (const path of [join(cwd, "cofferdam.yaml"), scratch]) rmSync(path, { recursive: true, force: true });
}
