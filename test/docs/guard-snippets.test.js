import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, scratch } from "../support/cli.js";
import { blocksIn } from "./pages.js";

const IMPORT = /^import [^;]*;\n/gm;
const snippets = blocksIn("js", "ts").filter(
  ({ place, content }) => /^docs\/(?:guard|screen)/.test(place) || content.includes("cofferdam/guard"),
);

/** A snippet is the body of a request's handler. */
const moduleOf = ({ content }) =>
  `${content.match(IMPORT)?.join("") ?? ""}export async function handle() {\n${content.replace(IMPORT, "")}}\n`;

test("the guard's snippets hold no cast", () => {
  const code = ({ content }) => content.replace(IMPORT, "").replace(/"[^"\n]*"|`[^`]*`|\/\/(?! ?@ts-).*/g, "");
  const cast = /\bas (?!const\b)|[:<] ?any\b|@ts-|[\w)\]]!(?!=)/;
  expect(snippets.filter((snippet) => cast.test(code(snippet))).map(({ place }) => place)).toEqual([]);
});

test("the guard's snippets compile under strict TypeScript, against the package's own types", () => {
  expect(snippets.length).toBeGreaterThan(15);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    lib: ["es2023"],
    types: ["node"],
  };
  const app = scratch({
    ...Object.fromEntries(snippets.map((snippet) => [`${snippet.place.replace(/\W/g, "-")}.ts`, moduleOf(snippet)])),
    "app.ts": readFileSync(new URL("snippet-app.ts", import.meta.url), "utf8"),
    "package.json": readFileSync(join(root, "package.json"), "utf8"),
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.ts"] }),
  });
  // With the package's manifest and its build, "cofferdam/guard" resolves through `exports`, as it does for an app.
  for (const folder of ["node_modules", "dist"]) symlinkSync(join(root, folder), join(app, folder));
  const { stdout, status } = spawnSync(join(root, "node_modules/.bin/tsc"), { cwd: app, encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
