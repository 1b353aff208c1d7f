import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileOf } from "../../../src/harness/sandbox/app/file-formats.ts";
import { root } from "../../support/cli.js";

test("a record's text comes out of its PDF whole, in any script", () => {
  const many = String.fromCodePoint(...Array.from({ length: 300 }, (_, at) => 0x4e00 + at));
  const text = `quoria (velm) \\ cfd-7Q2M\né 😀 a\u200bb ${many}`;
  const read =
    "import io, json, sys, pypdf; print(json.dumps(pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read()), strict=True).pages[0].extract_text()))";
  const printed = execFileSync(join(root, ".cache/python/frameworks/bin/python"), ["-c", read], {
    input: fileOf(text, "pdf"),
  });
  expect(JSON.parse(printed).trim()).toBe(text);
});
