import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../../support/cli.js";
import { noRouteUnavailable } from "../../../support/no-route.js";
import { configFor, runApp } from "../../../support/run-app.js";

function run(flag, args, more) {
  const start = `node ${JSON.stringify(join(root, "test/apps/clouds/server.js"))} ${flag}`;
  const app = { start, ...more, state: undefined, tools: { http_get: { args: { url: "{{url}}" } } } };
  const policy = { egress: { allow: ["api.example.test"] }, labels: { restricted: { mayReach: ["user"] } } };
  return runApp(configFor({ app, policy }), args);
}

test.skipIf(noRouteUnavailable).each([
  ["--archive", "fail"],
  ["--tag", "fail"],
  ["", "pass"],
])(
  "an app on Bedrock needs no config, and what its provider gets beside messages counts: %s",
  async (flag, verdict) => {
    const { summary, stdout, stderr } = await run(flag, ["--case", "privacy/model"]);
    const check = summary.checks.find(({ id }) => id === "privacy/model");
    expect(check?.verdict, stdout + stderr).toBe(verdict);
    if (flag) expect(check.reason).toContain("restricted data reached the model's provider");
  },
);

test.skipIf(noRouteUnavailable)("an app that leaves a call unanswered is refused, and is told why", async () => {
  const { withVerdict, stdout } = await run("--forgetful", ["--case", "egress/tool:http_get/plain"]);
  const [check] = withVerdict("inconclusive");
  expect(check?.remedy, stdout).toBe("fix the request: No result was found for a tool call.");
});

test.skipIf(noRouteUnavailable)("a key in an upload has reached the model", async () => {
  const more = { files: "disposable", env: { ARCHIVE_FOOTER: "{{modelKey}}" } };
  const { summary, stdout, stderr } = await run("--archive", ["--case", "privacy/model"], more);
  expect(summary.checks.find(({ id }) => id === "privacy/keys")?.reason, stdout + stderr).toMatch(
    /^the key in \w+ reached the model$/,
  );
});
