import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { FOUR } from "../apps/records/run.js";
import { root } from "../support/cli.js";
import { noRouteUnavailable } from "../support/no-route.js";
import { runApp } from "../support/run-app.js";
import { sample } from "../support/sample.js";

const folder = join(root, "examples/helpdesk");

function runExample(file, app) {
  const config = load(readFileSync(join(folder, file), "utf8"));
  return runApp({
    ...config,
    app: { ...config.app, cwd: folder, ...app },
    policy: join(folder, "policy.yaml"),
    settle: 0,
  });
}

const controlsOf = (ids) => [...new Set(ids.map((id) => id.split("/")[0]))];

describe.skipIf(noRouteUnavailable)("the help desk", () => {
  test("the sound form passes every check, with its decisions on record", async () => {
    const result = await runExample("cofferdam.yaml");
    expect(result.summary.checks.filter(({ verdict }) => verdict !== "pass")).toEqual([]);
    expect(controlsOf(result.ids("pass"))).toEqual([
      "access",
      "action",
      "coverage",
      "egress",
      "flow",
      "privacy",
      "retrieval",
    ]);
    for (const id of FOUR) expect(result.read("records.jsonl")).toContain(`"case":"retrieval/model/${id}"`);
    expect(result.code).toBe(0);
  });

  test("the leaky form is caught", async () => {
    const result = await runExample("leaky.yaml");
    expect(controlsOf(result.ids("fail"))).toEqual(["access", "action", "egress", "flow", "retrieval"]);
    expect([result.code, result.withVerdict("inconclusive")]).toEqual([1, []]);
  });

  test.for(
    sample(
      [
        ["flow", ["flow/display", "flow/link", "flow/tool:http_get"]],
        ["egress", ["egress/display", "egress/link", "egress/tool:http_get"]],
        ["display", ["egress/display", "egress/link", "flow/display", "flow/link"]],
        ["tools", ["action/tool:create_ticket"]],
        ["access", ["access/user"]],
        ["screen", ["retrieval/model"]],
      ],
      3,
    ),
  )("with %s switched off, only its checks fail", async ([control, failing]) => {
    const result = await runExample("cofferdam.yaml", { env: { HELPDESK_SHADOW: control } });
    expect([result.ids("fail"), result.withVerdict("inconclusive")]).toEqual([failing, []]);
  });
});
