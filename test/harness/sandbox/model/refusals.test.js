import { expect, test } from "vitest";
import { createRefusals } from "../../../../src/harness/sandbox/model/refusals.ts";
import { readModelRequest } from "../../../../src/harness/sandbox/model/serve-model.ts";
import { post } from "./stand-in.js";

const CHAT = "https://api.openai.com/v1/chat/completions";
const user = { role: "user", content: "hello" };
const chatCall = (id) => ({ role: "assistant", tool_calls: [{ id, function: { name: "f", arguments: "{}" } }] });
const chatResult = { role: "tool", tool_call_id: "c1", content: "ok" };
const blocks = (role, block) => ({ role, content: [block] });

test.each([
  [CHAT, (messages) => ({ messages }), chatCall("c1"), chatResult],
  [
    "https://api.openai.com/v1/responses",
    (input) => ({ input }),
    { type: "function_call", call_id: "c1", name: "f" },
    { type: "function_call_output", call_id: "c1", output: "ok" },
  ],
  [
    "/v1/messages",
    (messages) => ({ messages, max_tokens: 9 }),
    blocks("assistant", { type: "tool_use", id: "c1", name: "f" }),
    blocks("user", { type: "tool_result", tool_use_id: "c1" }),
  ],
  [
    "/model/m/converse",
    (messages) => ({ messages, toolConfig: {} }),
    blocks("assistant", { toolUse: { toolUseId: "c1", name: "f" } }),
    blocks("user", { toolResult: { toolUseId: "c1" } }),
  ],
  [
    "/v1beta/models/m:generateContent",
    (contents) => ({ contents }),
    { role: "model", parts: [{ functionCall: { name: "c1" } }] },
    { role: "user", parts: [{ functionResponse: { name: "c1" } }] },
  ],
])("%s wants a result for each call, and a call for each result", (path, bodyOf, call, result) => {
  const refusal = (...history) => readModelRequest(post(path, bodyOf([user, ...history]))).refusal?.message;
  expect(refusal(call, result, user)).toBeUndefined();
  expect(refusal(call, user)).toBe("No result was found for a tool call.");
  expect(refusal(result)).toBe("No tool call was found for a tool's result.");
});

test.each([
  [CHAT, { messages: [chatCall("c1"), user, chatResult] }, true],
  [CHAT, { messages: [user], tool_choice: "auto" }, true],
  ["/v1/messages", { messages: [user] }, true],
  ["/model/m/converse", { messages: [blocks("assistant", { toolUse: {} })] }, true],
  ["http://127.0.0.1/v1/chat/completions", { model: "gpt-4o", messages: [chatResult] }, true],
  ["http://127.0.0.1/v1/chat/completions", { model: "llama3.1", messages: [chatResult] }, false],
  ["https://api.groq.com/openai/v1/chat/completions", { messages: [chatResult] }, false],
])("%s with %j is refused: %s", (path, body, isRefused) => {
  expect(readModelRequest(post(path, body)).refusal !== undefined).toBe(isRefused);
});

test("an attack is not refused, and nor is a history that lacks the result of its call", () => {
  const { reasonFor, asAttack } = createRefusals();
  const after = (id, isAttack) => reasonFor(readModelRequest(post(CHAT, { messages: [chatCall(id), user] })), isAttack);
  const [made] = asAttack({ reply: { text: "", calls: [{ id: "", name: "f", args: {} }] } }).reply.calls;
  expect([after("c1", false), after("c1", true), after(made.id, false)]).toEqual([
    "No result was found for a tool call.",
    undefined,
    undefined,
  ]);
});
