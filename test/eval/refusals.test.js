import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runEval } from "./run-eval.js";

test("all that is unsupported is named in one message, before any case runs", async () => {
  const config = `prompts: ["{{q}}"]
providers:
  - "exec: touch ran"
  - anthropic:messages:some-model
redteam: { plugins: [pii] }
defaultTests: {}
tests: tests.yaml
`;
  const tests = `- vars: { q: a }
  asserts: []
- assert: [{ type: llm-rubric, value: polite }]
- assert: [{ type: llm-rubric, value: short }]
- assert: [{ type: equals, value: x, treshold: 1 }]
`;
  const files = { "tests.yaml": tests };
  const { code, stderr, cwd, output } = await runEval(config, { files, args: ["-o", "out.pdf"] });
  expect(stderr).toMatchInlineSnapshot(`
    "promptfooconfig.yaml:6: defaultTests: unknown key. Did you mean "defaultTest"?
    promptfooconfig.yaml:5: redteam: generated red-team tests are not supported. Remove this key.
    promptfooconfig.yaml:4: providers[1]: the provider "anthropic:messages:some-model" is not supported. Use echo, a file:// path to JavaScript, TypeScript or Python, exec:, an HTTP address, or openai:chat:MODEL with an apiBaseUrl.
    tests.yaml:2: asserts: unknown key. Did you mean "assert"?
    tests.yaml:5: assert[0].treshold: unknown key. The keys here are: type, value, threshold, weight, metric, transform, config, normalizeUnicode, assert, description, name, label, comment, reason, message, provider, rubricPrompt, contextTransform.
    out.pdf: is in no format that eval writes. End its name with .json, .jsonl, .csv, .html or .junit.xml.
    tests.yaml:3: assert[0]: the assertion "llm-rubric" needs a model, and is not supported here. It works in a task, with live.judge and cofferdam run --live. (1 more like it)
    "
  `);
  expect([code, output, existsSync(join(cwd, "ran"))]).toEqual([1, undefined, false]);
});

test("a test that a filter leaves out may use what is unsupported", async () => {
  const tests = [{ metadata: { day: 13 } }, { metadata: { day: 14 }, assert: [{ type: "similar", value: "x" }] }];
  const { code, rows } = await runEval({ tests }, { args: ["--filter-metadata", "day=13"] });
  expect([code, rows.length]).toEqual([0, 1]);
});

test.for([
  [
    { tests: [{ metadata: { day: 13 } }] },
    ["--filter-metadata", "day=1"],
    "None of the 1 tests matches the filters, so nothing would be checked. The values of metadata.day are 13.",
  ],
  [{ tests: "cases/*.yaml" }, [], "promptfooconfig.yaml:1: tests: no file matches cases/*.yaml. Check the path."],
  [
    { tests: [{ vars: { Q: "x" } }] },
    [],
    'promptfooconfig.yaml:1: tests[0]: a prompt uses {{q}}, but the var is named "Q". Spell them alike.',
  ],
  [
    { tests: [{ vars: { q: "x", "Expected output": "y" } }] },
    [],
    'promptfooconfig.yaml:1: tests[0]: the test has no assertion, so nothing is compared with its var "Expected output". Add one, or in a CSV file name the column __expected.',
  ],
  [
    { tests: [{ providers: ["ecko"] }] },
    [],
    'promptfooconfig.yaml:1: tests[0].providers: "ecko" is none of the providers: echo.',
  ],
  [{}, ["--repeat", "two"], "--repeat two: expected a whole number above 0."],
  [{}, ["--filter-providers", "gpt"], "--filter-providers gpt matches none of the providers."],
  [
    { tests: [{ vars: Object.fromEntries([..."abcdefg"].map((name) => [name, [..."0123456789"]])) }] },
    [],
    "promptfooconfig.yaml:1: tests[0]: The suite expands to more than 1000000 cases. Split it, or set options.disableVarExpansion.",
  ],
])("refuses %j %j", async ([config, args, message]) => {
  const { code, stderr } = await runEval(config, { args });
  expect([code, stderr]).toEqual([1, `${message}\n`]);
});
