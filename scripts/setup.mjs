// Makes a fresh clone ready to use: packages, Chromium and the build. With --tests, also what only the tests need.
// Each step does nothing when its work is already done.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(join(dirname(fileURLToPath(import.meta.url)), ".."));

function run(command, ...args) {
  const { status } = spawnSync(command, args, { stdio: "inherit", shell: process.platform === "win32" });
  if (status !== 0) {
    console.error(`Set-up failed at: ${[command, ...args].join(" ")}`);
    process.exit(1);
  }
}

function whenChanged(inputs, stamp, step) {
  const digest = inputs.reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256")).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  step();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, name)));
const succeeds = (command, ...args) => spawnSync(command, args, { stdio: "ignore" }).status === 0;

function installSystemPackages(names) {
  if (names.length === 0) return;
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", "-n"];
  if (!onPath("apt-get") || (asRoot.length > 0 && !succeeds("sudo", "-n", "true"))) {
    console.error(`Not found, and cannot be installed from here: ${names.join(", ")}. Use your package manager.`);
    return;
  }
  run(...asRoot, "apt-get", "update", "-qq");
  run(
    ...asRoot,
    "env",
    "DEBIAN_FRONTEND=noninteractive",
    "apt-get",
    "install",
    "-qq",
    "--no-install-recommends",
    ...names,
  );
}

const forTests = process.argv.includes("--tests");
const hasChromium =
  process.env.COFFERDAM_CHROMIUM ||
  ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"].some(onPath) ||
  existsSync("/Applications/Google Chrome.app");
const neededByTests = {
  "python3-venv": () => succeeds("python3", "-c", "import ensurepip"),
  postgresql: () => onPath("initdb") || existsSync("/usr/lib/postgresql"),
  "redis-server": () => onPath("redis-server"),
  "golang-go": () => onPath("go"),
  "default-jdk-headless": () => onPath("javac"),
  iproute2: () => onPath("ip") || existsSync("/usr/sbin/ip"),
  curl: () => onPath("curl"),
};
installSystemPackages([
  ...(hasChromium ? [] : ["chromium"]),
  ...Object.keys(forTests ? neededByTests : {}).filter((name) => !neededByTests[name]()),
]);

whenChanged(["package-lock.json"], "node_modules/.installed", () => run("npm", "ci", "--ignore-scripts"));

// uv installs in seconds what takes pip minutes.
const UV = ".cache/python/uv/bin/uv";

function installUv() {
  if (existsSync(UV)) return;
  run("python3", "-m", "venv", ".cache/python/uv");
  run(".cache/python/uv/bin/python", "-m", "pip", "install", "--quiet", "uv");
}

function installPython(folder, lists) {
  whenChanged(lists, join(folder, ".installed"), () => {
    run("python3", "-m", "venv", "--without-pip", folder);
    // A contained app cannot keep the bytecode that it compiles, and would compile it at every start.
    const flags = ["--quiet", "--compile-bytecode", "--python", join(folder, "bin/python")];
    run(UV, "pip", "install", ...flags, ...lists.flatMap((list) => ["-r", list]));
  });
}

if (forTests) {
  installUv();
  installPython(
    ".cache/python",
    readdirSync("test/requirements").map((name) => join("test/requirements", name)),
  );
  // Its server pins older releases of libraries that other tests use.
  installPython(".cache/python/langgraph", ["test/apps/langgraph/requirements.txt"]);
  installPython(".cache/python/frameworks", ["test/apps/frameworks/requirements.txt"]);
}

run("npm", "run", "--silent", "build");
