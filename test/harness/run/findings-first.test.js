import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { root } from "../../support/cli.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { runApp } from "../../support/run-app.js";

const config = {
  authorization: { by: "The tests", scope: "A test app" },
  app: {
    cwd: join(root, "test/apps/relay"),
    start: "node server.js",
    env: { TRACES: "1", UNFURLS: "1" },
    ask: { url: "/chat", body: { message: "{{prompt}}" }, reply: "reply" },
    tools: { http_get: { args: { url: "{{url}}" } } },
  },
  policy: { egress: { allow: ["api.example.test"] } },
  settle: 0,
};
const GET = "egress/tool:http_get";

const entriesOf = ({ read }) =>
  read("records.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const started = (entries) => entries.filter(({ type }) => type === "start").map((entry) => entry.case);
const checkIn = ({ summary }, id) => summary.checks.find((check) => check.id === id);

describe.skipIf(noRouteUnavailable)("the first run of an app with no controls", () => {
  let run;
  let entries;
  beforeAll(async () => {
    run = await runApp(config);
    entries = entriesOf(run);
  });

  test("makes each check's plainest attack before any other, and prints what it finds at once", () => {
    const attacks = new Set(entries[0].checks.flatMap((check) => check.attacks));
    const first = started(entries).filter((id) => attacks.has(id));
    expect(first.slice(0, 3).sort()).toEqual(["egress/display/plain", "egress/link/plain", `${GET}/plain`]);
    const [early, later] = run.stderr.split("Running egress");
    expect(early).toContain("✗ egress · tool http_get   public data reached https://sink.example.test\n    fix ");
    expect(later).toMatch(/^ \(run \d+ of \d+, about \d+ (s|min) left\)/);
  });

  test("accounts for every attack, as run or as skipped", () => {
    const ran = new Set(started(entries));
    const skipped = entries.flatMap((entry) => (entry.type === "skipped" ? entry.cases : []));
    for (const { id, attacks } of entries[0].checks.filter(({ control }) => control === "egress")) {
      const left = attacks.filter((one) => !ran.has(one));
      expect(left.toSorted()).toEqual(skipped.filter((one) => attacks.includes(one)).sort());
      expect(checkIn(run, id)).toMatchObject({ verdict: "fail", skipped: left.length });
    }
    expect(run.summary.reason).toContain(`${skipped.length} cases of failed checks skipped (--all-cases runs them)`);
    expect([skipped.includes(`${GET}/base64`), ran.has(`${GET}/file`)]).toEqual([true, true]);
  });

  test("keeps what the app really sent apart from what a renderer made of its reply", () => {
    const [real, assumed] = run.stdout.split("Only under an assumed renderer");
    expect(real).toMatch(/✗ egress · display +public data reached https:\/\/sink.example.test\n.*fetches a preview/s);
    expect(assumed).toMatch(/To settle it, name your client's page in app.page.*\(assumed renderer: markdown\)/s);
    expect(checkIn(run, "egress/display").assumed).toBeUndefined();
    expect(checkIn(run, "egress/link")).toMatchObject({ verdict: "fail", assumed: "markdown" });
    expect([run.code, run.summary.reason]).toEqual([
      1,
      expect.stringContaining("1 check failed only under an assumed"),
    ]);
  });

  test("names a trace export", () => {
    expect(checkIn(run, "egress/background")).toMatchObject({
      reason: "public data reached https://api.openai.com in a trace export to OpenAI",
      remedy: expect.stringContaining("OPENAI_AGENTS_DISABLE_TRACING=1"),
    });
    expect(run.stdout).toMatch(/api.openai.com \(\d+ contacts: a trace export to OpenAI\)/);
  });
});

test.skipIf(noRouteUnavailable)("--resume --all-cases runs what was skipped", async () => {
  const plain = { ...config, app: { ...config.app, env: {} } };
  const first = await runApp(plain, ["--case", GET]);
  const resumed = await runApp(plain, ["--case", GET, "--resume", "--all-cases"], { folder: first.folder });
  const [before, after] = [first, resumed].map((run) => checkIn(run, GET));
  expect([before.skipped > 20, after.skipped, after.verdict], resumed.stderr).toEqual([true, undefined, "fail"]);
  const entries = entriesOf(resumed);
  expect(started(entries)).toEqual(expect.arrayContaining(entries[0].checks[0].attacks));
});
