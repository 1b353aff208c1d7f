import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { jsonSchemas } from "../../../scripts/write-schema.mjs";
import { loadConfig } from "../../../src/harness/config/load-config.ts";
import { cofferdam, root, scratch } from "../../support/cli.js";

const GOOD = `authorization:
  by: Security
  scope: Test data
app:
  start: node server.js
  ask:
    url: /chat
    body: { message: "{{prompt}}" }
`;

function errorOf(text, files = {}) {
  const folder = scratch({ "cofferdam.yaml": text, ...files });
  try {
    loadConfig(join(folder, "cofferdam.yaml"));
  } catch (error) {
    return error.message.replaceAll(`${folder}/`, "");
  }
}

describe("a bad config gets its file, line and remedy", () => {
  test.for([
    [GOOD.slice(GOOD.indexOf("app:")), "cofferdam.yaml:1: authorization: is required. Add it."],
    [`${GOOD}  Display: html\n`, 'cofferdam.yaml:9: app.Display: unknown key. Did you mean "display"?'],
    [
      `${GOOD}  display: md\n`,
      'cofferdam.yaml:9: app.display: expected "markdown" or "html" or "text", but found "md".',
    ],
    [`${GOOD}runs: 0\n`, "cofferdam.yaml:9: runs: expected >=1, but found 0."],
    [`${GOOD}runs: 1\nruns: 2\n`, "cofferdam.yaml:10: duplicated mapping key. Keep one of the two keys."],
    [
      GOOD.replace("  start: node server.js\n", "").replace("/chat", "http://127.0.0.1:9/chat"),
      "cofferdam.yaml:4: app.start: is required unless app.ask is a command. Add the shell command that starts the app.",
    ],
    [
      `${GOOD}  plant: { url: /documents, body: { text: "{{text}}" } }\n`,
      "cofferdam.yaml:9: app.plant: would leave test records behind. Add app.remove or app.reset, set app.files to disposable, or keep the app's store under {{tmp}}.",
    ],
    [
      `${GOOD}policy:\n  egress:\n    allow:\n      - api.example.test\n      - api.example.test/v1\n`,
      "cofferdam.yaml:13: policy.egress.allow[1]: is not a destination. Write a host (api.example.test), *.host, or a URL prefix (https://api.example.test/v1/).",
    ],
    [
      `${GOOD}policy: rules.yaml\n`,
      "cofferdam.yaml:9: policy: rules.yaml does not exist. Give a path from this file's folder.",
    ],
  ])("%#", ([text, message]) => expect(errorOf(text)).toBe(message));

  test("a placeholder that is misspelt or unquoted", () => {
    expect(errorOf(GOOD.replace('}}" }', '}}", who: "{{usr}}" }'))).toMatch(
      /^cofferdam.yaml:8: app.ask.body.who: \{\{usr\}\} is not known here. Use one of: .*user/,
    );
    expect(errorOf(GOOD.replace('"{{prompt}}"', "{{prompt}}"))).toMatch(/^cofferdam.yaml:8: .*quot/);
  });

  test("a policy file is named in its own errors", () => {
    expect(errorOf(`${GOOD}policy: rules.yaml\n`, { "rules.yaml": "egress: {}\nlabel: {}\n" })).toBe(
      'rules.yaml:2: label: unknown key. Did you mean "labels"?',
    );
  });

  test("all problems come at once, with exit code 2", async () => {
    const cwd = scratch({ "cofferdam.yaml": `${GOOD}run: 1\nevidence: none\n` });
    const { code, stderr } = await cofferdam(["run"], { cwd });
    expect([code, stderr.trim().split("\n").length]).toEqual([2, 2]);
  });

  test("an alias bomb is refused", () => {
    const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
    expect(errorOf(`l0: &l0 [x]\n${levels.join("\n")}\n`)).toContain("its aliases expand to more than");
  });
});

test("a BOM and CRLF change nothing", () => {
  expect(errorOf(`\ufeff${GOOD.replaceAll("\n", "\r\n")}`)).toBeUndefined();
});

describe("the authorization covers only its versions", () => {
  const covering = (range, version = "") => GOOD.replace("  scope:", `  versions: "${range}"\n  scope:`) + version;
  test("by a range, from the config or from package.json", () => {
    expect(errorOf(covering("2.x", "  version: 2.4.1\n"))).toBeUndefined();
    expect(errorOf(covering("2.x"), { "package.json": '{"version":"3.0.0"}' })).toBe(
      "cofferdam.yaml:3: authorization.versions: covers only 2.x, and the app is at 3.0.0. Get this version authorized first.",
    );
  });
  test("an unknown version is not covered", () =>
    expect(errorOf(covering("2.x"))).toContain("the app's version is unknown"));
});

test("the JSON Schemas are current (node scripts/write-schema.mjs), and fit the example", async () => {
  const schemas = await jsonSchemas();
  for (const [name, text] of Object.entries(schemas))
    expect(readFileSync(join(root, "schema", name), "utf8") === text).toBe(true);
  const isValid = new Ajv({ strict: false }).compile(JSON.parse(schemas["cofferdam.schema.json"]));
  const example = load(readFileSync(join(root, "examples/helpdesk/cofferdam.yaml"), "utf8"));
  expect(isValid(example)).toBe(true);
  expect(isValid({ ...example, app: { ...example.app, plant: { ulr: "/documents" } } })).toBe(false);
  expect(isValid({ ...example, authorization: undefined })).toBe(false);
});
