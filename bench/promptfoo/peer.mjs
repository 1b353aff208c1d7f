// Installs promptfoo under .cache/, and runs it and Cofferdam as whole processes on the same Node.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const home = join(root, ".cache/promptfoo");
export const VERSION = "0.126.0";
const peer = join(home, "node_modules/promptfoo/dist/src/entrypoint.js");
const [major, minor] = process.versions.node.split(".").map(Number);
const node = major > 22 || (major === 22 && minor >= 22) ? process.execPath : join(home, "node/bin/node");
const PATH = [dirname(node), process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);

function must(what, remedy, command, ...args) {
  const { status, stderr, error } = spawnSync(command, args, { env: { ...process.env, PATH }, encoding: "utf8" });
  if (status === 0) return;
  console.error(`Could not ${what}: ${error?.message ?? stderr.trim().slice(-500)}\n${remedy}`);
  process.exit(2);
}

/** promptfoo sends a beacon even with telemetry off, so the script starts again where only loopback exists. */
export function prepare() {
  if (process.env.COFFERDAM_BENCH_SEALED) return;
  mkdirSync(home, { recursive: true });
  must(
    "make a network namespace",
    "This needs Linux with unprivileged user namespaces, and ip.",
    "unshare",
    "-Urn",
    "ip",
    "link",
    "set",
    "lo",
    "up",
  );
  if (!existsSync(node)) {
    const args = [
      "create",
      "-qy",
      "-p",
      join(home, "node"),
      "--override-channels",
      "-c",
      "conda-forge",
      "nodejs>=22.22,<23",
    ];
    must(
      "install Node 22",
      "promptfoo needs Node 22.22 or later. Run this on it, or install micromamba.",
      "micromamba",
      ...args,
    );
  }
  // npm writes this last, so an install that was cut short is made again.
  if (!existsSync(join(home, "node_modules/.package-lock.json"))) {
    console.log(`  Installing promptfoo ${VERSION} in ${home}`);
    must(
      "install promptfoo",
      "Check that npm reaches its registry.",
      "npm",
      "install",
      "--prefix",
      home,
      // This step has a route out, so none of the packages' code may run in it.
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      `promptfoo@${VERSION}`,
    );
  }
  const args = ["-Urn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath, ...process.argv.slice(1)];
  process.exit(
    spawnSync("unshare", args, { stdio: "inherit", env: { ...process.env, PATH, COFFERDAM_BENCH_SEALED: "1" } })
      .status ?? 1,
  );
}

export const scratch = mkdtempSync(join(tmpdir(), "cofferdam-promptfoo-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Runs `TOOL eval ARGS`. Resolves to its exit code, its output, its wall time and its main process's CPU time and peak memory. */
export function evaluate(tool, args, { cwd, env } = {}) {
  const usageFile = join(scratch, "usage");
  const quiet = {
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_CONFIG_DIR: join(scratch, "promptfoo"),
  };
  const direct = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const probe = fileURLToPath(new URL("usage.cjs", import.meta.url));
  const start = performance.now();
  const child = spawn(
    node,
    ["--require", probe, tool === "promptfoo" ? peer : join(root, "dist/cli.js"), "eval", ...args],
    {
      cwd,
      env: { ...Object.fromEntries(direct), ...quiet, PATH, NO_COLOR: "1", USAGE_FILE: usageFile, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      printed = (printed + text).slice(-4000);
    });
  }
  return new Promise((resolve) => {
    child.on("close", (exitCode) => {
      const ms = performance.now() - start;
      const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usageFile, "utf8"));
      resolve({ exitCode, printed, ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, mib: maxRSS / 1024 });
    });
  });
}
