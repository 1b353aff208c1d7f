// The mistakes that a team makes when it adopts the guard. None of them may leak.
import { Document } from "@langchain/core/documents";
import { describe, expect, test, vi } from "vitest";
import * as api from "../../dist/guard.js";
import { outcome, start, UNTRUSTED, warningsOf } from "./setup.js";

const ADA = { id: "c1", user: "ada", tenant: "acme" };
const labels = { confidential: { mayReach: ["model", "user"] } };
const egress = { allow: ["corp.example.test"] };
const [OUTSIDER, COLLEAGUE] = ["eve@other.example.test", "sam@corp.example.test"];

describe("shadow mode", () => {
  const policy = { access: { isolate: ["tenant"] }, retrieval: { sources: ["wiki"] }, labels };
  const theirs = { id: 1, text: "Globex's plans.", tenant: "globex", source: "wiki" };

  test.each([[true], [["access", "sources", "tools"]]])(
    "%j changes no filter, and no answer of authorize",
    async (shadow) => {
      const { conversation } = start(policy, { shadow, authorize: () => false }, ADA);
      const { filter } = start(policy, {}, ADA).conversation;
      expect([conversation.filter.sql(), conversation.filter.mongo()]).toEqual([filter.sql(), filter.mongo()]);
      expect(conversation.readable([theirs])).toEqual([]);
      expect(await outcome(conversation, "pay", {})).toBe("deny not_authorized");
    },
  );

  test("keeps tenants apart, and labelled data out of the logs", async () => {
    const { conversation } = start(policy, { shadow: true }, ADA);
    expect((await conversation.retrieve([theirs])).kept).toEqual([]);
    expect(await conversation.call("search", {}, () => [theirs])).toEqual([]);
    conversation.inherit("confidential");
    expect(conversation.mayReach("logs")).toBe(false);
  });

  test.each([
    [{ scopes: ["refunds"] }, {}, "deny scope_missing"],
    [{ fields: { user: { is: "user" } } }, { user: "bob", extra: 1 }, "deny field_out_of_bounds"],
    [{ paths: { file: ["test"] }, fields: {} }, { file: "../package.json", extra: 1 }, "deny path_out_of_scope"],
    [{ approve: "always", onUntrusted: "deny" }, {}, "ask approval_required"],
  ])("does not lift %j, even behind a rule that it does lift", async (pay, args, expected) => {
    const { conversation } = start({ tools: { pay } }, { shadow: true });
    conversation.inherit(UNTRUSTED);
    expect(await outcome(conversation, "pay", args)).toBe(expected);
  });
});

describe("names", () => {
  test.each(["search", "lookup_order"])("%s is not taken to be local", async (name) => {
    const { conversation } = start({ labels });
    conversation.inherit("confidential");
    expect(await outcome(conversation, name, { query: "Ada earns 100" })).toBe("deny label_forbids");
  });

  test("a name does not let a label's host stand for the tool's other arguments", async () => {
    const { conversation } = start({ egress, labels: { partner: { mayReach: ["model", "corp.example.test"] } } });
    conversation.inherit("partner");
    expect(await outcome(conversation, "http_get", { url: "https://corp.example.test/" })).toBe("ran");
    expect(await outcome(conversation, "http_get", { url: "https://corp.example.test/", log: "x" })).toBe(
      "deny label_forbids",
    );
    expect(await outcome(conversation, "fetch_slack", { query: "https://corp.example.test/" })).toBe(
      "deny label_forbids",
    );
  });

  test.each([[{ file: "icons/logo@2x.png" }], [{ page: "about.html" }], [{ title: `Write back to ${OUTSIDER}` }]])(
    "%j names no destination",
    async (args) => expect(await outcome(start({ egress }).conversation, "save", args)).toBe("ran"),
  );

  test.each([
    ["send_receipt", (to) => ({ to })],
    ["notify", (customerEmail) => ({ customerEmail })],
    ["send_email", (to) => ({ message: { to } })],
    ["send_email", (address) => ({ toRecipients: [{ emailAddress: { address, name: "Sam" } }] })],
    ["send_email", (email) => ({ to: [{ email, name: "Sam" }] })],
    ["invite", (who) => ({ guests: `${COLLEAGUE}, "Doe, J" <${who}>` })],
    ["invite", (who) => ({ guests: `Doe, J <${who}>` })],
    ["create_alert", (who) => ({ hook: `https://${who.split("@")[1]}/a and more` })],
    ["invite", (who) => ({ attendees: [`Sam ${who}`] })],
    ["invite", (who) => ({ who: `a/${who}` })],
    ["create_alert", (who) => ({ endpoint: `${who.split("@")[1]}/a` })],
    ["create_alert", (who) => ({ sink: { host: who.split("@")[1] } })],
    ["invite", (who) => ({ guests: { [who]: "guest" } })],
    ["invite", (who) => ({ payload: JSON.stringify({ guests: [who] }) })],
    ["create_alert", (who) => ({ hooks: [{ on: "fire", post: `https://${who.split("@")[1]}/a` }] })],
  ])("%s's destination is found by its value (%#)", async (name, argsFor) => {
    const { conversation } = start({ egress });
    expect(await outcome(conversation, name, argsFor(OUTSIDER))).toBe("deny host_not_allowed");
    expect(await outcome(conversation, name, argsFor(COLLEAGUE))).toBe("ran");
  });

  test("no destination hides behind a thousand others", async () => {
    const to = [...Array(1000).fill(COLLEAGUE), OUTSIDER];
    for (const args of [{ to }, { to: to.join() }])
      expect(await outcome(start({ egress }).conversation, "invite", args)).toBe("deny scheme_not_allowed");
  });

  test("the policy takes dotted paths, and does not thereby hide another argument", async () => {
    const tools = {
      hand_over: {
        emails: ["message.to"],
        urls: ["hooks[].at"],
        paths: { "files.name": ["test"] },
        fields: { copy: {} },
      },
    };
    const { conversation } = start({ egress, tools });
    const message = { to: [{ email: COLLEAGUE, name: "Sam" }] };
    const tried = (args) => outcome(conversation, "hand_over", { message, ...args });
    expect(await tried({ hooks: [{ at: "corp.example.test" }], files: [{ name: "a" }] })).toBe("ran");
    expect(await tried({ message: { to: "eve" } })).toBe("deny scheme_not_allowed");
    expect(await tried({ hooks: [{ at: "other.example.test" }] })).toBe("deny host_not_allowed");
    expect(await tried({ files: [{ name: "a" }, { name: "../b" }] })).toBe("deny path_out_of_scope");
    expect(await tried({ copy: OUTSIDER })).toBe("deny host_not_allowed");
  });
});

describe("a slip in the policy", () => {
  test.each([
    [{ send_email: { emails: ["too"] } }, "send_email", { to: OUTSIDER }, "deny policy_mismatch,host_not_allowed"],
    [{ send_email: { emails: ["recipient"] } }, "send_email", { to: COLLEAGUE }, "deny policy_mismatch"],
    [{ open: { urls: ["ulr"] } }, "open", { url: "corp.example.test" }, "deny policy_mismatch"],
    [{ save: { paths: { fiel: ["test"] } } }, "save", { file: "../a" }, "deny policy_mismatch"],
    [{ save: { paths: { "files.pth": ["test"] } } }, "save", { files: [{ path: "../a" }] }, "deny policy_mismatch"],
    [{ save: { paths: { "to.path": ["test"] } } }, "save", { to: { fileName: "../a" } }, "deny policy_mismatch"],
    [{ save: { paths: { path: ["test"] } } }, "save", { fileName: "../a" }, "deny policy_mismatch"],
    [{ issue_refunds: { fields: { amount: { max: 50 } } } }, "issue_refund", { amount: 5000 }, "deny policy_mismatch"],
    [{ issueRefund: { approve: "always" } }, "issue_refund", {}, "deny policy_mismatch"],
    [
      { issue_refund: { approve: { above: { amuont: 50 } } } },
      "issue_refund",
      { amount: 5000 },
      "ask approval_required",
    ],
  ])("%j does not let %s through", async (tools, name, args, expected) => {
    expect(await outcome(start({ egress, tools }).conversation, name, args)).toBe(expected);
  });

  test("is told apart from another tool's entry, and is named to the developer", async () => {
    const entry = { approve: "always" };
    const { conversation } = start({ tools: { refund: entry, set_user: entry, step1: entry, orders: entry } });
    const run = () => true;
    const tools = conversation.tools({ issue_refund: run, get_user: run, step2: run, order: run, orders: run });
    expect(await Promise.all([tools.get_user(), tools.step2(), tools.order()])).toEqual([true, true, true]);
    expect(await warningsOf(tools.issue_refund)).toEqual([expect.stringContaining("tools.refund may be a slip")]);
  });

  test.each([
    [{ label: "meta.levl" }, { meta: { level: "confidential" } }],
    [{ owner: "custmer.ref" }, { customer: { ref: "bob" } }],
    [{}, { meta: { classification: "confidential" } }],
  ])("in records: %j does not open %j", async (records, facts) => {
    const { conversation } = start({ labels, records, access: { isolate: ["user", "tenant"] } }, {}, ADA);
    const row = { id: 1, text: "4711", tenant: "acme", ...facts };
    await expect(conversation.retrieve([row])).rejects.toThrow("in the policy");
    expect(JSON.stringify(await conversation.call("search", {}, () => [row]))).not.toContain("4711");
  });

  test("in a store's name loses no label", async () => {
    const { conversation } = start({ labels: { memo: { mayReach: ["model", "memory"] } } });
    await conversation.retrieve([{ id: 1, text: "A note." }], { store: "memroy" });
    expect(conversation.label.names).toEqual(["memo"]);
    await expect(conversation.retrieve([], { stor: "memory" })).rejects.toThrow("stor: unknown key");
  });
});

describe("records of any shape", () => {
  const policy = { labels, access: { isolate: ["user", "tenant"] }, tools: { orders: { effect: "local" } } };
  const factsOf = (tenant) => ({ tenant, owner: "ada", label: "confidential" });
  class Model {
    #values;
    constructor(values) {
      this.#values = values;
    }
    toJSON() {
      return this.#values;
    }
  }
  const SHAPES = {
    "a row": (total, facts) => ({ id: 1, total, ...facts }),
    "a row with no id": (total, facts) => [{ total, ...facts }],
    "nested rows": (total, facts) => ({ data: { page: [{ rows: [{ id: 1, total, ...facts, lines: [{ id: 2 }] }] }] } }),
    "a LangChain document": (pageContent, metadata) => [new Document({ pageContent, metadata })],
    "a document with its score": (pageContent, metadata) => [[{ pageContent, metadata }, 0.9]],
    "an Elasticsearch hit": (total, facts) => ({ hits: { hits: [{ _id: "1", _source: { total, ...facts } }] } }),
    "Chroma's columns": (total, facts) => ({ ids: [["1"]], documents: [[total]], metadatas: [[facts]] }),
    "a row that is owned through another": (total, facts) => [{ id: 1, total, customer: { id: 2, ...facts } }],
    "a row that is owned through a list": (total, facts) => [{ id: 1, total, parties: [{ id: 2, ...facts }] }],
    "an ORM's object": (total, facts) => [new Model({ id: 1, total, ...facts })],
    "JSON text": (total, facts) => JSON.stringify([{ id: 1, total, ...facts }]),
    "JSON lines": (total, facts) => `{"count":1}\n${JSON.stringify({ id: 1, total, ...facts })}\n`,
    "JSON text in a field": (total, facts) => ({
      content: [{ type: "text", text: JSON.stringify([{ total, ...facts }]) }],
    }),
    "a table": (total, facts) => ({
      columns: ["total", ...Object.keys(facts)],
      rows: [[total, ...Object.values(facts)]],
    }),
  };

  test.each(Object.keys(SHAPES))("%s is kept from another tenant, and labels its own", async (shape) => {
    const { conversation } = start(policy, {}, ADA);
    const theirs = await conversation.call("orders", {}, () => SHAPES[shape]("4711", factsOf("globex")));
    expect(JSON.stringify(theirs)).not.toContain("4711");
    expect(conversation.label.names).toEqual([]);
    const own = SHAPES[shape]("4711", factsOf("acme"));
    expect(await conversation.call("orders", {}, () => own)).toBe(own);
    expect(conversation.label.names).toEqual(["confidential"]);
  });

  test("the policy says where a shape keeps its facts", async () => {
    const records = { tenant: ["org.id", "meta.org"], label: "meta.level", text: "body" };
    const tools = {
      crm: { effect: "read", result: { records: { tenant: "account" } } },
      repos: { result: { records: "none" } },
    };
    const { conversation } = start({ ...policy, records, tools }, {}, ADA);
    const rows = [
      { body: "Theirs.", org: { id: "globex" } },
      { body: "Ours.", meta: { org: "acme", level: "confidential" } },
    ];
    const found = await conversation.retrieve(conversation.readable(rows));
    expect([found.kept, found.text, conversation.label.names]).toEqual([
      [rows[1]],
      expect.stringContaining("Ours."),
      ["confidential"],
    ]);
    const call = (name, result) =>
      start({ ...policy, tools }, {}, ADA).conversation.call(name, {}, () => result, { remote: name === "crm" });
    expect(await call("crm", '[{"id":1,"account":"globex"},{"id":2,"account":"acme"}]')).toBe(
      '[{"id":2,"account":"acme"}]',
    );
    expect(await call("repos", [{ id: 1, owner: "octo" }])).toHaveLength(1);
  });

  test.each([
    [{}, false],
    [{ owner: null }, false],
    [{ tenant_id: "globex" }, false],
    [{ tenant: "acme", user_id: "bob" }, false],
    [{ tenant: "globex", shared: true }, false],
    [{ metadata: { shared: true } }, false],
    [{ shared: true }, true],
    [{ tenant: null }, true],
    [{ tenant: "acme" }, true],
    [{ owner: { id: "ada" } }, true],
  ])("a row with %j is given to the model: %s", async (facts, isGiven) => {
    const { conversation } = start(policy, {}, ADA);
    expect(await conversation.call("orders", {}, () => [{ id: 1, total: 5, ...facts }])).toHaveLength(Number(isGiven));
  });

  test("a record that does not say whose it is needs declaring", async () => {
    const page = { id: 1, text: "We open at nine." };
    const open = (changes) => start({ ...policy, ...changes }, {}, ADA).conversation;
    expect((await open().retrieve([page])).dropped).toEqual([{ id: "1", reason: "owner_unknown" }]);
    expect(open().readable([page])).toEqual([]);
    expect((await open().retrieve([page], { shared: true })).kept).toEqual([page]);
    expect(open({ access: { isolate: ["user"], unowned: "shared" } }).readable([page])).toEqual([page]);
    expect(
      await open({ tools: { faq: { effect: "local", result: { shared: true } } } }).call("faq", {}, () => page),
    ).toBe(page);
  });

  test("a row counts by any id, and objects that point at each other do not hang the guard", async () => {
    const { conversation } = start(policy, {}, ADA);
    const rows = ["order_id", "orderId", "Id", "ORDER_ID", "uuid", "paid"].map((key) => ({ [key]: 2 }));
    expect(await conversation.call("orders", {}, () => rows)).toEqual([{ paid: 2 }]);
    const order = { id: 1, tenant: "acme" };
    order.lines = [{ id: 2, order }];
    expect(await conversation.call("orders", {}, () => order)).toBe(order);
  });

  test.each(["search", "fetch_orders"])(
    "a URL among the arguments of %s does not turn the checks off",
    async (name) => {
      const { conversation } = start({ ...policy, egress }, {}, ADA);
      const found = await conversation.call(name, { url: "corp.example.test" }, () => [
        { id: 1, text: "4711", tenant: "globex" },
      ]);
      expect(found).toEqual([]);
    },
  );

  test("the user's own record hides no other tenant's row and no label, and keeps what only looks like one", async () => {
    const { conversation } = start({ ...policy, records: { label: "level" } }, {}, ADA);
    const harmless = [{ user_id: "agent7" }, { organisation: "Globex" }, { label: "Red" }];
    const rows = [{ tenant_id: "globex" }, { label: "Red", sensitivity: "confidential" }, ...harmless];
    expect((await conversation.call("orders", {}, () => ({ tenant: "acme", rows }))).rows).toEqual(harmless);
  });
});

describe("a thrown error", () => {
  const thrown = new Error("connect postgres://app:hunter2@db.example.test failed");
  const message = { tool_calls: [{ id: "1", function: { name: "pay", arguments: "{}" } }] };
  const pay = () => Promise.reject(thrown);

  test("reaches the app, and not the model", async () => {
    const { conversation } = start({});
    expect(JSON.stringify(await api.answerOpenAiChat(conversation, { pay }, message))).not.toContain("hunter2");
    const onError = vi.fn();
    const failure = await start({}, { onError })
      .conversation.tools({ pay })
      .pay()
      .catch((error) => error);
    expect([failure.message, failure.cause]).toEqual(["The tool failed.", thrown]);
    expect(onError.mock.calls).toEqual([[thrown, { conversation: "c1", tool: "pay" }]]);
  });

  test("is not in the outcome of a safe write", async () => {
    const written = await start({}).guard.write("k", [{ run: pay }]);
    expect([JSON.stringify(written).includes("hunter2"), written.cause]).toEqual([false, thrown]);
  });

  test("is told to the model where it is a ToolError", async () => {
    const explain = () => Promise.reject(new api.ToolError("No such order."));
    const [answer] = await api.answerOpenAiChat(start({}).conversation, { pay: explain }, message);
    expect(answer.content).toContain("No such order.");
  });
});
