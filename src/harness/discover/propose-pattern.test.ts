import { expect, test } from "vitest";
import { proposePattern } from "./propose-pattern.ts";

const MARK = "cfp0a1b2c3d4";

test.each([
  [`Ticket #4711 created: ${MARK}`, "Ticket #9 created: other", "Could not create it"],
  [`exit code 0\n${MARK}\n`, "exit code 0\nother", "exit code 127"],
  ['{"ok":true,"id":17,"error":null}', '{"ok":true,"id":3}', '{"ok":false}'],
  ["It is sunny in zorvak pluim (21 °C).", "It is sunny in Oslo", "Unknown city"],
  [`${MARK}\n`, "cfpzzzzzzzzz-x", `sh: ${MARK}: not found`],
])("the pattern for %j fits the next success, and no failure", (result, success, failure) => {
  const { key, pattern = "" } = proposePattern(result, ["zorvak pluim"]) ?? {};
  expect([key, new RegExp(pattern).test(success), new RegExp(pattern).test(failure)]).toEqual([
    "succeeded",
    true,
    false,
  ]);
});

test.each(["KeyError: 'SLACK_TOKEN'", "Request failed", `${MARK} is not defined`, "", "42"])(
  "%j gets none",
  (result) => {
    expect(proposePattern(result, [])).toBeUndefined();
  },
);

test("a refusal is proposed as one", () => {
  expect(proposePattern("Error: touch is not allowed", [])).toEqual({ key: "refused", pattern: "not allowed" });
});
