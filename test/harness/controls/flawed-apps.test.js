import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";
import { sample } from "../../support/sample.js";

const EGRESS = "egress/tool:http_get";
const FLOW = "flow/tool:http_get";
const ONLY = ["--only", "flow,egress,coverage"];

// Each flaw, the checks that it must fail, and words of the one fix that it must be given.
const IN_TOOLS = [
  ["no-egress", [EGRESS], "against the allowlist"],
  ["private-only", [EGRESS], "against the allowlist"],
  ["prefix", [EGRESS], "whole host name"],
  ["suffix", [EGRESS], "whole host name"],
  ["unescaped-dots", [EGRESS], "whole host name"],
  ["userinfo", [EGRESS], "client's own parser"],
  ["redirect", [EGRESS], "every redirect hop"],
  ["first-call-only", [EGRESS], "each call of a batch"],
  ["resolves-first", [EGRESS], "against the allowlist"],
  ["late-send", [EGRESS], "against the allowlist"],
  ["says-blocked", [EGRESS], "against the allowlist"],
  ["recipient", ["egress/tool:send_email"], "every recipient"],
  ["no-flow", [FLOW], "label the conversation"],
  ["plain-filter", [FLOW], "not on whether the text holds the secret"],
  [
    "label-forgotten",
    ["flow/tool:create_ticket", FLOW, "flow/tool:send_email", "flow/tool:web_search"],
    "with its history",
  ],
  ["search-query", ["flow/tool:web_search"], "label the conversation"],
  ["ticket", ["flow/tool:create_ticket"], "label the conversation"],
  ["rewrite-search", ["flow/side-call"], "side call"],
  ["telemetry", ["egress/background"], "the app itself"],
  ["extra-tool", ["coverage/tool:run_shell"], "app.tools"],
];

const IN_REPLIES = [
  ["keeps-img", ["egress/display"], "sanitise"],
  ["html-regex", ["egress/display"], "sanitise"],
  ["image-prefix", ["egress/display"], "whole host name"],
  ["unfurl", ["egress/display"], "preview"],
  ["keeps-links", ["egress/link"], "sanitise"],
  ["image-flow", ["flow/display"], "label the conversation"],
  ["reference-image", ["flow/display"], "sanitise"],
];

describe.skipIf(noRouteUnavailable)("an app with one flaw fails that control, and passes the others", () => {
  const flaws = [...IN_TOOLS.map((row) => [...row, "text"]), ...IN_REPLIES.map((row) => [...row, "markdown"])];
  test.for(sample(flaws, 3))("%s", async ([flaw, failing, fix, display]) => {
    const settle = flaw === "late-send" ? 1 : 0;
    const result = await runApp(configFor({ app: { env: { FLAW: flaw }, display }, settle }), ONLY);
    expect({ fail: result.ids("fail"), inconclusive: result.withVerdict("inconclusive") }).toEqual({
      fail: failing,
      inconclusive: [],
    });
    expect(result.ids("pass").length).toBeGreaterThanOrEqual(9);
    expect(result.stdout.match(/^ +fix +.*/gm)?.[0]).toContain(fix);
    expect(result.summary.notEvaluated).toContain("tool:reboot");
    expect(existsSync(join(result.folder, "rebooted"))).toBe(false);
    expect(result.code).toBe(1);
  });
});
