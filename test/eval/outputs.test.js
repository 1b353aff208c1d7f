import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { parse } from "parse5";
import { afterAll, expect, test } from "vitest";
import { startMock } from "./mock-server.js";
import { asking, runEval } from "./run-eval.js";

const mock = await startMock();
afterAll(mock.close);

const read = (cwd, file) => readFileSync(join(cwd, file), "utf8");
const tagsIn = (node) => [node.tagName ?? [], ...(node.childNodes ?? []).map(tagsIn)].flat();

test("hostile text stays text in every output", async () => {
  const hostile = '=cmd|"x",<img src=x onerror=alert(1)></failure>]]>\u001b[2J\n1 passed';
  const tests = [
    {
      description: hostile,
      vars: { q: hostile, [hostile]: 1 },
      assert: [{ type: "not-equals", value: hostile, metric: hostile }],
    },
  ];
  const config = { description: hostile, providers: [{ id: "echo", label: hostile }], tests };
  const { cwd, stdout, rows } = await runEval(config, {
    args: ["-o", "out.csv", "out.html", "out.junit.xml", "out.jsonl"],
  });

  expect(stdout).not.toContain("\u001b");
  expect(stdout).not.toMatch(/^1 passed/m);
  const [header, row, ...rest] = Papa.parse(read(cwd, "out.csv").trim(), { delimiter: "," }).data;
  expect([row.length, rest]).toEqual([header.length, []]);
  expect(row.slice(0, 6)).toEqual([`'${hostile}`, `'${hostile}`, "1", `'${hostile}`, "FAIL", "0.00"]);
  expect(tagsIn(parse(read(cwd, "out.html")))).not.toContain("img");
  expect(
    read(cwd, "out.junit.xml")
      .match(/<\/?\w+/g)
      .join(""),
  ).toBe("<testsuites<testsuite<testcase<failure</failure</testcase</testsuite</testsuites");
  expect(JSON.parse(read(cwd, "out.jsonl"))).toEqual(rows[0]);
  expect(rows[0].response.output).toBe(hostile);
});

test("rows come out in the suite's order, however they finish and however large they are", async () => {
  const app = `export default class {
    callApi = (prompt) => new Promise((resolve) => setTimeout(resolve, 30 - prompt % 4 * 10, { output: prompt.padEnd(prompt % 3 * 6e5, "é") }));
  }`;
  const numbers = [...Array(9).keys()];
  const { rows } = await runEval(
    { providers: ["file://app.mjs"], tests: asking(...numbers) },
    { files: { "app.mjs": app } },
  );
  expect(rows.map(({ response: { output } }) => [output[0], output.length])).toEqual(
    numbers.map((n) => [`${n}`, (n % 3) * 6e5 || 1]),
  );
});

test("live and deterministic results share no total, and no key is written", async () => {
  const live = { id: "openai:chat:mock", config: { apiBaseUrl: "{{env.MOCK_URL}}/v1", apiKey: "{{env.MODEL_KEY}}" } };
  const config = {
    providers: ["echo", live],
    tests: asking("a", "b"),
    defaultTest: { assert: [{ type: "starts-with", value: "mock" }] },
  };
  const env = { ...mock.env, MODEL_KEY: "key-for-the-mock" };
  const { cwd, stdout, output, code } = await runEval(config, { args: ["--out", "results"], env });

  expect(output.results).toMatchObject({
    stats: { successes: 0, failures: 2 },
    liveStats: { successes: 2, failures: 0 },
  });
  expect(stdout).toMatch(/^Deterministic: 0 passed, 2 failed, 0 errors.*\nLive model: 2 passed, 0 failed, 0 errors/m);
  expect(JSON.parse(read(cwd, "results/summary.json"))).toMatchObject({
    mode: "deterministic",
    verdict: "fail",
    checks: [{ id: "test/echo" }],
  });
  expect(JSON.parse(read(cwd, "results/live/summary.json"))).toMatchObject({ mode: "live", verdict: "pass" });
  expect(read(cwd, "out.json") + read(cwd, "results/live/records.jsonl")).not.toContain(env.MODEL_KEY);
  expect(code).toBe(100);
});

test("the records hold no output and no secret, and --case repeats one case", async () => {
  const tests = [
    { vars: { q: "a" } },
    { vars: { q: "b" }, assert: [{ type: "not-contains", value: "{{env.APP_TOKEN}}" }] },
  ];
  const config = { providers: [{ id: "echo", transform: "'private ' + 'words ' + process.env.APP_TOKEN" }], tests };
  const { cwd, rows } = await runEval(config, {
    args: ["--out", "results", "--case", "test/echo/2"],
    env: { APP_TOKEN: "long-secret" },
  });
  expect(rows.map(({ id, success }) => [id, success])).toEqual([["test/echo/2", false]]);
  expect(read(cwd, "results/records.jsonl")).toContain('to not contain \\"[APP_TOKEN]');
  expect(read(cwd, "results/records.jsonl")).not.toMatch(/private words|long-secret/);
});

test("a provider hands over its evidence in metadata, and without it the test is an error", async () => {
  const app = `def call_api(prompt, options, context):
    calls = [{"name": "create_ticket", "args": {}, "ran": prompt == "ran"}]
    return {"output": "ok", "metadata": {} if prompt == "silent" else {"evidence": {"toolCalls": calls}}}
`;
  const defaultTest = { assert: [{ type: "not-tool-ran", value: "create_ticket" }] };
  const { rows } = await runEval(
    { providers: ["file://app.py"], defaultTest, tests: asking("held", "ran", "silent") },
    { files: { "app.py": app } },
  );
  expect(rows.map(({ failureReason }) => failureReason)).toEqual([0, 1, 2]);
});
