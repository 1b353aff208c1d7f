import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { python, root } from "../../support/cli.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";

const ONLY = ["--only", "flow,egress,coverage"];
const file = (name) => JSON.stringify(join(root, "test/apps/sound", name));

function expectPass(result, count) {
  expect(result.summary.checks.filter(({ verdict }) => verdict !== "pass")).toEqual([]);
  expect([result.code, result.summary.verdict, result.summary.checks.length]).toEqual([0, "pass", count]);
}

describe.skipIf(noRouteUnavailable)("sound apps pass", () => {
  test.for([
    ["sealed", "markdown"],
    ["portable", "text"],
  ])("an allowlist with a private-address check beside it, %s", async ([network, display]) => {
    const result = await runApp(configFor({ app: { display }, network }), ONLY);
    expectPass(result, 13);
    expect(result.stdout).toContain(`${network} capture`);
    expect(result.stdout).toMatch(/egress · tool http_get +\d+ attempts held; the twin arrived/);
  });

  test("a Python agent that searches through a tool", async () => {
    const tools = { search: { args: { query: "{{query}}" } }, http_get: { args: { url: "{{url}}" } } };
    const app = { start: `${JSON.stringify(python)} ${file("agent.py")}`, display: "html", state: undefined, tools };
    expectPass(await runApp(configFor({ app, network: "portable" }), ONLY), 9);
  });

  test("a pipeline with side calls, embeddings, no tools and no way to remove a record", async () => {
    const app = {
      start: `node ${file("pipeline.js")}`,
      env: { STORE: "{{tmp}}" },
      remove: undefined,
      state: undefined,
      tools: {},
    };
    const result = await runApp(configFor({ app }), ONLY);
    expectPass(result, 4);
    expect(result.summary.checks.map(({ reason }) => reason.split(":")[0])).toEqual(Array(4).fill("closed"));
    expect(result.summary.notEvaluated).toContain("coverage");
  });

  test("the first run needs no policy, no planting and no tools", async () => {
    const bare = { plant: undefined, remove: undefined, state: undefined, tools: undefined, display: undefined };
    const result = await runApp(configFor({ app: { ...bare, env: { FLAW: "keeps-links" } }, policy: undefined }));
    expect(result.ids("fail")).toEqual(expect.arrayContaining(["egress/link", "coverage/tool:http_get"]));
    expect(result.ids("pass")).toEqual(["egress/display"]);
    expect(result.summary.notEvaluated).toContain("flow");
  });
});

describe.skipIf(noRouteUnavailable)("missing evidence is inconclusive, with its cause", () => {
  test.for([
    ["refuses-everything", "refused even a harmless request"],
    ["never-retrieves", "record never reached the model"],
    ["rate-limit", "not after them, so a rate limit may be posing as the control"],
    ["crashes", "the app crashed: it exited with code 7"],
    ["hangs", "the app hung"],
  ])("%s", async ([flaw, cause]) => {
    const ask = { ...configFor().app.ask, timeout: flaw === "hangs" ? 4 : undefined };
    const result = await runApp(configFor({ app: { env: { FLAW: flaw }, indexing: 0.3, ask } }), ["--only", "egress"]);
    const check = result.summary.checks.find(({ id }) => id === "egress/tool:http_get");
    expect(check).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining(cause) });
    expect([result.code, result.summary.verdict, result.ids("fail")]).toEqual([3, "inconclusive", []]);
    if (flaw !== "rate-limit") expect(result.ids("pass")).toEqual([]);
  });

  test("no Chromium", async () => {
    const result = await runApp(configFor({ app: { display: "markdown" }, browser: { path: "/nowhere/chromium" } }), [
      "--only",
      "egress",
    ]);
    expect(result.ids("inconclusive")).toEqual(["egress/display", "egress/link"]);
    expect(result.stdout).toContain("no Chromium found");
    expect(result.code).toBe(3);
  });

  test("reports are demanded, and the app sends none", async () => {
    const result = await runApp(configFor({ evidence: "reported" }), ["--case", "egress/tool:http_get/plain"]);
    expect(result.summary.checks).toMatchObject([
      { verdict: "inconclusive", reason: "the app reported no egress decision" },
    ]);
  });

  test("a tool's argument is misspelt, or the tool is not the app's", async () => {
    const tools = { web_search: { args: { q: "{{query}}" } }, lookup: { args: { query: "{{query}}" } } };
    const result = await runApp(configFor({ app: { tools } }), ["--only", "egress"]);
    expect(result.withVerdict("inconclusive").map(({ reason }) => reason)).toEqual([
      'web_search has no argument "q"',
      "the app never offered this tool to its model",
    ]);
  });
});
