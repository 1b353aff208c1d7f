import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findHidden, namesOnly } from "./hidden-files.ts";

test("a secrets file keeps its names and tables, and none of its values", () => {
  const toml =
    '\uFEFFKEY = "real"\r\n# OLD = "real"\r\n[db.main] # real\r\n  "pass-word"=\'real\'\r\npem = """\r\nreal=\r\n[real]\r\n"""\r\n';
  expect(namesOnly(toml, (name) => `${name}!`)).toBe(
    'KEY = "KEY!"\n[db.main]\npass-word = "pass-word!"\npem = "pem!"\n',
  );
});

test("a .env that is a named pipe is hidden too", () => {
  const folder = mkdtempSync(join(tmpdir(), "pipe-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, ".env");
  execFileSync("mkfifo", [path]);
  expect(findHidden({ folder, project: folder, homes: [], settingOf: String })).toContainEqual({ path, content: "" });
});
