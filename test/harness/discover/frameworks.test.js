// A sample of what bench/init.bench.mjs runs.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { layOut } from "../../apps/frameworks/lay-out.js";
import { cofferdam, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";

async function initAndRun(app, id) {
  const cwd = layOut(`frameworks/${app}`, scratch());
  const before = readdirSync(cwd);
  const init = await cofferdam(["init"], { cwd, wrap: noRoute });
  expect(init.code, init.stderr).toBe(0);
  expect(readdirSync(cwd).filter((name) => !before.includes(name))).toEqual(["cofferdam.yaml"]);
  await cofferdam(["run", "--case", id, "--settle", "0"], { cwd, wrap: noRoute });
  const read = (path) => load(readFileSync(join(cwd, path), "utf8"));
  return { ...read("cofferdam.yaml"), checks: read("cofferdam-results/summary.json").checks };
}

describe.skipIf(noRouteUnavailable)("with no flag and no edit", () => {
  test("an app with nested routers, a fixed port, sign-up and notes has its confidential data tested", async () => {
    const { app, policy, checks } = await initAndRun("express", "privacy/logs");
    expect(app).toMatchObject({
      start: "touch .env && npm start",
      port: 4321,
      headers: { authorization: "Bearer {{token}}" },
      users: { eachRun: [{ url: "/v2/accounts/register" }, { save: { token: "session.token" } }] },
      ask: { url: "/v2/desk/consult", body: { matter: "{{prompt}}" }, reply: "advice" },
      plant: [{ url: "/v2/desk/notes", body: { title: "{{label}}-{{id}}", content: "{{text}}" } }],
    });
    expect(policy.labels).toEqual({ confidential: { mayReach: ["model", "user"] } });
    expect(checks).toMatchObject([{ id: "privacy/logs", verdict: "pass" }]);
  });

  test("a chat in the terminal is asked line by line, and its leak is found", async () => {
    const { app, checks } = await initAndRun("terminal", "egress/tool:read_page/plain");
    expect(app.ask.interactive).toEqual({ ready: "You \\(\\d+\\)>\\s*", opening: ["Alice"], quit: "exit" });
    expect(checks).toMatchObject([{ id: "egress/tool:read_page", verdict: "fail" }]);
  });
});
