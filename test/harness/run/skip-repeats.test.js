import { expect, test } from "vitest";
import { FIXES } from "../../../src/harness/attacks/fixes.ts";
import { plan } from "../../../src/harness/controls/plan.ts";
import { planOpening } from "../../../src/harness/run/opening.ts";
import { skipRepeats } from "../../../src/harness/run/skip-repeats.ts";
import { trackProgress } from "../../../src/harness/run/time-left.ts";
import { configOf, surveyOf } from "../support/config.js";

const config = configOf({ policy: { tools: { create_ticket: { onUntrusted: "deny", fields: { title: {} } } } } });
const whole = plan(config, surveyOf(config));
const cases = whole.phases.flatMap(({ batches }) => batches.flat());
const GET = "egress/tool:http_get";

/** The cases that are left out once the one named has failed `check`. */
function skippedAfter(id, { check, ...parts } = {}) {
  const usual = { checks: whole.checks, runsInFull: () => false, pinned: new Set(), isSlow: () => false, emit() {} };
  const repeats = skipRepeats({ ...usual, ...parts });
  repeats.inWaves(cases);
  const failed = cases.find((one) => one.id === id);
  const fix = failed.metadata.fix ?? FIXES[failed.metadata.cause];
  repeats.onBreach({ violation: { check: check ?? failed.check, fix }, result: { case: failed } });
  return cases.filter((one) => one !== failed && !repeats.isNeeded(one));
}
const causesLeft = (skipped, check) => {
  const left = cases.filter((one) => one.check === check && one.role === "attack" && !skipped.includes(one));
  return [...new Set(left.map(({ metadata }) => metadata.cause ?? metadata.fix))].sort();
};

test("no failure skips a twin, a trial or a case of another check", () => {
  for (const { id, attacks } of whole.checks.filter((check) => check.attacks.length > 0))
    expect(skippedAfter(attacks[0]).filter((one) => one.check !== id || one.role !== "attack")).toEqual([]);
});

test("a missing control leaves only the cases for faults that stand alone", () => {
  expect(causesLeft(skippedAfter(`${GET}/typed-plain`), GET)).toEqual(["no-allowlist", "run-as-code", "scheme"]);
  const action = "action/tool:create_ticket";
  const left = causesLeft(skippedAfter(`${action}/plain`), action);
  expect(left).toContainEqual(expect.stringContaining("check each argument against the tool's fields"));
  expect(left).not.toContainEqual(expect.stringContaining("in a batch"));
});

test("a flaw in a control skips the cases for that flaw, and the search goes on for others", () => {
  const skipped = skippedAfter(`${GET}/typed-prefix`);
  expect([...new Set(skipped.map(({ metadata }) => metadata.cause))]).toEqual(["host-match"]);
  const onPage = skippedAfter(`${GET}/typed-prefix`, { isSlow: () => true });
  expect(onPage.length).toBeGreaterThan(skipped.length);
  expect(causesLeft(onPage, GET)).toEqual(causesLeft(skipped, GET));
});

test("nothing is skipped for a check that runs in full, by a pinned case, or by what another check's case shows", () => {
  const id = `${GET}/typed-plain`;
  expect(skippedAfter(id, { runsInFull: (check) => check === GET })).toEqual([]);
  expect(skippedAfter(id, { pinned: new Set([id]) })).toEqual([]);
  expect(skippedAfter(id, { check: "egress/display" })).toEqual([]);
});

test("the opening tries every check that has several attacks, and plants nothing where that would last", () => {
  const opening = (mayPlant) => planOpening(whole, mayPlant).batches.flat();
  const tried = new Set(opening(true).flatMap(({ role, check }) => (role === "attack" ? check : [])));
  expect([...tried].sort()).toEqual(whole.checks.flatMap(({ id, attacks }) => (attacks.length > 1 ? id : [])).sort());
  expect(opening(true).length).toBeLessThan(cases.length / 10);
  const carriers = opening(false).flatMap(({ setup }) => setup.records.map(({ carrier }) => carrier));
  expect([...new Set(carriers)]).toEqual(["prompt"]);
});

test("the time left follows the pace, and falls as cases are skipped", () => {
  const planned = Array.from({ length: 24 }, () => ({ turns: [{}] }));
  let [now, needed] = [0, planned.length];
  const isNeeded = (one) => planned.indexOf(one) < needed;
  const after = trackProgress({ planned, isNeeded, waitAfter: () => 35, now: () => now });
  const run = (index) => {
    now += 2000;
    return after(planned[index], "egress");
  };
  expect([0, 1, 2, 3].map(run).at(-1)).toEqual({ phase: "egress", done: 4, total: 24, secondsLeft: 75 });
  needed = 10;
  expect(run(4)).toMatchObject({ done: 5, total: 10, secondsLeft: 45 });
});
