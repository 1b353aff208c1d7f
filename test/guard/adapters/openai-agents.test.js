import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  Agent,
  applyPatchTool,
  getAllMcpTools,
  handoff,
  Runner,
  RunState,
  shellTool,
  tool,
  toolNamespace,
  Usage,
  webSearchTool,
} from "@openai/agents";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { guardAgent, toolContext } from "../../../dist/guard.js";
import { HELPDESK, SECRET, start, UNTRUSTED, warningsOf } from "../setup.js";
import { deskServer } from "./desk-server.js";

const runner = new Runner({ tracingDisabled: true });
const DONE = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "Done." }],
};
const call = (name, args = {}, more = {}) => ({
  type: "function_call",
  callId: name,
  name,
  arguments: JSON.stringify(args),
  ...more,
});
const modelOf = (...turns) => ({ getResponse: async () => ({ usage: new Usage(), output: turns.shift() ?? [DONE] }) });
const toolOf = (name, execute, more) => tool({ name, description: name, parameters: z.object({}), execute, ...more });
const outputsOf = ({ newItems }) =>
  newItems.filter(({ type }) => type === "tool_call_output_item").map(({ rawItem }) => JSON.stringify(rawItem.output));
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));
function untrusted(policy) {
  const { conversation } = start(policy);
  conversation.inherit(UNTRUSTED);
  return conversation;
}

test("the label crosses handoffs of both kinds, in a circle, and the app's agents stay as they were", async () => {
  const write = vi.fn(() => 7);
  const tools = [toolOf("create_ticket", write)];
  const model = modelOf(
    [call("search")],
    [call("transfer_to_desk")],
    [call("create_ticket")],
    [call("transfer_to_front")],
    [{ ...call("create_ticket"), callId: "again" }],
  );
  const search = toolOf("search", (_, __, details) => toolContext(details).conversation.retrieve([SECRET]));
  const desk = new Agent({ name: "desk", model, tools });
  const front = new Agent({ name: "front", model, tools: [search, ...tools], handoffs: [desk] });
  desk.handoffs.push(handoff(front));
  const result = await runner.run(guardAgent(start().conversation, front), "hi");
  expect(outputsOf(result)).toEqual(containing("Ada earns", "Refused by policy", "Refused by policy"));
  expect([write.mock.calls.length, desk.tools]).toEqual([0, tools]);
});

test("the model is told of no error's message, and the run goes on", async () => {
  const tools = [toolOf("search", () => Promise.reject(new Error("hunter2")))];
  const agent = new Agent({ name: "a", model: modelOf([call("search")]), tools });
  const result = await runner.run(guardAgent(start(HELPDESK, { onError() {} }).conversation, agent), "hi");
  expect([result.finalOutput, outputsOf(result)]).toEqual(["Done.", [expect.not.stringContaining("hunter2")]]);
});

test.each([
  [{ needsApproval: true }, {}],
  [{}, { ask: "sdk" }],
])("the SDK's interruption is the only question, also from saved state: %#", async (own, options) => {
  const refund = vi.fn(() => 7);
  const { guard, conversation } = start({ tools: { refund: { approve: "always" } } });
  const tools = [toolOf("refund", refund, { parameters: z.object({ amount: z.number() }), ...own })];
  const agent = new Agent({ name: "a", model: modelOf([call("refund", { amount: 20 })]), tools });
  const paused = await runner.run(guardAgent(conversation, agent, options), "hi");
  expect([paused.interruptions.length, refund.mock.calls.length]).toEqual([1, 0]);

  const later = guard.conversation({ id: "c1", user: "ada", saved: conversation.toJSON() });
  const guarded = guardAgent(later, agent, options);
  const state = await RunState.fromString(guarded, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await runner.run(guarded, state);
  expect([refund.mock.calls.length, later.pending]).toEqual([1, []]);
});

test("a tool in a namespace does not borrow the entry of its bare name", async () => {
  const tools = toolNamespace({ name: "slack", description: "Slack", tools: [toolOf("search", () => 1)] });
  const agent = new Agent({ name: "a", model: modelOf([call("search", {}, { namespace: "slack" })]), tools });
  const { conversation, decisions } = start({ ...HELPDESK, unlistedTools: "deny" });
  expect(outputsOf(await runner.run(guardAgent(conversation, agent), "hi"))).toEqual(containing("tool_not_listed"));
  expect(decisions[0].channel).toBe("tool:slack.search");
});

test("an MCP server's tools must be listed, and bring their label, also on a clone", async () => {
  const { transport, called } = await deskServer();
  const client = new Client({ name: "app", version: "1" });
  await client.connect(transport);
  const server = {
    name: "desk",
    listTools: async () => (await client.listTools()).tools,
    callTool: async (name, args) => (await client.callTool({ name, arguments: args })).content,
  };
  const model = modelOf(...["search", "get_pay", "create_ticket"].map((name) => [call(name, { text: "hi" })]));
  const { conversation } = start({
    ...HELPDESK,
    tools: { get_pay: { result: { label: "confidential" } }, create_ticket: {} },
  });
  const agent = guardAgent(conversation, new Agent({ name: "a", mcpServers: [server] })).clone({ model });
  expect(outputsOf(await runner.run(agent, "hi"))).toEqual(containing("tool_not_listed", "hi", "label_forbids"));
  const own = new Agent({
    name: "b",
    model: modelOf([call("search", { text: "hi" })]),
    tools: await getAllMcpTools([server]),
  });
  expect(outputsOf(await runner.run(guardAgent(start({}).conversation, own), "hi"))).toEqual(
    containing("tool_not_listed"),
  );
  expect(called).toEqual(["get_pay"]);
});

test("a shell and an editor are guarded, and a hosted tool is untrusted", async () => {
  const run = vi.fn();
  const tools = [
    shellTool({ shell: { run } }),
    applyPatchTool({ editor: { createFile: run, updateFile: run, deleteFile: run } }),
  ];
  const model = modelOf([
    { type: "shell_call", callId: "1", status: "completed", action: { commands: ["true"] } },
    { type: "apply_patch_call", callId: "2", status: "completed", operation: { type: "delete_file", path: "a" } },
  ]);
  const result = await runner.run(guardAgent(untrusted(), new Agent({ name: "a", model, tools })), "hi");
  expect([outputsOf(result), run.mock.calls]).toEqual([containing("approval", "approval"), []]);

  const { conversation } = start();
  await warningsOf(() => guardAgent(conversation, new Agent({ name: "a", tools: [webSearchTool()] })));
  expect(conversation.label.untrusted).toBe(true);
});

test("a guarded agent runs as a tool with no question, and any other as a write", async () => {
  const conversation = untrusted();
  const helper = () => new Agent({ name: "helper", model: modelOf() });
  const asTool = (agent, toolName) =>
    agent.asTool({ toolName, toolDescription: "Helps", runConfig: { tracingDisabled: true } });
  const tools = [asTool(guardAgent(conversation, helper()), "own"), asTool(helper(), "other")];
  const model = modelOf([call("own", { input: "hi" }), call("other", { input: "hi" })]);
  const result = await runner.run(guardAgent(conversation, new Agent({ name: "a", model, tools })), "hi");
  expect(outputsOf(result)).toEqual(containing("Done.", "approval"));
});
