import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { answerOpenAiResponse, guardMcpClient } from "../../dist/guard.js";
import { HELPDESK, outcome, SECRET, serve, start, UNTRUSTED } from "./setup.js";

/** A store as an app would write it, with the four methods and nothing else. */
function plainStore(entries = {}) {
  const map = new Map(Object.entries(entries));
  const later =
    (act) =>
    (...args) =>
      new Promise(setImmediate).then(() => act(...args));
  return {
    get: later((key) => map.get(key)),
    set: later((key, value) => void map.set(key, value)),
    add: later((key, value) => !map.has(key) && Boolean(map.set(key, value))),
    take: later((key) => [map.get(key), map.delete(key)][0]),
  };
}

const IMAGE = "![a](https://api.example.test/a.png)";
const read = (stream) => new Response(stream.pipeThrough(new TextEncoderStream())).text();
const down = () => Promise.reject(new Error("down"));

test.each([
  ["a tool", async (other) => (await outcome(other, "http_get", { url: "api.example.test" })) !== "ran"],
  [
    "fetch",
    async (other) =>
      other.fetch((await serve()).at("api.example.test")).then(
        () => false,
        () => true,
      ),
  ],
  ["a stream", async (other) => (await read(other.render(ReadableStream.from([IMAGE])))) === "[a]"],
  [
    "an MCP resource",
    (other) =>
      guardMcpClient(other, { readResource: async () => false })
        .readResource({ uri: "desk://faq" })
        .catch(() => true),
  ],
  [
    "run",
    (other) => other.run({ decision: "allow", tool: "save", args: {} }, (_, { label }) => label.names.length > 0),
  ],
  ["admit", (other) => other.admit({ tool: "save" }, 7).then(() => other.render(IMAGE) === "[a]")],
  [
    "a last reply",
    (other) => answerOpenAiResponse(other, {}, { output: [] }).then(() => other.render(IMAGE) === "[a]"),
  ],
  ["retrieve", (other) => other.retrieve([]).then(() => other.render(IMAGE) === "[a]")],
  ["refresh", async (other) => (await other.refresh()).render(IMAGE) === "[a]"],
])("a label that one replica takes on binds another, through %s", async (_, isStopped) => {
  const store = plainStore();
  const [one, other] = [start(HELPDESK, { store }), start(HELPDESK, { store })];
  await other.conversation.retrieve([]);
  await one.conversation.call("search", {}, () => [SECRET]);
  expect(await isStopped(other.conversation)).toBe(true);
  expect(await isStopped(other.guard.conversation({ id: "c1", user: "bob" }))).toBe(false);
});

test.each([
  ["a turn with no call", (one) => answerOpenAiResponse(one, {}, { output: [{ type: "web_search_call" }] })],
  ["an MCP list", (one) => guardMcpClient(one, { listPrompts: async () => [] }).listPrompts()],
])("the label of %s is stored before the app goes on", async (_, read) => {
  const store = plainStore();
  const slow = { ...store, add: (...given) => setTimeout(20).then(() => store.add(...given)) };
  await read(start(HELPDESK, { store: slow }).conversation);
  expect((await start(HELPDESK, { store }).conversation.refresh()).label.untrusted).toBe(true);
});

test("a label from a synchronous call is stored too", async () => {
  const store = plainStore();
  const { guard, conversation } = start(HELPDESK, { store });
  conversation.inherit("confidential");
  await guard.flush();
  expect(await outcome(start(HELPDESK, { store }).conversation, "pay", {})).toBe("deny label_forbids");
});

test.each([
  ["one process", () => [start({}).guard]],
  ["replicas", (store = plainStore()) => [1, 2, 3].map(() => start({}, { store }).guard)],
])("parallel requests in %s keep each other's questions, and no closed one", async (_, guards) => {
  const [first, second = first, third = first] = guards();
  const opening = first.conversation({ id: "c", user: "ada" });
  opening.inherit(UNTRUSTED);
  const resume = (guard, from) => guard.conversation({ user: "ada", saved: JSON.stringify(from) });
  const requests = [resume(first, opening), resume(second, opening)];
  await Promise.all(requests.map((request, amount) => outcome(request, "pay", { amount })));
  const next = resume(third, requests[1]);
  await next.retrieve([]);
  expect(next.pending.map(({ args }) => args.amount).sort()).toEqual([0, 1]);
  const stale = next.toJSON();
  await next.approve(next.pending[0].id);
  expect((await resume(second, stale).refresh()).pending).toEqual([stale.pending[1]]);
});

test("where the store fails, no call runs and no labelled result is given", async () => {
  const unreadable = start(HELPDESK, { store: { ...plainStore(), get: down } }).conversation;
  expect(await outcome(unreadable, "search", {})).toBe("deny guard_error");
  expect(await read(unreadable.render(ReadableStream.from([IMAGE])))).toContain("could not be checked");
  const unwritable = start(HELPDESK, { store: { ...plainStore(), add: down } }).conversation;
  expect((await unwritable.call("search", {}, () => [SECRET])).reasons).toEqual(["guard_error"]);
  await expect(unwritable.retrieve([SECRET])).rejects.toThrow("could not be checked");
});

test("a conversation and store entries of format 1 open whole", async () => {
  const { policy, saved, entries } = JSON.parse(
    readFileSync(new URL("../fixtures/format-1/guard.json", import.meta.url), "utf8"),
  );
  const { guard, conversation } = start(policy, { store: plainStore(entries) }, { user: "ada", tenant: "acme", saved });
  await conversation.retrieve([]);
  expect(conversation.toJSON()).toMatchObject(saved);
  for (const to of ["sam", "eve", "bob"]) expect(await outcome(conversation, "pay", { to })).toBe("ran");
  expect(await conversation.approve(saved.pending[0].id)).toBe(true);
  expect(await outcome(conversation, "pay", { to: "li" })).toBe("ran");
  expect(await outcome(conversation, "pay", { to: "bob" })).toBe("ask untrusted_content");
  expect(await guard.write("order", [{ run: () => 8 }])).toEqual({ status: "done", results: [7], repeated: true });
});
