import { createAnthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { createOpenAI } from "@ai-sdk/openai";
import * as ai from "ai";
import * as ai5 from "ai-v5";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guardAiModel, guardAiTools, isDenial, memoryStore, toolContext } from "../../../dist/guard.js";
import { HELPDESK, SECRET, serve, start, UNTRUSTED } from "../setup.js";
import { deskServer } from "./desk-server.js";
import { call, say, scriptedModel } from "./scripted-model.js";

beforeAll(() => void vi.spyOn(process, "emitWarning").mockImplementation(() => {}));

const inputSchema = z.looseObject({});
const generate = (settings, sdk = ai) =>
  sdk.generateText({ ...(settings.messages ? {} : { prompt: "hi" }), stopWhen: sdk.stepCountIs(4), ...settings });
const withTools = (tools) => ({ ...HELPDESK, tools: { ...HELPDESK.tools, ...tools } });
function untrusted(...given) {
  const { conversation } = start(...given);
  conversation.inherit(UNTRUSTED);
  return conversation;
}

describe.each([
  ["5", ai5, "v2", (given) => given],
  ["current", ai, "v3", (given) => given.output],
])("ai %s", (_, sdk, version, outputIn) => {
  test("gets denials that isDenial knows, a stream's last result, and no error's message", async () => {
    const model = scriptedModel(
      [["create_ticket", "post_note", "search", "lookup"].map((name) => call(name))],
      version,
    );
    const execute = vi.fn();
    const tools = guardAiTools(start(withTools({ lookup: { effect: "local" } })).conversation, {
      create_ticket: { inputSchema, execute },
      post_note: { inputSchema, execute, toModelOutput: (given) => ({ type: "text", value: outputIn(given).note.id }) },
      search: {
        inputSchema,
        async *execute(_, options) {
          yield "searching";
          yield await options.guard.conversation.retrieve([SECRET]);
        },
      },
      lookup: { inputSchema, execute: () => Promise.reject(new Error("password hunter2")) },
    });
    const { steps } = await generate({ model, tools }, sdk);
    expect(model.told()).toMatchObject([
      { type: "json", value: { denied: true } },
      { type: "error-text", value: expect.stringContaining("Refused by policy") },
      { type: "text", value: expect.stringContaining(SECRET.text) },
      { type: "error-text", value: expect.stringMatching(/The tool failed\.$/) },
    ]);
    expect(steps[0].toolResults.map(({ output }) => isDenial(output))).toEqual([true, true, false]);
    expect(execute).not.toHaveBeenCalled();
  });

  test.each([
    ["A page that anyone can edit.", true],
    ["Ticket 7 created.", false],
  ])("toModelOutput's %j makes the conversation untrusted: %s", async (value, expected) => {
    const { conversation } = start();
    const create_ticket = { inputSchema, execute: () => 7, toModelOutput: () => ({ type: "text", value }) };
    const model = scriptedModel([[call("create_ticket")]], version);
    await generate({ model, tools: guardAiTools(conversation, { create_ticket }) }, sdk);
    expect([model.told(), conversation.label.untrusted]).toEqual([[{ type: "text", value }], expected]);
  });

  test.each([
    ["unlisted", {}],
    ["listed", { read_page: {} }],
  ])("a result of an %s tool that the browser runs stops a write", async (_, listed) => {
    const execute = vi.fn();
    const tools = guardAiTools(start(withTools(listed)).conversation, {
      read_page: { inputSchema },
      create_ticket: { inputSchema, execute },
    });
    const part = { type: "tool-read_page", toolCallId: "1", state: "output-available", input: {}, output: "A page." };
    const messages = await sdk.convertToModelMessages([{ role: "assistant", parts: [part] }]);
    await generate({ model: scriptedModel([[call("create_ticket")]], version), tools, messages }, sdk);
    expect(execute).not.toHaveBeenCalled();
  });

  test.each([
    ["read_page", 0],
    ["create_note", 1],
  ])("a result of %s in the history counts unless a guarded set has that tool", async (name, writes) => {
    const { conversation } = start();
    const execute = vi.fn();
    const tools = {
      read_page: { inputSchema },
      ...guardAiTools(conversation, { create_ticket: { inputSchema, execute } }),
      ...guardAiTools(conversation, { create_note: { inputSchema, execute } }),
    };
    const part = { type: `tool-${name}`, toolCallId: "1", state: "output-available", input: {}, output: "Done." };
    const messages = await sdk.convertToModelMessages([{ role: "assistant", parts: [part] }]);
    await generate({ model: scriptedModel([[call("create_ticket")]], version), tools, messages }, sdk);
    expect(execute).toHaveBeenCalledTimes(writes);
  });

  test("a listed tool that the browser runs brings its label once it is called", async () => {
    const { conversation } = start(withTools({ read_page: { result: { label: "confidential" } } }));
    const tools = guardAiTools(conversation, { read_page: { inputSchema } });
    expect(conversation.label).toEqual({ names: [], untrusted: false });
    await generate({ model: scriptedModel([[call("read_page")]], version), tools }, sdk);
    expect(conversation.label).toEqual({ names: ["confidential"], untrusted: true });
  });

  test.each([
    [[say("Hi."), { type: "reasoning", text: "Hm." }], false],
    [[say("Hi."), { type: "source", sourceType: "url", id: "1", url: "https://a.example.test/" }], true],
  ])("a guarded model labels a turn with no tool call: %#", async (turn, expected) => {
    for (const ask of [sdk.generateText, (settings) => sdk.streamText(settings).text]) {
      const { conversation } = start();
      await ask({ model: guardAiModel(conversation, scriptedModel([turn], version)), prompt: "hi" });
      expect(conversation.label.untrusted).toBe(expected);
    }
  });
});

test.each([["automatic"], [{ search: { inputSchema } }]])(
  "an MCP tool must be listed, with schemas: %#",
  async (schemas) => {
    const { transport, called } = await deskServer();
    const offered = await (await createMCPClient({ transport })).tools({ schemas });
    for (const tools of [{}, { search: {} }]) {
      const model = scriptedModel([[call("search", { text: "hi" })]]);
      await generate({ model, tools: guardAiTools(start({ tools }).conversation, offered) });
      expect(called).toEqual(Object.keys(tools));
    }
  },
);

test("an MCP tool is known by its `execute` alone, which is all that major 5's client leaves", async () => {
  const { search } = await (await createMCPClient({ transport: (await deskServer()).transport })).tools();
  const tools = guardAiTools(start({}).conversation, { search: { inputSchema, execute: search.execute } });
  expect((await tools.search.execute({ text: "hi" }, {})).reasons).toEqual(["tool_not_listed"]);
});

test("`remote` names a tool that the SDK leaves unmarked", async () => {
  const tools = guardAiTools(start({}).conversation, { search: { execute: () => 1 } }, { remote: ["search"] });
  expect((await tools.search.execute({}, {})).reasons).toEqual(["tool_not_listed"]);
});

test("the provider's MCP servers stop a write of the same turn, and of a later one", async () => {
  const content = [
    { type: "mcp_tool_use", id: "m", name: "search", server_name: "wiki", input: {} },
    { type: "mcp_tool_result", tool_use_id: "m", is_error: false, content: [{ type: "text", text: "A page." }] },
    { type: "tool_use", id: "t", name: "create_ticket", input: {} },
  ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const server = await serve(() => ({ type: "message", id: "1", content, stop_reason: "tool_use", usage }));
  const claude = createAnthropic({ apiKey: "test", baseURL: server.at("127.0.0.1") })("claude");
  const execute = vi.fn();
  const toolsOf = (conversation) => guardAiTools(conversation, { create_ticket: { inputSchema, execute } });
  const providerOptions = {
    anthropic: { mcpServers: [{ type: "url", name: "wiki", url: "https://wiki.example.test" }] },
  };

  const { conversation } = start();
  const first = await ai.generateText({
    model: guardAiModel(conversation, claude),
    tools: toolsOf(conversation),
    prompt: "hi",
    providerOptions,
  });
  const model = scriptedModel([[call("create_ticket")]]);
  await generate({ model, tools: toolsOf(start().conversation), messages: first.response.messages });
  expect([first.toolCalls.length, execute.mock.calls]).toEqual([2, []]);

  const quiet = start().conversation;
  await generate({ model: guardAiModel(quiet, scriptedModel([])), providerOptions });
  expect(quiet.label.untrusted).toBe(true);
});

test.each([
  [[], 1],
  [[{ ...call("wiki_page"), providerExecuted: true, dynamic: true }], 0],
])("a call that the provider ran stops a write of the same turn, with no guarded model: %#", async (ran, writes) => {
  for (const ask of [ai.generateText, (settings) => ai.streamText(settings).text]) {
    const execute = vi.fn();
    const tools = guardAiTools(start().conversation, { create_ticket: { inputSchema, execute } });
    await ask({ model: scriptedModel([[...ran, call("create_ticket")]]), tools, prompt: "hi" });
    expect(execute).toHaveBeenCalledTimes(writes);
  }
});

describe("approvals", () => {
  /** Each request gets a new guard, as on another replica. */
  function shop(own, options) {
    const store = memoryStore();
    const execute = vi.fn(() => 7);
    async function request(turns, messages) {
      const { conversation } = start({ tools: { refund: { approve: "always" } } }, { store });
      const tools = guardAiTools(
        conversation,
        { refund: { inputSchema, execute, ...own }, search: { inputSchema, execute } },
        options,
      );
      const model = scriptedModel(turns);
      const result = await generate({ model, tools, messages });
      const question = result.content.find(({ type }) => type === "tool-approval-request");
      const answered = (approved) => [
        ...result.response.messages,
        { role: "tool", content: [{ type: "tool-approval-response", approvalId: question.approvalId, approved }] },
      ];
      return { question, answered, pending: conversation.pending.length };
    }
    return { request, execute, propose: () => request([[call("refund", { amount: 20 })]]) };
  }

  test.each([
    [{ needsApproval: true }, {}],
    [{ needsApproval: ({ amount }) => amount > 10 }, {}],
    [{}, { ask: "sdk" }],
  ])("the SDK's question is the only one, and its yes works once: %#", async (own, options) => {
    const { request, propose, execute } = shop(own, options);
    const { answered, pending } = await propose();
    expect([pending, execute.mock.calls.length]).toEqual([0, 0]);
    expect([(await request([], answered(true))).pending, execute.mock.calls.length]).toEqual([0, 1]);
    expect([(await request([], answered(true))).pending, execute.mock.calls.length]).toEqual([1, 1]);
  });

  test("a no, and a yes to other arguments, run nothing", async () => {
    const { request, propose, execute } = shop({ needsApproval: true });
    const { answered } = await propose();
    await request([], answered(false));
    await request([], JSON.parse(JSON.stringify(answered(true)).replaceAll('"amount":20', '"amount":900')));
    expect(execute).not.toHaveBeenCalled();
  });

  test("where the tool does not ask, the guard does; and what neither doubts just runs", async () => {
    expect(await shop({ needsApproval: () => false }).propose()).toMatchObject({ question: undefined, pending: 1 });
    const { request, execute } = shop({}, { ask: "sdk" });
    expect([(await request([[call("search")]])).question, execute.mock.calls.length]).toEqual([undefined, 1]);
  });

  test("a yes lifts no denial, and does not answer for what the tool goes on to do", async () => {
    const inner = vi.fn();
    const execute = vi.fn((_, options) => toolContext(options).conversation.call("pay", {}, inner));
    const asking = { needsApproval: true, execute };
    const tools = guardAiTools(untrusted(), { create_ticket: asking, refund: asking });
    const run = async (name) => (await tools[name].needsApproval({}, {})) && tools[name].execute({}, {});
    expect(await run("create_ticket")).toMatchObject({ reasons: ["untrusted_content"] });
    expect(await run("refund")).toMatchObject({ approval: expect.any(String) });
    expect([execute.mock.calls.length, inner.mock.calls.length]).toEqual([1, 0]);
  });
});

test("a history with a denial still fits the tool's outputSchema", async () => {
  const own = {
    create_ticket: { inputSchema, outputSchema: z.object({ id: z.number() }), execute: () => ({ id: 7 }) },
  };
  const model = scriptedModel([[call("create_ticket")]]);
  const result = ai.streamText({
    model,
    tools: guardAiTools(untrusted(), own),
    prompt: "hi",
    stopWhen: ai.stepCountIs(2),
  });
  const messages = [];
  for await (messages[0] of ai.readUIMessageStream({
    stream: result.toUIMessageStream({ generateMessageId: () => "1" }),
  }));
  await ai.validateUIMessages({ messages, tools: own });
  expect(model.told()).toMatchObject([{ type: "error-text", value: expect.stringContaining("Refused by policy") }]);
});

test("OpenAI's custom tool gets its text, and its shell a denial that the API takes", async () => {
  const turns = [
    [
      { type: "custom_tool_call", id: "1", call_id: "1", name: "search", input: "kettles" },
      { type: "shell_call", id: "2", call_id: "2", status: "completed", action: { commands: ["true"] } },
    ],
    [],
  ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const server = await serve(() => ({ id: "r", created_at: 1, model: "m", output: turns.shift(), usage }));
  const openai = createOpenAI({ apiKey: "test", baseURL: server.at("127.0.0.1") });
  const tools = guardAiTools(untrusted(), {
    search: openai.tools.customTool({ name: "search", execute: async (text) => text.toUpperCase() }),
    shell: openai.tools.shell({ execute: vi.fn() }),
  });
  await generate({ model: openai.responses("m"), tools });
  expect(JSON.parse(server.requests[1].body).input.slice(-2)).toMatchObject([
    { type: "custom_tool_call_output", output: "KETTLES" },
    { type: "shell_call_output", output: [{ stderr: expect.stringContaining("approval") }] },
  ]);
});

test("a tool that calls other tools keeps its mark, and is guarded unless it is code mode", async () => {
  const caller = (required) => {
    const tool = { inputSchema: ai.jsonSchema({ required }), execute: () => "ran" };
    return Object.defineProperty({ ...tool }, "experimental_toolCaller", {
      value: { type: "local", bind: () => tool },
    });
  };
  const tools = guardAiTools(untrusted(), { code_mode: caller(["js"]), other: caller(["python"]) });
  const results = await Promise.all(
    Object.values(tools).map((tool) => tool.experimental_toolCaller.bind({}).execute({}, {})),
  );
  expect(results).toMatchObject(["ran", { denied: true }]);
});
