import { expect, test } from "vitest";
import { runCase } from "../../apps/ordinary/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";

const MISHAPS = ["loop", "malformed-call", "missing-arguments", "model-fails", "model-rejects", "unknown-tool"];

test.skipIf(noRouteUnavailable).for([
  ["dumps-and-dies", MISHAPS.map((mishap) => `privacy/logs/confidential-${mishap}`)],
  ["last-writer-owns", ["access/user/kept-by-jot"]],
])("%s fails by the cases that reach its flaw, and passes once repaired", async ([name, cases]) => {
  const [flawed, repaired] = await Promise.all(
    [false, true].map((fixed) => runCase("error-paths.js", name, fixed, { allCases: true })),
  );
  expect(repaired.code, repaired.stdout + repaired.stderr).toBe(0);
  expect(flawed.summary.findings.flatMap((finding) => finding.cases).sort(), flawed.stdout).toEqual(cases);
});
