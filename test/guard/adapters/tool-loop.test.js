import Anthropic from "@anthropic-ai/sdk";
import OldAnthropic from "anthropic-v0";
import OpenAI from "openai";
import OldOpenAI from "openai-v4";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  answerAnthropic,
  answerOpenAiChat,
  answerOpenAiResponse,
  guardAiTools,
  noteReply,
  noteRequest,
  warnOfHostedTools,
} from "../../../dist/guard.js";
import { HELPDESK, SECRET, serve, start, warningsOf } from "../setup.js";

const OPENAI = Object.entries({ 4: OldOpenAI, current: OpenAI });
const ANTHROPIC = Object.entries({ 0: OldAnthropic, current: Anthropic });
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

test.each(OPENAI)("Chat Completions, with openai %s", async (_, OpenAI) => {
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

test.each(OPENAI)("Responses, with openai %s", async (_, OpenAI) => {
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

test.each(ANTHROPIC)("Messages, with Anthropic's SDK %s", async (_, Anthropic) => {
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

async function isUntrustedAfter(act, policy) {
  const { conversation } = start(policy);
  await warningsOf(() => act(conversation));
  return conversation.label.untrusted;
}
const cited = (type) => ({ type: "message", content: [{ type: "output_text", annotations: [{ type }] }] });

test.each([
  ...["shell_call", "shell_call_output", "mcp_list_tools", "tool_search_output", "next_year"].map((type) => ({ type })),
  { type: "custom_tool_call", name: "left_to_the_app", input: "" },
  cited("file_citation"),
])("a response with %j is untrusted", async (item) => {
  expect(await isUntrustedAfter((c) => answerOpenAiResponse(c, {}, { output: [item] }))).toBe(true);
});

test.each([
  { type: "mcp_tool_listing" },
  { type: "web_search_tool_result", tool_use_id: "of-an-earlier-turn" },
  { type: "text", citations: [{ type: "web_search_result_location" }] },
  { type: "next_year" },
])("Anthropic's message with %j is untrusted", async (block) => {
  expect(await isUntrustedAfter((c) => answerAnthropic(c, {}, { content: [block] }))).toBe(true);
});

test.each([
  { context: { citations: [{ content: "Azure's own search found this." }] } },
  { executed_tools: [{ id: 1 }] },
])("a chat message with %j is untrusted", async (fields) => {
  expect(await isUntrustedAfter((c) => answerOpenAiChat(c, {}, { content: "Hi.", ...fields }))).toBe(true);
});

test("a turn with no tool call is labelled by its request or its reply", async () => {
  const requests = [
    { web_search_options: {} },
    { data_sources: [{}] },
    { mcp_servers: [{}] },
    { tools: [{ type: "mcp" }] },
  ];
  for (const request of requests) expect(await isUntrustedAfter((c) => noteRequest(c, request))).toBe(true);
  const replies = [
    { choices: [{ message: { annotations: [{ type: "url_citation" }] } }] },
    { choices: [{ delta: { context: { intent: "a" } } }] },
    { choices: [{ message: { content: "Hi." } }], citations: ["https://a.example.test"] },
    { output: [cited("url_citation")] },
  ];
  for (const reply of replies) expect(await isUntrustedAfter((c) => noteReply(c, reply))).toBe(true);
});

test("what is the model's or the app's own stays trusted", async () => {
  const message = {
    role: "assistant",
    content: "Hi.",
    refusal: null,
    annotations: [],
    reasoning_content: "Hm.",
    x: { y: null },
  };
  const blocks = [{ type: "thinking" }, { type: "text", citations: [{ type: "char_location" }] }];
  const own = (c) => {
    noteRequest(c, {
      tools: [{ type: "namespace" }, { name: "a" }, { type: "shell", environment: { type: "local" } }],
    });
    noteReply(c, { id: "1", usage: { total_tokens: 2 }, choices: [{ message }] });
    noteReply(c, { output: [{ type: "reasoning" }, { type: "message", content: [{ annotations: [] }] }] });
    noteReply(c, { type: "message", id: "1", model: "m", content: blocks });
  };
  expect(await isUntrustedAfter(own)).toBe(false);
});

test("a hosted tool takes its label from the policy, and an MCP server cannot choose the entry", async () => {
  const policy = { ...HELPDESK, tools: { file_search: { result: { label: "confidential", untrusted: false } } } };
  const { conversation } = start(policy);
  await warningsOf(() => noteReply(conversation, { output: [{ type: "file_search_call" }, cited("file_citation")] }));
  expect(conversation.label).toEqual({ names: ["confidential"], untrusted: false });
  const content = [{ type: "mcp_tool_use", name: "file_search" }];
  expect(await isUntrustedAfter((c) => noteReply(c, { content }), policy)).toBe(true);
});

test("a tool in a namespace is not the tool of its bare name", async () => {
  const tools = { search: () => "bare", "wiki.search": () => "wiki" };
  const call = (namespace) => ({ type: "function_call", call_id: "1", name: "search", namespace, arguments: "{}" });
  const output = [call("slack"), call("wiki"), call(undefined)];
  expect((await answerOpenAiResponse(start().conversation, tools, { output })).map((item) => item.output)).toEqual([
    expect.stringContaining("unknown_tool"),
    "wiki",
    "bare",
  ]);
  const content = [{ type: "tool_use", id: "1", name: "search", toolset_name: "slack", input: {} }];
  expect(await answerAnthropic(start().conversation, tools, { content })).toMatchObject([{ is_error: true }]);
});

test("a custom tool gets its text as `input`", async () => {
  const tools = { search: ({ input }) => input.toUpperCase() };
  const custom = { name: "search", input: "hi" };
  expect(await answerOpenAiChat(start().conversation, tools, { tool_calls: [{ id: "1", custom }] })).toEqual([
    { role: "tool", tool_call_id: "1", content: "HI" },
  ]);
  const output = [{ type: "custom_tool_call", call_id: "1", ...custom }];
  expect(await answerOpenAiResponse(start().conversation, tools, { output })).toEqual([
    { type: "custom_tool_call_output", call_id: "1", output: "HI" },
  ]);
});
