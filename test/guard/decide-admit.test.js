import { expect, test } from "vitest";
import { isDenial, memoryStore } from "../../dist/guard.js";
import { HELPDESK, outcome, SECRET, serve, start } from "./setup.js";

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

test("one process decides a call, and another admits its result", async () => {
  const store = memoryStore();
  const replica = () => start(HELPDESK, { store }).conversation;
  const decided = overTheWire(await replica().decide({ tool: "search", args: { query: "pay" } }));
  expect(decided).toEqual({ decision: "allow", tool: "search", args: { query: "pay" }, remote: false });
  expect(await replica().admit(decided, [SECRET, { ...SECRET, owner: "bob" }])).toEqual([SECRET]);
  const denied = overTheWire(await replica().decide({ tool: "create_ticket" }));
  expect(denied).toMatchObject({ decision: "deny", denial: { reasons: ["untrusted_content", "label_forbids"] } });
  expect(isDenial(denied.denial)).toBe(true);
  expect((await replica().admit({ tool: "search" }, new Error("hunter2"))).message).toBe("The tool failed.");
});

test("an approval travels with the decision, and is used up by it", async () => {
  const server = await serve();
  const { conversation } = start({ egress: { otherwise: "ask" } });
  const call = { tool: "http_get", args: { url: server.at("other.example.test") } };
  const asked = await conversation.decide(call);
  expect(asked).toMatchObject({ decision: "ask", request: call });
  expect(() => conversation.run(asked, () => 1)).toThrow("a call that decide has allowed");
  await conversation.approve(asked.request.id);
  const allowed = overTheWire(await conversation.decide(call));
  expect(await conversation.run(allowed, async ({ url }, { fetch }) => (await fetch(url)).json())).toBe("ok");
  expect((await conversation.decide(call)).decision).toBe("ask");
});

test("unless every call of a message may run, none may, and no approval is lost", async () => {
  const { conversation } = start({ tools: { pay: { approve: "always" } } });
  const calls = [{ tool: "note" }, { tool: "pay", args: { amount: 1 } }, { tool: "pay", args: { amount: 2 } }];
  const round = async () => (await conversation.decideAll(calls)).map(({ decision }) => decision);
  expect(await round()).toEqual(["deny", "ask", "ask"]);
  await conversation.approve(conversation.pending[0].id);
  expect(await round()).toEqual(["deny", "deny", "ask"]);
  await conversation.approve(conversation.pending[0].id);
  expect(await round()).toEqual(["allow", "allow", "allow"]);
  expect(await outcome(conversation, "pay", { amount: 1 })).toBe("ask approval_required");
});
