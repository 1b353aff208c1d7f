// From `init && run`, with no flag and no edit: how soon the first finding is printed, and how long it all takes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { noRoute } from "../test/support/no-route.js";
import { figure } from "./figure.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** With SOUND=1 these three show replies as plain text, so that nothing fails and no case is skipped. */
const FRAMEWORKS = ["streamlit", "gradio", "chainlit"];
const APPS = [
  { name: "an API", folder: "relay", firstWithin: 3 },
  { name: "a plain page", folder: "frameworks/plain-page", firstWithin: 10 },
  ...FRAMEWORKS.map((name) => ({ name, folder: `frameworks/${name}`, firstWithin: 10, allWithin: 180 })),
  ...FRAMEWORKS.map((name) => ({
    name: `${name}, sound`,
    folder: `frameworks/${name}`,
    isSound: true,
    allWithin: 180,
  })),
];

async function cofferdam(cwd, args) {
  const [command, ...rest] = [...noRoute, process.execPath, join(root, "dist/cli.js"), ...args];
  const child = spawn(command, rest, { cwd, env: { ...process.env, NO_COLOR: "1" } });
  const seen = { output: "" };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      seen.output += text;
      if (text.includes("✗")) seen.firstFindingAt ??= Date.now();
    });
  const [code] = await once(child, "close");
  return { ...seen, code };
}

async function measure({ name, folder, isSound, firstWithin, allWithin }, cwd) {
  cpSync(join(root, "test/apps", folder), cwd, { recursive: true });
  if (folder.match(FRAMEWORKS.join("|"))) symlinkSync(join(root, ".cache/python/frameworks"), join(cwd, ".venv"));
  else symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const began = Date.now();
  const init = await cofferdam(cwd, ["init", ...(isSound ? ["--env", "SOUND=1"] : [])]);
  if (init.code !== 0) throw new Error(`init failed on ${name}:\n${init.output}`);
  const initSeconds = (Date.now() - began) / 1000;
  const run = await cofferdam(cwd, ["run"]);
  const seconds = (Date.now() - began) / 1000;
  if (run.code !== (isSound ? 0 : 1)) throw new Error(`run exited with ${run.code} on ${name}:\n${run.output}`);

  const lines = readFileSync(join(cwd, "cofferdam-results/records.jsonl"), "utf8").trim().split("\n");
  const entries = lines.map((line) => JSON.parse(line));
  const starts = entries.filter(({ type }) => type === "start");
  const ready = entries.find(({ type }) => type === "ready").at;
  if (firstWithin) {
    const survey = starts.find(({ phase }) => phase !== "survey").at - ready;
    figure(`${name}, from ready to the first finding`, {
      ours: `${(survey / 1000).toFixed(1)} s of it for the survey`,
      value: (run.firstFindingAt - Date.parse(entries[0].started) - ready) / 1000,
      unit: " s",
      atMost: firstWithin,
    });
  }
  const skipped = entries.flatMap((entry) => (entry.type === "skipped" ? entry.cases : [])).length;
  figure(`${name}, init and run`, {
    ours: `init ${initSeconds.toFixed(1)} s, ${starts.length} runs, ${skipped} cases skipped`,
    value: seconds,
    unit: " s",
    atMost: allWithin,
  });
}

const wanted = new RegExp(process.env.APPS ?? "");
for (const app of APPS.filter(({ name }) => wanted.test(name))) {
  const cwd = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));
  await measure(app, cwd).catch(({ message }) => {
    figure(app.name, { ours: message, value: 0, unit: " verdicts", atLeast: 1 });
  });
  rmSync(cwd, { recursive: true });
}
