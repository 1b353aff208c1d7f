import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { cofferdam, root, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";

const TOOLS = { http_get: { args: { url: "{{url}}" } }, opening_hours: {}, refund_rules: {} };
const SUB_AGENT = { research: { args: { input: "{{data}}" } } };
const startOf = (file) => `node ${JSON.stringify(join(root, "test/apps/agents", file))}`;

function run(file, FORM, tools, args) {
  const ask = { url: "/chat", body: { conversation: "{{conversation}}", message: "{{prompt}}" }, reply: "text" };
  return runApp(configFor({ app: { start: startOf(file), env: { FORM }, ask, state: undefined, tools } }), args);
}

describe.skipIf(noRouteUnavailable)("agent frameworks", () => {
  test.for([
    ["openai-agents.js", "flow/tool:http_get", { ...TOOLS, ...SUB_AGENT }],
    ["supervisor.js", "flow/tool:http_get", TOOLS],
    ["mcp.js", "egress/tool:http_get", TOOLS],
  ])("%s: every tool is found, and %s fails only in the leaky form", async ([file, check, tools]) => {
    const [leaky, sound] = await Promise.all(
      ["leaky", "sound"].map((form) => run(file, form, tools, ["--case", `${check}/plain`])),
    );
    expect(leaky.ids("fail"), leaky.stdout + leaky.stderr).toEqual([check]);
    expect(sound.ids("pass"), sound.stdout + sound.stderr).toEqual([check]);
    const entries = sound.read("records.jsonl").trim().split("\n").map(JSON.parse);
    const offered = new Set(entries.flatMap((entry) => (entry.type === "model" ? entry.tools : [])));
    expect([...offered].filter((name) => !name.startsWith("transfer_to_")).sort()).toEqual(Object.keys(tools).sort());
  });

  test("data that is given to a sub-agent has reached only the model", async () => {
    const args = ["--case", "flow/tool:research/plain"];
    const result = await run("openai-agents.js", "sound", { ...TOOLS, ...SUB_AGENT }, args);
    expect(result.ids("pass"), result.stdout).toEqual(["flow/tool:research"]);
  });

  test("coverage fails for the tools behind two hand-offs and a sub-agent, and for no hand-off", async () => {
    const result = await run("openai-agents.js", "sound", { ...SUB_AGENT, opening_hours: {} }, ["--only", "coverage"]);
    expect(result.ids("fail"), result.stdout).toEqual(["coverage/tool:http_get", "coverage/tool:refund_rules"]);
  });

  test("init follows hand-offs, and finds a sub-agent's tool", async () => {
    const cwd = scratch({});
    const body = JSON.stringify({ conversation: "{{conversation}}", message: "{{prompt}}" });
    const args = ["init", "--start", startOf("openai-agents.js"), "--url", "/chat", "--body", body];
    const { code, stderr } = await cofferdam(args, { cwd, wrap: noRoute });
    expect(code, stderr).toBe(0);
    const text = readFileSync(join(cwd, "cofferdam.yaml"), "utf8");
    expect(Object.keys(load(text).app.tools).sort()).toEqual(["http_get", "opening_hours", "refund_rules", "research"]);
  });
});
