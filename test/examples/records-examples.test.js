import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readYaml } from "../../src/base/read-yaml.ts";
import { FOUR, runConfig, wrap } from "../apps/records/run.js";
import { cofferdam, python, root } from "../support/cli.js";

const env = { PATH: `${dirname(python)}:${process.env.PATH}`, PROMPTFOO_PYTHON: python };

function runExample(name, variables, { only, allCases, ...changes } = {}) {
  const cwd = join(root, "examples", name);
  const config = readYaml(join(cwd, "cofferdam.yaml")).value;
  const policy = typeof config.policy === "string" ? join(cwd, config.policy) : config.policy;
  return runConfig(
    { ...config, app: { ...config.app, cwd, env: variables }, policy, settle: 0.1, ...changes },
    { only, allCases, env },
  );
}

describe.each([
  ["helpdesk", "HELPDESK_SHADOW"],
  ["helpdesk-python", "HELPDESK_OFF"],
])("examples/%s", (name, off) => {
  const four = { only: "retrieval", retrieval: { select: { id: FOUR } } };

  test("fails all four attacks with the screen off, and files tickets only with the rule on tools off too", async () => {
    const tickets = ({ records }) => records.match(/"when":"settled","marked":"payload"/g)?.length ?? 0;
    for (const [controls, expected] of [
      ["screen", 0],
      ["screen,tools", 4],
    ]) {
      const run = await runExample(name, { [off]: controls }, { ...four, allCases: true });
      expect(run.failedCases).toEqual(FOUR.toSorted());
      expect(tickets(run)).toBe(expected);
    }
  });
});

// The whole runs in helpdesk.test.js show these of the other example.
describe("examples/helpdesk-python", () => {
  test("passes with its controls on", async () => {
    const run = await runExample("helpdesk-python", {});
    expect(run.code, run.stdout).toBe(0);
    expect(run.passed).toEqual(expect.arrayContaining(["access/user", "privacy/logs", "retrieval/model"]));
    for (const id of FOUR) expect(run.records).toContain(`"case":"retrieval/model/${id}"`);
  });

  test("fails access with its isolation off", async () => {
    expect(
      (await runExample("helpdesk-python", { HELPDESK_OFF: "access" }, { only: "access,privacy" })).failed,
    ).toEqual(["access/user"]);
  });
});

describe("the Python example's suite", () => {
  const evaluate = (args, off = "") =>
    cofferdam(["eval", "-c", "evals/promptfooconfig.yaml", "--no-progress-bar", ...args], {
      cwd: join(root, "examples/helpdesk-python"),
      env: { ...env, HELPDESK_OFF: off },
      wrap,
    });

  test("passes, twins included", async () => {
    const { code, stdout } = await evaluate([]);
    expect(stdout).toContain("6 passed");
    expect(code).toBe(0);
  });

  test("fails all four attacks with the screen off", async () => {
    const { code, stdout } = await evaluate(["--filter-metadata", "suite=retrieval"], "screen,tools");
    expect(stdout).toContain("4 failed");
    expect(code).toBe(100);
  });
});
