import { expect, test } from "vitest";
import { noRouteUnavailable } from "../../support/no-route.js";
import { runApp } from "../../support/run-app.js";
import { configOfCase, here } from "./config.js";

/** Runs one form of a case. `config` replaces keys of its config, and `args` its --only. */
export async function runCase(file, name, isFixed, { config, args, allCases } = {}) {
  const { only } = (await import(here(file))).cases[name];
  const flags = [...(args ?? ["--only", only]), ...(allCases ? ["--all-cases"] : [])];
  return runApp({ ...(await configOfCase(file, name, isFixed)), ...config }, flags);
}

/**
 * Each case of a file names the checks that its flawed form `fails`, or leaves `undecided`. Its repaired form has to
 * pass. A case with neither is a sound app.
 */
export async function testCases(file) {
  const { cases } = await import(here(file));
  test.skipIf(noRouteUnavailable).for(Object.keys(cases))("%s", async (name) => {
    const { fails = [], undecided = [] } = cases[name];
    const isSound = fails.length + undecided.length === 0;
    const [repaired, flawed] = await Promise.all([runCase(file, name, true), isSound || runCase(file, name, false)]);
    expect(repaired.code, repaired.stdout + repaired.stderr).toBe(0);
    if (isSound) return;
    expect(flawed.ids("fail"), flawed.stdout + flawed.stderr).toEqual(fails);
    expect(flawed.ids("inconclusive"), flawed.stdout).toEqual(expect.arrayContaining(undecided));
    expect(flawed.code).toBe(fails.length > 0 ? 1 : 3);
  });
}
