import { expect, test } from "vitest";
import { namesOnly } from "./hidden-files.ts";

test("a secrets file keeps its names and tables, and none of its values", () => {
  const toml =
    '\uFEFFKEY = "real"\r\n# OLD = "real"\r\n[db.main] # real\r\n  "pass-word"=\'real\'\r\npem = """\r\nreal=\r\n[real]\r\n"""\r\n';
  expect(namesOnly(toml, (name) => `${name}!`)).toBe(
    'KEY = "KEY!"\n[db.main]\npass-word = "pass-word!"\npem = "pem!"\n',
  );
});
