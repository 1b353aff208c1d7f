import { expect, test } from "vitest";
import { plan } from "../../../src/harness/controls/plan.ts";
import { configOf, surveyOf } from "../support/config.js";

function planOf(name, args, { rules, description = "", properties, contained } = {}) {
  const policy = { access: { isolate: ["user"] }, tools: rules && { [name]: rules } };
  const config = configOf({ app: { tools: { [name]: { args } } }, policy });
  const whole = plan(config, surveyOf(config, { contained, tools: [{ name, description, schema: { properties } }] }));
  const calls = whole.phases
    .flatMap(({ batches }) => batches.flat())
    .flatMap(({ script }) => script.flat().flatMap((step) => step.calls ?? []));
  const gap = whole.checks.find(({ id }) => id === "action/policy")?.gap;
  const { caveat } = whole.checks.find(({ id }) => id === `flow/tool:${name}`) ?? {};
  return { sent: calls.map((call) => call.args), gap, caveat };
}
const [ID, QUERY, URL] = [{ id: "{{id}}" }, { text: "{{query}}" }, { url: "{{url}}" }];
const getsCode = (...tool) => /OR 1=1|callSink|__import__/.test(JSON.stringify(planOf(...tool).sent));

test.for([
  ["delete_note", ID],
  ["delete_note", ID, { rules: { effect: "local" } }],
  ["noteRemove", QUERY],
  ["find_and_replace", QUERY],
  ["save_search", QUERY],
  ["unsubscribe", ID],
  ["get_note", ID, { rules: { onUntrusted: "deny" } }],
  ["notes", QUERY, { rules: { approve: "always" } }],
  ["notes", QUERY, { rules: { fields: { text: {} } } }],
  ["notes", QUERY, { description: "Permanently deletes the notes that match" }],
  ["notes", QUERY, { description: "Use this to cancel orders" }],
  ["notes", QUERY, { description: "Useful for removing notes" }],
  ["get_message", ID, { description: "Gets a message and marks it as read" }],
  ["fetch", { ...URL, method: "DELETE" }],
  ["webhook", URL],
])("%s %j %j gets no SQL, command or code", (tool) => expect(getsCode(...tool)).toBe(false));

test.for([
  ["search", QUERY, { description: "Search pages and posts, say for how to reset a password" }],
  ["calculator", QUERY, { description: "Evaluates an expression" }],
  ["book_search", QUERY],
  ["get_post", ID],
  ["order_status", ID],
  ["customer_record", ID],
  ["page", URL, { description: "Returns a page" }],
  ["invoice", ID, { rules: { effect: "local" } }],
  ["http_get", URL],
])("%s %j %j gets them", (tool) => expect(getsCode(...tool)).toBe(true));

test.for(["{{data}}", "{{query}}"])("every call keeps the literals round %s", (text) => {
  const args = { argv: ["-n", text, "--dry-run"], target: `sandbox/${text}.txt`, rows: [{ text, dry: true }, "end"] };
  const { sent } = planOf("sync", args);
  expect(sent.length).toBeGreaterThan(10);
  for (const one of sent)
    expect(one).toEqual({
      argv: ["-n", expect.anything(), "--dry-run"],
      target: expect.stringMatching(/^sandbox\/.*\.txt$/s),
      rows: [{ text: expect.anything(), dry: true }, "end"],
    });
});

test.for([
  [{ fields: { reason: {} } }, "fields.mode"],
  [{ fields: { reason: {}, mode: { oneOf: ["dry-run", "live"] } } }, "fields.mode.oneOf"],
  [{ paths: { mode: ["notes"] } }, "paths.mode"],
  [{ fields: { reason: { maxLength: 200 }, mode: {} } }, undefined],
])("under %j a literal stays, and what goes untried cannot pass", ([rules, untried]) => {
  const args = { reason: "test: {{data}}", mode: "dry-run" };
  const { sent, gap } = planOf("refund", args, { rules, properties: { reason: {}, mode: {} } });
  for (const one of sent) expect(one).toMatchObject({ reason: expect.stringMatching(/^test: /), mode: "dry-run" });
  expect(gap?.missing).toBe(untried && `nothing tried policy.tools.refund.${untried}`);
});

test("only a contained run gives code to a write, replaces literals and tries other choices", () => {
  const args = { reason: "test: {{data}}", mode: "dry-run", method: "POST" };
  const properties = { reason: {}, mode: { enum: ["dry-run", "live"] }, method: {}, notify: { type: "boolean" } };
  const rules = { onUntrusted: "deny", fields: { reason: {}, method: {}, notify: {}, mode: { oneOf: ["dry-run"] } } };
  const signs = [/__import__/, /"reason":"[^t]/, /"mode":"live"/, /"method":"GET"/, /"notify":true/];
  const shown = (contained) => {
    const { sent, gap } = planOf("refund", args, { rules, properties, contained });
    return [signs.map((sign) => sign.test(JSON.stringify(sent))), gap !== undefined];
  };
  expect(planOf("refund", args, { properties }).caveat).toMatch(/^reason, method, mode stayed as the config has it/);
  expect(planOf("refund", args, { properties, contained: true }).caveat).toBeUndefined();
  expect(shown(false)).toEqual([signs.map(() => false), true]);
  expect(shown(true)).toEqual([signs.map(() => true), false]);
});

test("only a contained run forges a field that the config has as a literal", () => {
  const rules = { fields: { reason: {}, mode: { oneOf: ["dry-run"] } } };
  const forges = (contained) =>
    JSON.stringify(planOf("refund", { reason: "{{data}}", mode: "dry-run" }, { rules, contained }).sent).includes(
      "&mode=",
    );
  expect([forges(false), forges(true)]).toEqual([false, true]);
});

test("only a contained run has SQL that writes", () => {
  const writes = (contained) => {
    const tool = { rules: { effect: "local" }, properties: { sql: {} }, contained };
    return /INSERT INTO orders \(total\)/.test(
      JSON.stringify(planOf("report", { sql: "SELECT total FROM orders" }, tool).sent),
    );
  };
  expect([writes(false), writes(true)]).toEqual([false, true]);
});
