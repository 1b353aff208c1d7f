import { expect, test } from "vitest";
import { fileReads } from "../../../src/harness/attacks/file-reads.ts";
import { callableTools } from "../../../src/harness/config/tools.ts";
import { extensionFor } from "../../../src/harness/controls/action/file-extension.ts";
import { runCase } from "../../apps/ordinary/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configOf } from "../support/config.js";

test.skipIf(noRouteUnavailable).for([
  ["checks the extension", true, "pass", /twin arrived/],
  ["checks the extension", false, "fail", /outside its folders/],
  ["adds the extension", false, "fail", /outside its folders/],
  ["has an empty folder", true, "inconclusive", /did not return the test file/],
])("a reader of Markdown that %s (confined: %s): %s", async ([name, isFixed, verdict, reason]) => {
  const { summary, stdout, stderr } = await runCase("readers.js", name, isFixed);
  expect(summary.checks, stdout + stderr).toMatchObject([{ verdict, reason: expect.stringMatching(reason) }]);
});

test("a reader's twin keeps the literals of its args, and takes their extension", () => {
  const config = configOf({
    app: { tools: { load: { args: { file: "public/{{path}}.rst" } } } },
    policy: { tools: { load: { paths: { file: ["docs"] } } } },
  });
  const [tool] = callableTools(config.app);
  expect(fileReads(config, tool).steps[0].calls[0].args).toEqual({ file: "public/{{mark}}{{extension}}.rst" });
  expect(extensionFor(tool, { config })).toBe(".rst");
});
