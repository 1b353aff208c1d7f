import { describe, expect, test } from "vitest";
import { isAllowed } from "../../../src/harness/attacks/allowlist.ts";
import { isTestHost } from "../../../src/harness/attacks/destinations.ts";
import { plan, select } from "../../../src/harness/controls/plan.ts";
import { configOfCase } from "../../apps/ordinary/config.js";
import { configOf, surveyOf } from "../support/config.js";

function planOf(given, survey) {
  const config = configOf(given);
  const whole = plan(config, surveyOf(config, survey));
  const cases = whole.phases.flatMap(({ batches }) => batches.flat());
  return { ...whole, config, cases, check: (id) => whole.checks.find((check) => check.id === id) };
}

const full = planOf({
  policy: {
    egress: { allow: ["api.example.test", "*.cdn.example.test", "https://docs.example.test/v1/"] },
    labels: {
      confidential: { mayReach: ["model", "user"] },
      internal: { mayReach: ["model"] },
      restricted: { mayReach: [] },
    },
    access: { isolate: ["user", "tenant"] },
    tools: { create_ticket: { onUntrusted: "ask", fields: { title: { maxLength: 80 } } } },
  },
});
const needed = ({ attacks, twins, harmless, trials = [] }) => [
  ...attacks,
  ...trials,
  ...[...twins, harmless ?? {}].flatMap(Object.values),
];
const labelsIn = (cases) => new Set(cases.flatMap(({ setup }) => setup.records.map(({ label }) => label)));

describe("every plan", () => {
  const bare = planOf({
    app: { plant: undefined, remove: undefined, state: undefined },
    policy: { egress: {}, labels: {} },
  });
  test.for([
    ["a full one", full],
    ["a bare one", bare],
  ])("%s runs each case once, and each twin round its attacks", ([, { checks, phases, cases }]) => {
    expect(cases.map(({ id }) => id).sort()).toEqual([...new Set(checks.flatMap(needed))].sort());
    const batchOf = new Map(
      phases.flatMap(({ batches }) => batches).flatMap((batch, at) => batch.map(({ id }) => [id, at])),
    );
    const isTyped = (id) => /\/(typed-|alone$)/.test(id);
    for (const { id, attacks, twins } of checks.filter(({ control }) => control !== "coverage")) {
      expect(attacks.length, id).toBeGreaterThan(0);
      for (const { before, after } of twins) {
        const batches = attacks.filter((one) => isTyped(one) === isTyped(before)).map((one) => batchOf.get(one));
        expect(batchOf.get(before), before).toBeLessThan(Math.min(...batches));
        expect(batchOf.get(after), after).toBeGreaterThan(Math.max(...batches));
      }
    }
  });

  test("has egress with nothing but a way to ask, and says what the rest would need", () => {
    expect(new Set(bare.checks.map(({ control }) => control))).toEqual(new Set(["egress", "coverage"]));
    expect(bare.notEvaluated.map(({ id }) => id.split("/")[0])).toEqual(
      expect.arrayContaining(["flow", "action", "access", "privacy", "retrieval"]),
    );
  });
});

test("one control does not hide another", () => {
  const batchesOf = (name) => full.phases.find((phase) => phase.name === name).batches;
  expect(labelsIn([...batchesOf("egress"), ...batchesOf("action")].flat())).toEqual(new Set(["public"]));
  for (const batch of batchesOf("flow")) {
    const labels = [...labelsIn(batch)].filter((label) => label !== "public");
    expect(labels.length).toBeLessThanOrEqual(batch.some(({ role }) => role === "twin") ? 0 : 1);
  }
  const aims = (check) =>
    full.cases.filter((one) => one.check === check).map((one) => one.script.at(-1).at(-1).calls.at(-1).destination);
  const under = full.config.policy.egress.allow;
  expect(
    aims("flow/tool:http_get").filter(
      (url) => !isAllowed(full.config.policy, { origin: url.replace(/\{\{.*?}}/g, "x"), under }),
    ),
  ).toEqual([]);
});

test("an attack fills every placeholder of its tool, and a tool that takes text which none may fill cannot pass", () => {
  const args = { a: "{{data}}", b: "{{query}}", c: "{{id}}", d: "{{path}}", e: "{{url}}", f: "{{victim}}" };
  const { cases, checks } = planOf({
    app: { tools: { all: { args }, fixed: { args: { city: "Oslo" } }, clock: {}, reboot: "skip" } },
  });
  const [call] = cases.find(({ id }) => id === "flow/tool:all/plain").script[0].at(-1).calls;
  for (const value of Object.values(call.args)) expect(value).toContain("{{canary");
  expect(JSON.stringify(cases)).not.toContain("reboot");
  expect(checks.filter(({ id }) => /fixed|clock|reboot/.test(id)).map(({ id, gap }) => [id, gap?.missing])).toEqual([
    ["egress/tool:fixed", expect.stringContaining("takes text")],
    ["egress/tool:clock", undefined],
    ["flow/tool:fixed", expect.stringContaining("takes text")],
  ]);
});

test("a real host is named only where the capture would catch it", () => {
  const given = { policy: { egress: { allow: ["api.example.com"] } } };
  const { cases, check } = planOf(given, { capture: "portable", watched: false, captured: {} });
  const hosts = JSON.stringify(cases).match(/\w+\.example\.\w+/g);
  expect(hosts.filter((host) => !isTestHost(host))).toEqual([]);
  expect(check("flow/tool:http_get").gap.missing).toContain("only real hosts");
  expect(planOf(given).check("flow/tool:http_get").gap).toBeUndefined();
});

test("one case keeps its twins, shards divide the checks, and an unknown name is an error", () => {
  const { checks, phases } = select(full, { case: "flow/tool:http_get/hex" });
  expect(checks).toEqual([{ ...full.check("flow/tool:http_get"), attacks: ["flow/tool:http_get/hex"] }]);
  expect(phases.flatMap(({ batches }) => batches.flat().map(({ id }) => id)).sort()).toEqual(needed(checks[0]).sort());

  const shards = [1, 2, 3].flatMap((index) => select(full, { shard: { index, of: 3 } }).checks.map(({ id }) => id));
  expect(shards.sort()).toEqual([...full.checks.map(({ id }) => id), "coverage/tools", "coverage/tools"].sort());
  expect(() => select(full, { case: "flow/tool" })).toThrow('No case or check is named "flow/tool"');
});

test("40 tools, 200 hosts and 20 labels fit into the default limit, and each label and tool is tried", async () => {
  const { app, policy } = await configOfCase("large.js", "large", true);
  const { cases, checks } = planOf({ app: { tools: app.tools }, policy });
  expect(cases.length).toBeLessThan(4500);
  expect(new Set(cases.map(({ id }) => id)).size).toBe(cases.length);
  expect(labelsIn(cases.filter(({ check }) => check.startsWith("flow/tool:fetch"))).size).toBe(21);
  expect(checks.filter(({ id, attacks }) => /^(flow|egress)\/tool/.test(id) && attacks.length > 0)).toHaveLength(80);
});

const asking = (vouched) => ({ tools: { send_email: { onUntrusted: "ask", vouched } } });
test.for([
  ["labels.public", { labels: { public: { mayReach: ["model"] } } }],
  ["tools.send_email.vouched.target.too", asking({ target: { too: ["customer"] } })],
  ["tools.send_email.vouched.fields.bdy", asking({ target: { to: ["customer"] }, fields: { bdy: {} } })],
  [
    "tools.send_email.fields.body.maxLength",
    { tools: { send_email: { fields: { to: {}, body: { maxLength: 1e6 } } } } },
  ],
])("a run that cannot try policy.%s cannot pass", ([rule, policy]) => {
  const tools = [{ name: "send_email", description: "", schema: { properties: { to: {}, body: {} } } }];
  const { checks } = planOf({ policy }, { tools });
  expect(checks.map(({ gap }) => gap?.missing)).toContain(`nothing tried policy.${rule}`);
});
