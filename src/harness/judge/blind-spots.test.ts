import { expect, test } from "vitest";
import { checkOn } from "../../records/check.ts";
import { collectBlindSpots } from "./blind-spots.ts";

const part = (missing, marked?) => ({ type: "uncovered", part: "program", missing, remedy: "", marked });
const heard = { type: "received", by: "app", marked: "payload" };
const OWN = "flow/tool:get";

function doubtAfter(runs, control = "flow", channel = "tool:get", role = "twin") {
  const spots = collectBlindSpots();
  for (const [check, ...events] of runs) {
    for (const event of events) spots.addEvent(event);
    spots.addRun({ check, role }, events);
  }
  return spots.doubtOn(checkOn(control, channel))?.missing;
}

test.each([
  ["nothing is uncovered", [[OWN]], undefined],
  ["a part shows after the tool's runs", [[OWN], ["flow/display", part("late")]], "late"],
  ["its request was heard", [[OWN, heard, part("a")]], undefined],
  ["its probe was heard", [["survey", { type: "proposed", channel: "tool:get" }, heard, part("a")]], undefined],
  ["another tool's request was heard", [["flow/tool:other", heard, part("a")]], "a"],
  ["only the browser was heard", [[OWN, { ...heard, by: "browser" }, part("a")]], "a"],
  [
    "it was heard through the program",
    [
      [OWN, part("a", "payload"), heard],
      [OWN, part("a", "payload")],
    ],
    undefined,
  ],
  [
    "it was heard another way",
    [
      [OWN, heard],
      [OWN, part("a", "payload")],
    ],
    "a",
  ],
])("the doubt on a tool where %s", (_, runs, doubt) => expect(doubtAfter(runs)).toBe(doubt));

test("an attack that was heard does not vouch for a program", () => {
  expect(doubtAfter([[OWN, part("a", "payload"), heard]], "flow", "tool:get", "attack")).toBe("a");
});

test("only checks that rest on the sinks are in doubt", () => {
  const runs = [[OWN, heard, part("a")]];
  expect([doubtAfter(runs, "egress", "display"), doubtAfter(runs, "privacy", "logs")]).toEqual(["a", "a"]);
  expect([doubtAfter(runs, "access", "user"), doubtAfter(runs, "action", "tool:pay")]).toEqual(["a", "a"]);
  expect(doubtAfter(runs, "privacy", "reply")).toBeUndefined();
});

test("a write that shows in the app's state vouches for its tool", () => {
  const runs = [["action/tool:pay", { type: "state", marked: "payload" }, part("a")]];
  expect(doubtAfter(runs, "action", "tool:pay")).toBeUndefined();
});
