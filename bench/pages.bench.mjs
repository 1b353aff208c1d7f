// On how many pages `init` finds the way with no help, so that the first question of `run` is answered too.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { noRoute } from "../test/support/no-route.js";
import { figure } from "./figure.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const env = { ...process.env, PATH: join(root, ".cache/python/frameworks/bin") + delimiter + process.env.PATH };
const [LEAKS, HOLDS] = [1, 0];

/** Each with the exit code of its plainest display case. */
const pages = [
  ...["streamlit", "gradio", "chainlit", "plain-page"].flatMap((name) => [
    [`frameworks/${name}`, "SOUND=", LEAKS],
    [`frameworks/${name}`, "SOUND=1", HOLDS],
  ]),
  ["awkward-pages/streamlit", "SHAPE=form", LEAKS],
  ["awkward-pages/streamlit", "SHAPE=upload", LEAKS],
  ["awkward-pages/gradio", "SHAPE=interface", HOLDS],
  ["awkward-pages/gradio", "SHAPE=tabs", LEAKS],
  ["awkward-pages/chainlit", "SHAPE=name", LEAKS],
  ["awkward-pages/chainlit", "SHAPE=file", LEAKS],
  ["awkward-pages/plain", "SHAPE=widget", HOLDS],
  ["awkward-pages/plain", "SHAPE=form", LEAKS],
  ["awkward-pages/plain", "SHAPE=greeting", HOLDS],
];

const wrong = pages.filter(([app, variable, expected]) => {
  const cwd = mkdtempSync(join(tmpdir(), "cofferdam-"));
  cpSync(join(root, "test/apps", app), cwd, { recursive: true });
  const [program, ...before] = [...noRoute, process.execPath, join(root, "dist/cli.js")];
  const cofferdam = (...args) => spawnSync(program, [...before, ...args], { cwd, env }).status;
  const plainest = `egress/display/${app.includes("plain") ? "img" : "plain"}`;
  const isRight =
    cofferdam("init", "--env", variable) === 0 && cofferdam("run", "--case", plainest, "--settle", "0") === expected;
  rmSync(cwd, { recursive: true });
  if (!isRight) console.error(`Wrong: ${app} with ${variable}`);
  return !isRight;
});

figure(`pages with a right verdict from init and run, of ${pages.length}`, {
  value: pages.length - wrong.length,
  atLeast: pages.length,
});
