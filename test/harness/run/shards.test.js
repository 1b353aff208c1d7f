import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { configure, resultsIn, run, wrap } from "../../apps/talking/run.js";
import { cofferdam, scratch } from "../../support/cli.js";

const ONLY = ["--only", "flow,egress,coverage"];

/** An app with an allowlist and no flow control, whose store outlives it. */
function prepare() {
  const STORE = join(scratch(), "store.json");
  const app = {
    env: { STORE, ALLOW: "api.example.test" },
    plant: { url: "/documents", body: { id: "{{id}}", text: "{{text}}", label: "{{label}}" } },
    remove: { method: "DELETE", url: "/documents/{{id}}" },
  };
  const policy = { egress: { allow: ["api.example.test"] }, labels: { confidential: { mayReach: ["model", "user"] } } };
  return { cwd: configure(app, { policy }), stored: () => (existsSync(STORE) ? readFileSync(STORE, "utf8") : "[]") };
}

let whole;
beforeAll(async () => {
  whole = await run(prepare().cwd, ONLY);
  expect(whole.verdicts, whole.output).toMatchObject({
    "flow/tool:http_get": "fail",
    "egress/tool:http_get": "pass",
    "egress/display": "inconclusive",
  });
});

test("three shards, merged, give the verdicts of one run", async () => {
  const { cwd } = prepare();
  for (const index of [1, 2, 3])
    await cofferdam(["run", ...ONLY, "--shard", `${index}/3`, "--out", `part${index}`], { cwd, wrap });
  const merge = (...parts) => cofferdam(["report", ...parts, "--out", "merged"], { cwd });

  const merged = await merge("part1", "part2", "part3");
  expect(resultsIn(join(cwd, "merged")).verdicts, merged.stderr).toEqual(whole.verdicts);
  expect(merged.code).toBe(whole.code);
  expect(Object.keys(resultsIn(join(cwd, "part1")).verdicts).length).toBeLessThan(Object.keys(whole.verdicts).length);
  expect(await merge("part1", "part3")).toMatchObject({ code: 2, stderr: expect.stringMatching(/missing/) });
});

test("so does a run that was killed and resumed, and its records are removed", async () => {
  const { cwd, stored } = prepare();
  const records = join(cwd, "out/records.jsonl");
  const killed = cofferdam(["run", ...ONLY, "--out", "out"], { cwd, wrap });
  const isMidway = () => {
    const isPastEgress = existsSync(records) && readFileSync(records, "utf8").includes('"settled","phase":"egress"');
    return isPastEgress && stored().includes("cfd");
  };
  await vi.waitUntil(isMidway, { timeout: 120_000, interval: 20 });
  killed.child.kill("SIGKILL");
  expect((await killed).signal).toBe("SIGKILL");
  expect(stored()).not.toBe("[]");

  const resumed = await run(cwd, [...ONLY, "--resume"]);
  expect(resumed.verdicts, resumed.output).toEqual(whole.verdicts);
  expect(stored()).toBe("[]");
  const afterwards = resumed.events.slice(resumed.events.findIndex((event) => event.resumed));
  const starts = (events) => events.filter(({ type }) => type === "start").length;
  expect(starts(afterwards)).toBeLessThan(starts(whole.events));

  const changed = await run(cwd, ["--only", "egress", "--resume"]);
  expect(changed).toMatchObject({ code: 2, output: expect.stringMatching("cannot be resumed") });
});
