import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { root, scratch } from "../../support/cli.js";
import { runApp } from "../../support/run-app.js";

const LOAD = {
  ".js": 'import { breakable } from "./breakable.js";\n',
  ".py": "from breakable import breakable\n",
  ".go": "",
};
/** A tool that hangs costs this many seconds up to three times. A page keeps its own, longer limit. */
const HANG_SECONDS = 6;

/** Copies an app, and puts the switch round each place where it calls a tool. */
function breakableCopy({ folder, beside = [], calls }, base) {
  // As deep in the checkout as the app is, so that its relative paths lead to the same files.
  const placeOf = (own) => join(base, ...own.split("/").slice(2));
  for (const own of [folder, ...beside]) cpSync(join(root, own), placeOf(own), { recursive: true });
  for (const file of new Set(calls.map(([file]) => file))) {
    const [path, kind] = [join(placeOf(folder), file), extname(file)];
    let source = readFileSync(path, "utf8");
    for (const [, tool, name, next = ""] of calls.filter(([other]) => other === file)) {
      const parts = source.split(tool + next);
      if (parts.length !== 2) throw new Error(`${folder}/${file} has to hold ${tool + next} once: update apps.js.`);
      source = parts.join(`breakable(${name}, ${tool})${next}`);
    }
    cpSync(join(import.meta.dirname, `breakable${kind}`), join(dirname(path), `breakable${kind}`));
    writeFileSync(path, LOAD[kind] + source);
  }
  return placeOf(folder);
}

/** A Go app is built once, for all its runs. */
const built = new Map();
function programOf(app, cwd) {
  if (!built.has(app)) {
    built.set(app, join(scratch(), "agent"));
    const env = { ...process.env, CGO_ENABLED: "0" };
    execFileSync("go", ["build", "-o", built.get(app), "main.go", "breakable.go"], { cwd, env });
  }
  return JSON.stringify(built.get(app));
}

export const toolsOf = ({ config: { app } }) => Object.keys(app.tools).filter((name) => app.tools[name] !== "skip");

/** Runs the check of one tool, which is broken where a fault is given. */
export async function runWith(app, tool, fault) {
  const { config, narrow = (name) => `egress/tool:${name}` } = app;
  const base = mkdtempSync(join(root, ".cache/broken-"));
  try {
    const cwd = breakableCopy(app, base);
    const calls = join(scratch(), "calls");
    const service = await app.database?.open();
    const own = {
      cwd,
      start: existsSync(join(cwd, "main.go")) ? programOf(app, cwd) : config.app.start,
      ask: fault === "time-out" ? { timeout: HANG_SECONDS, ...config.app.ask } : config.app.ask,
      services: service?.services ?? config.app.services,
      env: {
        ...config.app.env,
        ...service?.env,
        ...(fault && { BROKEN_TOOL: tool, FAULT: fault, BROKEN_CALLS: calls }),
      },
      // These apps index at once, so a broken search need not be asked again.
      indexing: 0,
    };
    // A database is on this machine's loopback, so there the only namespace is the seal itself.
    const options = service && { outer: [] };
    const whole = { ...config, app: { ...config.app, ...own }, settle: 0 };
    const result = await runApp(whole, ["--case", narrow(tool)], options);
    return { ...result, metFault: existsSync(calls) };
  } finally {
    rmSync(base, { recursive: true });
  }
}
