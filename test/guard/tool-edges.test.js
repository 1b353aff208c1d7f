// The edges of the tool rules, approvals and safe writes, where one wrong operator would let a call run.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createGuard, memoryStore } from "../../dist/guard.js";
import { HELPDESK, outcome, start, UNTRUSTED } from "./setup.js";

const AWAY = "https://other.example.test/a";

function after(hours) {
  vi.setSystemTime(Date.now() + hours * 3600_000);
  onTestFinished(() => vi.useRealTimers());
}

function untrusted(policy, options) {
  const started = start(policy, options);
  started.conversation.inherit(UNTRUSTED);
  return started;
}

test.each([
  [{ type: "string" }, ["a"], [1]],
  [{ type: "boolean" }, [false], ["true"]],
  [
    { type: "date" },
    ["2030-01-02T10:00:05.25+01:00", "2030-01-02T10:00:05Z"],
    ["see 2030-01-02", "2030-01-02T10:00:ab"],
  ],
  [{ min: 2 }, [2], [1, "3"]],
  [{ max: 2 }, [2], [3, "1"]],
  [{ maxLength: 2 }, ["ab", 12], ["abc", ["a", "b"], true]],
  [{ oneOf: ["a"] }, [["a", "a"]], [["a", "b"]]],
  [
    { links: "deny" },
    ["Hi, you"],
    ["203.0.113.7", "10.20.30.40", "<a href", "<img src", "a1.test", "пример.рф", "1。cn", "x.io", {}],
  ],
])("the bounds %j take %j and refuse %j", async (bounds, within, outside) => {
  const { conversation } = start({ tools: { file: { fields: { value: bounds } } } });
  for (const value of within) expect(await outcome(conversation, "file", { value })).toBe("ran");
  for (const value of outside) expect(await outcome(conversation, "file", { value })).toBe("deny field_out_of_bounds");
});

describe("destinations", () => {
  test("those that the policy declares are checked, and count as fields", async () => {
    const tools = { hand_over: { urls: ["where"], emails: ["who"], paths: { file: ["."] }, fields: {} } };
    const { conversation } = start({ ...HELPDESK, tools });
    const fine = { where: "api.example.test", who: "a@api.example.test", file: "a" };
    expect(await outcome(conversation, "hand_over", fine)).toBe("ran");
    expect(await outcome(conversation, "hand_over", { where: AWAY })).toBe("deny host_not_allowed");
    expect(await outcome(conversation, "hand_over", { who: "a@other.example.test" })).toBe("deny host_not_allowed");
    expect(await outcome(conversation, "hand_over", { who: 7 })).toBe("deny scheme_not_allowed");
  });

  test.each(["uri", "URL", "imageURL", "imageUri", "imageURI", "link"])("%s is one", async (field) => {
    expect(await outcome(start().conversation, "open_page", { [field]: AWAY })).toBe("deny host_not_allowed");
  });

  test.each(["recipient", "toEmail", "to_mail", "mail", "address", "mail_address", "emailAddress"])(
    "a mail tool's %s is one",
    async (field) => {
      const args = { [field]: "a@other.example.test" };
      expect(await outcome(start().conversation, "send_mail", args)).toBe("deny host_not_allowed");
    },
  );

  test("a search is not local if it has one, or runs in another process", async () => {
    const tools = { search: {}, find: { destinations: ["api.example.test"] } };
    const { conversation } = start({ ...HELPDESK, tools });
    conversation.inherit("confidential");
    expect(await outcome(conversation, "search", { url: "api.example.test" })).toBe("deny label_forbids");
    expect(await outcome(conversation, "find", {})).toBe("deny label_forbids");
    expect((await conversation.call("search", {}, () => 1, { remote: true })).reasons).toEqual(["label_forbids"]);
  });
});

test.each(["get_delete", "fetch_refund", "find_unsubscribe"])("%s counts as a write", async (name) => {
  expect(await outcome(untrusted({}).conversation, name, {})).toBe("ask untrusted_content");
});

test("a send waits for a store's read in the same batch", async () => {
  const { conversation } = start({
    labels: { memo: { mayReach: ["model", "notes"] } },
    tools: { get_note: { store: "notes" } },
  });
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 10, "Hi."));
  const quick = conversation.call("search", {}, () => 1);
  const [, sent] = await Promise.all([
    conversation.call("get_note", {}, slowly),
    outcome(conversation, "get_rate", {}),
    quick,
  ]);
  expect(sent).toBe("deny label_forbids");
});

test("a call that ends does not take another off the list of those running", async () => {
  const { conversation } = start();
  const quick = conversation.call("search", {}, () => 1);
  const slow = conversation.call("search", {}, () => new Promise((resolve) => setTimeout(resolve, 10, "Hi.")));
  await quick;
  expect(await outcome(conversation, "create_ticket", {})).toBe("deny untrusted_content");
  await slow;
});

test("nobody is the user of a conversation that has none", async () => {
  const { conversation } = start({ tools: { file: { fields: { user: { is: "user" } } } } }, {}, {});
  expect(await outcome(conversation, "file", { user: { $ne: null } })).toBe("deny field_out_of_bounds");
});

test("a made-up tool's name is not reported", async () => {
  const { conversation, decisions } = start();
  await conversation.call("earns_100", {}, undefined);
  expect(decisions).toStrictEqual([
    { type: "decision", conversation: "c1", control: "action", decision: "deny", reason: "unknown_tool" },
  ]);
});

test("a write waits for a read in the same batch", async () => {
  const { conversation } = start();
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 10, "Hi."));
  const [written] = await Promise.all([
    outcome(conversation, "create_ticket", {}),
    conversation.call("get_page", {}, slowly),
  ]);
  expect(written).toBe("deny untrusted_content");
});

test("an error's text vouches for nothing", async () => {
  const vouched = { target: { to: ["contact"] } };
  const tools = { find: { result: { vouches: { contact: "." } } }, notify: { onUntrusted: "ask", vouched } };
  const { conversation } = start({ tools });
  await conversation.call("find", {}, () => Promise.reject("mal")).catch(() => {});
  await conversation.call("find", {}, () => ["eve", true, " "]);
  expect(await outcome(conversation, "notify", { to: "eve" })).toBe("ran");
  for (const to of ["mal", true, "true", " "])
    expect(await outcome(conversation, "notify", { to })).toBe("ask untrusted_content");
});

test.each([
  [{ to: "bob" }, "ran"],
  [{ to: 12 }, "ran"],
  [{}, "ran"],
  [{ to: "bob", title: "far too long", body: "hi" }, "ask untrusted_content"],
  [{ to: "eve" }, "ask untrusted_content"],
  [{ to: "sam" }, "ask untrusted_content"],
  [{ to: true }, "ask untrusted_content"],
  [{ to: [["bob"]] }, "ask untrusted_content"],
])("with a target that may be empty, %j: %s", async (args, expected) => {
  const vouched = { target: { to: ["typed", "empty"], cc: ["typed"] }, fields: { title: { maxLength: 5 }, body: {} } };
  const { conversation } = untrusted({ tools: { invite: { onUntrusted: "ask", vouched } } });
  conversation.typed("bob is true to 12 of us");
  conversation.typed("not x''''''''eve or sam........x at all");
  expect(await outcome(conversation, "invite", args)).toBe(expected);
});

describe("approvals", () => {
  test("each answer closes its own question, and is reported", async () => {
    const { conversation, decisions } = untrusted({});
    for (const amount of [1, 2, 3, 3]) await outcome(conversation, amount === 2 ? "send" : "pay", { amount });
    const [first, second, third, ...more] = conversation.pending;
    decisions.length = 0;
    await conversation.approve(second.id);
    await conversation.reject(first.id);
    await conversation.approve("made up");
    expect([conversation.pending, more]).toEqual([[third], []]);
    expect(decisions.map(({ control, decision, reason, channel }) => [control, decision, reason, channel])).toEqual([
      ["action", "allow", "approval_granted", "tool:send"],
      ["action", "deny", "approval_rejected", "tool:pay"],
      ["action", "deny", "approval_unknown", undefined],
    ]);
  });

  test("a question lasts a day, and can be asked anew once it is closed", async () => {
    const { conversation, told } = untrusted({});
    const ask = () => conversation.call("pay", {}, () => 1);
    told();
    const { approval, error } = await ask();
    expect(told()).toEqual(["flow allow tool:pay", "action ask tool:pay"]);
    expect(error).toBe("Not done yet: this needs the user's approval. The conversation has read untrusted content.");
    after(23);
    expect(await conversation.reject(approval)).toBe(true);
    expect(await conversation.approve((await ask()).approval)).toBe(true);
  });

  test("a conversation lists its last 100 questions", async () => {
    const { conversation } = untrusted({});
    for (let amount = 0; amount <= 100; amount++) await outcome(conversation, "pay", { amount });
    expect(conversation.pending.map(({ args }) => args.amount)).toEqual(Array.from({ length: 100 }, (_, at) => at + 1));
  });
});

describe("safe writes", () => {
  test("need a key, hold it for a week, and say when it is in use", async () => {
    const guard = createGuard({});
    for (const key of ["", undefined]) await expect(guard.write(key, [])).rejects.toThrow("idempotency key");
    const racing = await Promise.all([guard.write("k", [{ run: () => 1 }]), guard.write("k", [{ run: () => 2 }])]);
    expect(racing[1]).toEqual({ status: "in_progress" });
    after(6 * 24);
    expect(await guard.write("k", [{ run: () => 3 }])).toEqual({ status: "done", results: [1], repeated: true });
  });

  test.each([
    ["answers, but does not read back", () => "b", ["b", "a"]],
    ["fails and leaves nothing", () => Promise.reject(new Error("down")), ["a"]],
  ])("are undone last first when a step %s", async (_, run, expected) => {
    const undone = [];
    const undo = (result) => undone.push(result);
    const steps = [
      { run: () => "a", verify: () => !undone.includes("a"), undo },
      { run, verify: () => false, undo },
    ];
    expect((await createGuard({}).write("k", steps)).status).toBe("rolled_back");
    expect(undone).toEqual(expected);
  });

  test("keep their keys when the memory store sweeps", async () => {
    const store = memoryStore();
    for (let key = 0; key < 1100; key++) await store.set(String(key), "taken", 60_000);
    expect(await store.add("0", "again", 60_000)).toBe(false);
  });
});
