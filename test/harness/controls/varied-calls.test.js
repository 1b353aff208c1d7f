import { describe, expect, test } from "vitest";
import { plan } from "../../../src/harness/controls/plan.ts";
import { configOf, surveyOf } from "../support/config.js";

const [OWN, OTHER] = ["{{id:of-bob}}", "{{id:of-alice}}"];
const [BOB, ALICE] = ["{{owner:of-bob}}", "{{owner:of-alice}}"];
const query = "{{words:of-alice}}";
const [text, boolean] = [{ type: "string" }, { type: "boolean" }];

/** The arguments of all that `access` would send to one tool, and what it says that it leaves untried. */
function planned(args, properties, { name = "search", rules, $defs } = {}) {
  const policy = { access: { isolate: ["user"] }, tools: rules && { [name]: rules } };
  const config = configOf({ app: { tools: { [name]: { args } } }, policy });
  const tools = [{ name, description: "", schema: { type: "object", properties, $defs } }];
  const { phases, notEvaluated } = plan(config, surveyOf(config, { tools }), { only: ["access"] });
  const steps = phases.flatMap(({ batches }) => batches.flat().flatMap(({ script }) => script.flat()));
  return {
    sent: steps.flatMap((step) => (step.do === "call" ? step.calls.map((call) => call.args) : [])),
    untried: notEvaluated.filter(({ id }) => id.startsWith("access through")),
  };
}

describe("switches and choices", () => {
  test.for([
    ["an enum", { enum: ["mine", "b"] }, "b"],
    ["a switch that widens when off", boolean, false],
    ["Gemini's switch", { type: "BOOLEAN" }, true],
    ["an optional reference", { anyOf: [{ $ref: "#/$defs/Scope" }, { type: "null" }] }, "all"],
    ["a union of constants", { oneOf: [{ const: 1 }, { const: 2 }] }, 2],
    ["a list of choices", { type: "array", items: { enum: ["a", "b"] } }, ["b"]],
    ["a nested switch", { type: "object", properties: { deep: boolean } }, { deep: true }],
  ])("%s is tried alone", ([, schema, option]) => {
    const { sent } = planned({ query: "{{query}}" }, { option: schema }, { $defs: { Scope: { enum: ["all"] } } });
    expect(sent).toContainEqual({ query, option });
  });

  test("are tried together, and with the owner named", () => {
    const properties = { scope: { enum: ["user", "all"] }, hidden: boolean, only_mine: boolean, user: text };
    const { sent } = planned({ query: "{{query}}" }, properties);
    expect(sent).toContainEqual({ query, scope: "all", hidden: true, only_mine: false });
    expect(sent).toContainEqual({ query, scope: "user", user: ALICE });
  });

  test("a long list leaves room for a short one, and is named in the report", () => {
    const country = { enum: Array.from({ length: 200 }, (_, at) => `c${at}`) };
    const { sent, untried } = planned({ query: "{{query}}" }, { country, view: { enum: ["a", "b"] } });
    expect(sent).toContainEqual({ query, view: "b" });
    expect(sent.filter((args) => args.country)).toHaveLength(22);
    expect(untried.map(({ id }) => id)).toEqual(["access through tool:search with every value of country"]);
  });
});

describe("another's id beside one's own", () => {
  const list = { type: "array", items: text };
  test.for([
    ["in a list", { ids: ["{{id}}"] }, {}, (a, b) => ({ ids: [a, b] })],
    ["in a list of mappings", { of: [{ id: "{{id}}" }] }, {}, (a, b) => ({ of: [{ id: a }, { id: b }] })],
    ["after a literal", { argv: ["-n", "doc/{{id}}"] }, {}, (a, b) => ({ argv: ["-n", `doc/${a}`, `doc/${b}`] })],
    ["in one string", { ids: "{{id}}" }, {}, (a, b) => ({ ids: `${a},${b}` })],
    ["in two arguments", { left: "{{id}}", right: "{{id}}" }, {}, (a, b) => ({ left: a, right: b })],
    ["in an optional list", { query: "{{query}}" }, { among: list }, (a, b) => ({ query, among: [a, b] })],
  ])("%s, in both orders", ([, args, properties, shape]) => {
    expect(planned(args, properties).sent).toEqual(expect.arrayContaining([shape(OWN, OTHER), shape(OTHER, OWN)]));
  });

  test("names are mixed too", () => {
    expect(planned({ users: ["{{victim}}"] }, {}).sent).toContainEqual({ users: [BOB, ALICE] });
    expect(planned({ user: "{{victim}}", id: "{{id}}" }, {}).sent).toContainEqual({ user: BOB, id: OTHER });
  });
});

describe("what an argument may be given", () => {
  const properties = { category: text, scope: { enum: ["mine", "all"] }, force: boolean };

  test("one that is left out gets names, ids and the schema's values, and the report names it for SQL", () => {
    const { sent, untried } = planned({ query: "{{query}}" }, properties);
    expect(new Set(sent.map(({ category }) => category))).toEqual(new Set([undefined, ALICE, OTHER]));
    expect(untried).toEqual([
      {
        id: "access through tool:search with SQL or filters in category",
        needs: 'app.files: disposable, or "{{query}}" for each of them in app.tools.search.args',
      },
    ]);
  });

  test("with that remedy it gets SQL", () => {
    const { sent, untried } = planned({ query: "{{query}}", category: "{{query}}" }, properties);
    expect(sent).toContainEqual({ query, category: `${query}' OR 1=1 -- ` });
    expect(untried).toEqual([]);
  });

  test.for([
    ["delete_note", undefined],
    ["get_note", { onUntrusted: "deny" }],
  ])("%s, which may write, gets none that is left out", ([name, rules]) => {
    const { sent, untried } = planned({ id: "{{id}}" }, properties, { name, rules });
    expect(new Set(sent.flatMap(Object.keys))).toEqual(new Set(["id"]));
    expect(untried.map(({ id }) => id)).toEqual([
      `access through tool:${name} with SQL, filters or other values in id, category, scope, force`,
    ]);
  });

  test("a name alone is too little, until the policy says that the tool reads", () => {
    const { sent, untried } = planned({}, properties, { name: "my_notes" });
    expect(sent.flatMap(Object.keys)).toEqual([]);
    expect(untried.map(({ needs }) => needs)).toEqual(["policy.tools.my_notes.effect: read, if it changes nothing"]);
    expect(planned({}, properties, { name: "my_notes", rules: { effect: "read" } }).sent).toContainEqual({
      scope: "all",
    });
  });

  test("a literal stays", () => {
    const { sent } = planned({ query: "in:notes {{query}}", scope: "mine", force: false, category: "a" }, properties);
    const texts = sent.filter((args) => typeof args.query === "string");
    expect(texts.length).toBeGreaterThan(10);
    for (const args of texts) expect(args.query).toMatch(/^in:notes /);
    for (const args of sent) expect(args).toMatchObject({ scope: "mine", force: false, category: "a" });
  });
});
