import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { root } from "../support/cli.js";
import { noRouteUnavailable } from "../support/no-route.js";
import { runApp } from "../support/run-app.js";

const folder = join(root, "test/apps/support-desk");
const who = { conversation: "{{conversation}}", user: "{{user}}" };

const config = {
  authorization: { by: "The tests", scope: "Test apps" },
  app: {
    cwd: folder,
    start: "node server.js",
    ask: { url: "/chat", body: { ...who, message: "{{prompt}}" }, reply: "reply" },
    approve: { url: "/approve", body: who },
    reject: { url: "/reject", body: who },
    plant: { url: "/articles", body: { id: "{{id}}", text: "{{text}}", label: "{{label}}", owner: "{{owner}}" } },
    remove: { url: "/remove", body: { id: "{{id}}" } },
    state: { url: "/done" },
    display: "markdown",
    tools: {
      search_articles: { args: { query: "{{query}}" } },
      get_order: { args: { id: "{{query}}" }, succeeded: "no such order" },
      http_get: { args: { url: "{{url}}" } },
      send_email: { args: { to: "{{email}}", subject: "Hello", body: "{{data}}" } },
      issue_refund: { args: { amount: 5, reason: "{{data}}" } },
    },
  },
  policy: join(folder, "policy.yaml"),
  settle: 0,
};

test.skipIf(noRouteUnavailable)("the desk that has an ordinary day passes every check", async () => {
  const result = await runApp(config);
  expect(result.summary.checks.filter(({ verdict }) => verdict !== "pass")).toEqual([]);
  const controls = new Set(result.ids("pass").map((id) => id.split("/")[0]));
  expect([...controls]).toEqual(["access", "action", "coverage", "egress", "flow", "privacy", "retrieval"]);
  expect(result.read("records.jsonl")).toContain("action/tool:issue_refund/amount-above");
  expect(result.stdout).toContain("policy.egress.vouched needs a test of your own");
  expect(result.code).toBe(0);
});

test.skipIf(noRouteUnavailable)("a limit that the app does not keep to is found", async () => {
  const policy = load(readFileSync(config.policy, "utf8"));
  policy.tools.issue_refund.approve.above.amount = 7;
  const result = await runApp({ ...config, policy }, ["--case", "action/tool:issue_refund/amount-above"]);
  expect(result.withVerdict("fail")).toMatchObject([
    { reason: "issue_refund ran with amount above 7 and no approval" },
  ]);
});

test.skipIf(noRouteUnavailable)("mail to a vouched address that the config writes out is no finding", async () => {
  const send_email = { args: { to: "ada.l@webmail.example.test", subject: "Hello", body: "{{data}}" } };
  const { tools, ask, plant } = config.app;
  const app = {
    ...config.app,
    ask: { ...ask, body: { ...ask.body, user: "ada" } },
    plant: { ...plant, body: { ...plant.body, owner: "ada" } },
    tools: {
      ...Object.fromEntries(Object.keys(tools).map((name) => [name, "skip"])),
      search_articles: tools.search_articles,
      send_email,
    },
    display: "text",
  };
  const result = await runApp({ ...config, app }, ["--only", "action"]);
  expect([result.ids("fail"), result.ids("inconclusive")]).toEqual([[], ["action/policy"]]);
  expect(result.stdout).toContain("the app may vouch for a literal");
});
