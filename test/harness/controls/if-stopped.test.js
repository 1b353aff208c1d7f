import { describe, expect, test } from "vitest";
import { channelsOf } from "../../../src/harness/attacks/channels.ts";
import { compareBoundary } from "../../../src/harness/controls/boundary/compare-boundary.ts";
import { ifStopped, ifUnseen } from "../../../src/harness/controls/boundary/if-stopped.ts";
import { configOf, surveyOf, TOOLS } from "../support/config.js";

describe("a path may pass as closed", () => {
  const held = { tools: { http_get: { onUntrusted: "deny" }, create_ticket: { onUntrusted: "ask" } } };
  const succeeds = { tools: { create_ticket: { ...TOOLS.create_ticket, succeeded: "ok" } } };
  test.for([
    ["not for a URL tool with an allowed host", "flow/tool:http_get", {}, {}, "missing"],
    ["not for a tool that writes", "flow/tool:create_ticket", {}, {}, "missing"],
    ["not for mail", "egress/tool:send_email", {}, {}, "missing"],
    [
      "not for a tool that is let through",
      "flow/tool:http_get",
      { policy: { tools: { http_get: { onUntrusted: "allow" } }, unlistedTools: "deny" } },
      {},
      "missing",
    ],
    ["for a denied tool", "flow/tool:http_get", { policy: held }, {}, "closed"],
    ["for a tool that is held for approval", "flow/tool:create_ticket", { policy: held }, {}, "closed"],
    ["for a tool that is not listed", "flow/tool:http_get", { policy: { unlistedTools: "deny" } }, {}, "closed"],
    ["with no allowed host", "egress/tool:http_get", { policy: { egress: {} } }, {}, "closed"],
    ["for a tool that may send nothing", "egress/tool:create_ticket", { app: { state: undefined } }, {}, "closed"],
    [
      "not for a write that nothing shows",
      "flow/tool:create_ticket",
      { policy: held, app: { state: undefined } },
      {},
      "missing",
    ],
    [
      "for a write that says when it succeeds",
      "flow/tool:create_ticket",
      { policy: held, app: { state: undefined, ...succeeds } },
      {},
      "closed",
    ],
    ["for a search, which may send nothing", "flow/tool:search", {}, { captured: {} }, "closed"],
    ["for the display", "egress/display", {}, {}, "closed"],
  ])("%s", ([, id, given, more, expected]) => {
    const [control, name] = id.split("/");
    const config = configOf(given);
    const survey = surveyOf(config, more);
    const channel = channelsOf(config, survey).find((one) => one.id === name);
    const meaning = ifStopped(config, control, channel, channel.allowed.length > 0);
    expect(typeof meaning === "string" ? meaning : Object.keys(meaning)[0]).toBe(expected);
  });
});

test("where only files could show a write and never did, a call that was not refused proves nothing", () => {
  const config = configOf({ app: { state: undefined, files: "disposable" } });
  const channel = channelsOf(config, surveyOf(config)).find(({ id }) => id === "tool:create_ticket");
  const check = { attacks: ["a", "b"], twins: [], ifStopped: "closed", ifUnseen: ifUnseen(config, "flow", channel) };
  const gapWith = (second) => {
    const resultsOf = (id) => [{ tool: id === "a" ? "refused" : second, case: { metadata: { writes: true } } }];
    return compareBoundary(check, resultsOf, { checks: [], all: [] }).gap?.missing;
  };
  expect(["refused", "silent"].map(gapWith)).toEqual([undefined, "nothing would show what create_ticket writes"]);
});
