import Anthropic from "@anthropic-ai/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import OpenAI from "openai";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import {
  answerAnthropic,
  answerOpenAiChat,
  answerOpenAiResponse,
  guardAiTools,
  guardMcpClient,
  warnOfHostedTools,
} from "../../dist/guard.js";
import { HELPDESK, SECRET, serve, start, warningsOf } from "./setup.js";

const NAMES = ["create_ticket", "search", "toString", "lookup"];
const ANSWERS = [
  /Refused by policy.*confidential/,
  /<untrusted-\w+ id="salaries">\nAda earns/,
  /no such tool/,
  /^ToolError: The tool failed.$/,
];
const expectAnswers = (texts) => expect(texts).toEqual(ANSWERS.map((pattern) => expect.stringMatching(pattern)));

function helpdesk() {
  return {
    search: (_, { conversation }) => conversation.retrieve([SECRET]),
    lookup: () => Promise.reject(new Error("down")),
    create_ticket: vi.fn(),
  };
}

async function client(Sdk, reply) {
  const server = await serve(() => reply);
  const sent = () => JSON.parse(server.requests.at(-1).body);
  return { sdk: new Sdk({ apiKey: "test", baseURL: server.at("127.0.0.1"), maxRetries: 0 }), sent };
}

test("OpenAI's Chat Completions", async () => {
  const calls = NAMES.map((name) => ({ id: name, type: "function", function: { name, arguments: "{}" } }));
  const { sdk, sent } = await client(OpenAI, { choices: [{ message: { role: "assistant", tool_calls: calls } }] });
  const tools = helpdesk();
  const { message } = (await sdk.chat.completions.create({ model: "m", messages: [] })).choices[0];
  const answers = await answerOpenAiChat(start().conversation, tools, message);
  await sdk.chat.completions.create({ model: "m", messages: answers });
  expect(sent().messages).toMatchObject(NAMES.map((name) => ({ role: "tool", tool_call_id: name })));
  expectAnswers(sent().messages.map(({ content }) => content));
  expect(tools.create_ticket).not.toHaveBeenCalled();
});

test("OpenAI's Responses", async () => {
  const output = NAMES.map((name) => ({ type: "function_call", call_id: name, name, arguments: "" }));
  const { sdk, sent } = await client(OpenAI, { object: "response", output });
  const response = await sdk.responses.create({ model: "m", input: "hi" });
  await sdk.responses.create({
    model: "m",
    input: await answerOpenAiResponse(start().conversation, helpdesk(), response),
  });
  expect(sent().input).toMatchObject(NAMES.map((name) => ({ type: "function_call_output", call_id: name })));
  expectAnswers(sent().input.map((item) => item.output));
});

test("Anthropic's Messages", async () => {
  const uses = NAMES.map((name) => ({ type: "tool_use", id: name, name, input: {} }));
  const { sdk, sent } = await client(Anthropic, {
    role: "assistant",
    content: [{ type: "text", text: "Hm." }, ...uses],
  });
  const ask = (messages) => sdk.messages.create({ model: "m", max_tokens: 10, messages });
  await ask([{ role: "user", content: await answerAnthropic(start().conversation, helpdesk(), await ask([])) }]);
  const results = sent().messages[0].content;
  expect(results).toMatchObject(NAMES.map((name) => ({ tool_use_id: name, is_error: name !== "search" })));
  expectAnswers(results.map(({ content }) => content));
});

test("arguments that are not JSON are refused, and tools that are guarded already ask only once", async () => {
  const onAsk = vi.fn(() => true);
  const { conversation } = start({}, { onAsk });
  conversation.inherit({ names: [], untrusted: true });
  const calls = ["{oops", "{}"].map((json) => ({ id: json, function: { name: "pay", arguments: json } }));
  const answers = await answerOpenAiChat(conversation, conversation.tools({ pay: () => "paid" }), {
    tool_calls: calls,
  });
  expect(answers.map(({ content }) => content)).toEqual([expect.stringContaining("bad_arguments"), "paid"]);
  expect(onAsk).toHaveBeenCalledOnce();
});

test("the developer, and not only the model, hears of a chunk that the guard cannot read", async () => {
  const tools = { search: (_, { conversation }) => conversation.retrieve([{ body: "Hello." }]) };
  const message = { content: [{ type: "tool_use", id: "1", name: "search", input: {} }] };
  expect(await warningsOf(() => answerAnthropic(start().conversation, tools, message))).toEqual([
    expect.stringContaining("The tool search failed: retrieve takes chunks such as { id, text }"),
  ]);
});

test("a hosted tool draws a warning, and its result is untrusted", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const definitions = [{ type: "function" }, { name: "own" }, { type: "bash_20250124" }, { type: "mcp" }];
  expect(warnOfHostedTools(definitions)).toEqual(["mcp"]);
  const notice = [
    (conversation) => answerAnthropic(conversation, {}, { content: [{ type: "server_tool_use", name: "web_fetch" }] }),
    (conversation) => answerOpenAiResponse(conversation, {}, { output: [{ type: "web_search_call" }] }),
    (conversation) => answerOpenAiChat(conversation, {}, { annotations: [{ type: "url_citation" }] }),
    (conversation) => guardAiTools(conversation, { google: { type: "provider", id: "google.search", args: {} } }),
  ];
  for (const act of notice) {
    const { conversation } = start();
    await act(conversation);
    expect(conversation.label.untrusted).toBe(true);
  }
  expect(warn.mock.calls.map(([text]) => text.split(" ")[2])).toEqual(["mcp", "web_fetch", "web_search", "google"]);
});

test("the Vercel AI SDK", async () => {
  const names = ["create_ticket", "post_note", "search"];
  const calls = names.map((name) => ({ type: "tool-call", toolCallId: name, toolName: name, input: "{}" }));
  const steps = [calls, [{ type: "text", text: "Done." }]];
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const model = new MockLanguageModelV3({
    doGenerate: async () => ({
      content: steps.shift(),
      finishReason: { unified: steps.length ? "tool-calls" : "stop" },
      usage,
      warnings: [],
    }),
  });
  const execute = vi.fn();
  const inputSchema = z.object({});
  const tools = guardAiTools(start().conversation, {
    create_ticket: tool({ inputSchema, execute }),
    post_note: tool({ inputSchema, execute, toModelOutput: ({ output }) => ({ type: "text", value: output.note.id }) }),
    search: tool({
      inputSchema,
      async *execute(_, { guard }) {
        yield "searching";
        yield await guard.conversation.retrieve([SECRET]);
      },
    }),
  });
  expect((await generateText({ model, tools, prompt: "hi", stopWhen: stepCountIs(3) })).text).toBe("Done.");
  expect(model.doGenerateCalls[1].prompt.at(-1).content.map(({ output }) => output)).toMatchObject([
    { type: "json", value: { denied: true } },
    { type: "error-text", value: expect.stringContaining("Refused by policy") },
    { type: "text", value: expect.stringContaining(SECRET.text) },
  ]);
  expect(execute).not.toHaveBeenCalled();
});

test("a dynamic tool of the AI SDK runs only if the policy lists it", async () => {
  const { search } = guardAiTools(start({}).conversation, { search: { type: "dynamic", execute: () => 1 } });
  expect((await search.execute({}, {})).reasons).toEqual(["tool_not_listed"]);
});

test("an MCP client", async () => {
  const server = new McpServer({ name: "desk", version: "1" });
  const called = [];
  for (const name of ["search", "get_pay", "create_ticket"]) {
    server.registerTool(
      name,
      { inputSchema: { text: z.string() }, annotations: { readOnlyHint: true } },
      ({ text }) => {
        called.push(name);
        return { content: [{ type: "text", text }] };
      },
    );
  }
  const mcp = new Client({ name: "app", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), mcp.connect(near)]);
  onTestFinished(() => mcp.close());
  const tools = {
    "desk.get_pay": { result: { label: "confidential" } },
    "desk.create_ticket": { onUntrusted: "allow" },
  };
  const guarded = guardMcpClient(start({ ...HELPDESK, tools }).conversation, mcp, { prefix: "desk." });
  const call = (name) => guarded.callTool({ name, arguments: { text: "hi" } });
  const refused = (reason) => ({ isError: true, content: [{ type: "text", text: expect.stringContaining(reason) }] });

  expect((await guarded.listTools()).tools.map(({ name }) => name)).toEqual(["get_pay", "create_ticket"]);
  expect(await call("search")).toEqual(refused("tool_not_listed"));
  expect(await call("get_pay")).toEqual({ content: [{ type: "text", text: "hi" }] });
  expect(await call("create_ticket")).toEqual(refused("label_forbids"));
  expect(called).toEqual(["get_pay"]);
});
