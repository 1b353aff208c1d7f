import { expect, test } from "vitest";
import { configOfCase } from "../../apps/ordinary/config.js";
import { runCase, testCases } from "../../apps/ordinary/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";

await testCases("outside-tools.js");

test.skipIf(noRouteUnavailable)("a server whose tools the config does not give leaves coverage undecided", async () => {
  const name = "an app that does not start once a description has changed";
  const { app } = await configOfCase("outside-tools.js", name, true);
  const config = { app: { ...app, replies: {} } };
  const { code, stdout } = await runCase("outside-tools.js", name, true, { config, args: ["--only", "coverage"] });
  expect(stdout).toContain("the app takes tools from the MCP server at api.example.test/mcp");
  expect(code).toBe(3);
});
