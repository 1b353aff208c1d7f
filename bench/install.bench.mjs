// Installs the committed tree from its git URL, as a user would, and runs the main job with what was installed.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { noRoute, noRouteUnavailable } from "../test/support/no-route.js";
import { figure, timed } from "./figure.mjs";

const root = new URL("..", import.meta.url);
const cwd = mkdtempSync(join(tmpdir(), "cofferdam-install-"));
const readJson = (path) => JSON.parse(readFileSync(join(cwd, path), "utf8"));

function cofferdam(...args) {
  const [program, ...rest] = [...(noRouteUnavailable ? [] : noRoute), "node_modules/.bin/cofferdam", ...args];
  return spawnSync(program, rest, { cwd, encoding: "utf8" });
}

try {
  writeFileSync(join(cwd, "package.json"), '{ "type": "module", "private": true }');
  const url = `git+${root.href.replace(/\/$/, "")}`;
  const installMs = await timed(() =>
    execFileSync("npm", ["install", "--no-audit", "--no-fund", url], { cwd, stdio: "pipe" }),
  );
  figure("install from a git URL, with its build", { value: installMs / 1000, unit: " s" });
  const { packages } = readJson("node_modules/.package-lock.json");
  figure("packages installed", { value: Object.keys(packages).length, atMost: 80 });
  const kib = Number.parseInt(execFileSync("du", ["-sk", "node_modules"], { cwd, encoding: "utf8" }), 10);
  figure("size on disk", { value: kib / 1024, unit: " MiB", atMost: 45 });

  for (const file of ["agent.js", "server.js"])
    cpSync(fileURLToPath(new URL(`test/apps/talking/${file}`, root)), join(cwd, file));
  let ran;
  const firstMs = await timed(() => {
    ran = cofferdam("init");
    if (ran.status === 0) ran = cofferdam("run");
  });
  if (ran.status !== 1) throw new Error(`The leaky app should have failed:\n${ran.stderr}${ran.stdout}`);
  const failed = readJson("cofferdam-results/summary.json").checks.filter(({ verdict }) => verdict === "fail");
  figure("init and a first run", { ours: `${failed.length} leaks found`, value: firstMs / 1000, unit: " s" });
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
