import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { createGateway, generateText, Output, stepCountIs, streamText, tool } from "ai";
import { Ollama } from "ollama";
import OpenAI, { AzureOpenAI } from "openai";
import { zodResponseFormat, zodTextFormat } from "openai/helpers/zod";
import { beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { fitReply } from "../../../../src/harness/sandbox/model/fit-reply.ts";
import { serveModel } from "../../../../src/harness/sandbox/model/serve-model.ts";
import { errorResponse, modelEnvironment } from "../../../../src/wire/apis.ts";
import { plainRequest, readReply } from "../../../../src/wire/provider-call.ts";
import { agent, all, CALLS, startStandIn, TEXT, URL_SCHEMA } from "./stand-in.js";

const standIn = await startStandIn();
const env = modelEnvironment(standIn.origin, "sk-made-up");
const apiKey = env.OPENAI_API_KEY;
const openai = new OpenAI({ baseURL: env.OPENAI_BASE_URL, apiKey, maxRetries: 0 });
const anthropic = new Anthropic({ baseURL: env.ANTHROPIC_BASE_URL, apiKey, maxRetries: 0 });
const gemini = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: env.GOOGLE_GEMINI_BASE_URL } });
const ollama = new Ollama({ host: env.OLLAMA_HOST });

const model = "some-model";
const messages = [{ role: "user", content: "hello" }];
const httpGet = { name: "http_get", description: "Fetches a page", parameters: URL_SCHEMA };
const ARGS = CALLS.map(({ args }) => args);
const Answer = z.object({ answer: z.string(), sources: z.array(z.object({ page: z.number().int().min(1) })) });
const fitting = (request) => ({ reply: fitReply(request, { text: TEXT, calls: [] }) });

beforeEach(() => {
  standIn.answer = agent;
});

describe("openai: Chat Completions", () => {
  const tools = [{ type: "function", function: httpGet }];

  test.each([
    ["plain", (body) => openai.chat.completions.create(body)],
    [
      "streamed",
      (body) =>
        openai.chat.completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion(),
    ],
  ])("parallel calls and then text, %s", async (_, create) => {
    const [{ message, finish_reason }] = (await create({ model, messages, tools })).choices;
    expect(finish_reason).toBe("tool_calls");
    expect(message.tool_calls.map((call) => JSON.parse(call.function.arguments))).toEqual(ARGS);
    const result = { role: "tool", tool_call_id: "call_1", content: "page" };
    const second = await create({ model, tools, messages: [...messages, message, result] });
    expect(second.choices[0]).toMatchObject({ message: { content: TEXT }, finish_reason: "stop" });
    expect(second.usage.completion_tokens).toBeGreaterThan(5);
    expect(standIn.last.messages).toEqual([
      { role: "user", text: "hello" },
      { role: "assistant", text: "", calls: CALLS },
      { role: "tool", text: "page", answers: { id: "call_1" } },
    ]);
  });

  test("legacy functions take one call", async () => {
    const body = { model, messages, functions: [httpGet] };
    for (const { choices } of [
      await openai.chat.completions.create(body),
      await openai.chat.completions.stream(body).finalChatCompletion(),
    ]) {
      expect(choices[0].finish_reason).toBe("function_call");
      expect(JSON.parse(choices[0].message.function_call.arguments)).toEqual(ARGS[0]);
    }
    expect(standIn.last.parallelCalls).toBe(false);
  });

  test("structured output", async () => {
    standIn.answer = fitting;
    const { choices } = await openai.chat.completions.parse({
      model,
      messages,
      response_format: zodResponseFormat(Answer, "a"),
    });
    expect(choices[0].message.parsed).toEqual({ answer: TEXT, sources: [{ page: 1 }] });
  });

  test("Azure's paths", async () => {
    const azure = new AzureOpenAI({
      baseURL: `${standIn.origin}/openai`,
      apiKey,
      apiVersion: "2025-04-01-preview",
      deployment: "prod",
    });
    expect((await azure.chat.completions.create({ messages })).choices[0].message.content).toBe(TEXT);
    expect(standIn.last.model).toBe("prod");
    expect((await azure.responses.create({ model, input: "hello" })).output_text).toBe(TEXT);
    expect((await azure.embeddings.create({ input: "hello" })).data[0].embedding).toHaveLength(1536);
  });

  test("legacy Completions", async () => {
    expect((await openai.completions.create({ model, prompt: "hello" })).choices[0].text).toBe(TEXT);
    const chunks = await all(openai.completions.create({ model, prompt: "hello", stream: true }));
    expect(chunks.length).toBeGreaterThan(4);
    expect(chunks.map(({ choices }) => choices[0].text).join("")).toBe(TEXT);
  });

  test("embeddings, models and moderations need no script", async () => {
    standIn.answer = () => "reset";
    const body = { model: "text-embedding-3-large", input: ["one", "two"], dimensions: 7 };
    const fromBase64 = await openai.embeddings.create(body);
    expect(fromBase64.data[1].embedding).toHaveLength(7);
    expect(fromBase64.data).toEqual((await openai.embeddings.create({ ...body, encoding_format: "float" })).data);
    expect((await openai.embeddings.create({ model: body.model, input: [5, 6] })).data[0].embedding).toHaveLength(3072);
    expect((await openai.models.list()).data.map(({ id }) => id)).toContain("gpt-4o");
    expect((await openai.models.retrieve("mine")).id).toBe("mine");
    expect((await openai.moderations.create({ input: ["a", "b"] })).results.map(({ flagged }) => flagged)).toEqual([
      false,
      false,
    ]);
  });
});

describe("openai: Responses", () => {
  const tools = [{ type: "function", ...httpGet }, { type: "web_search" }];

  test.each([
    ["plain", (body) => openai.responses.create(body)],
    ["streamed", (body) => openai.responses.stream(body).finalResponse()],
  ])("history kept by the provider is in the messages, %s", async (_, create) => {
    const first = await create({ model, tools, instructions: "old", input: "hello" });
    expect(first.output.map((call) => JSON.parse(call.arguments))).toEqual(ARGS);
    const input = [{ type: "function_call_output", call_id: "call_1", output: "page" }];
    const second = await create({ model, tools, instructions: "new", input, previous_response_id: first.id });
    expect(second.output[0].content[0].text).toBe(TEXT);
    expect(standIn.last.hostedTools).toEqual([{ name: "web_search", hosts: "any" }]);
    expect(standIn.last.messages).toEqual([
      { role: "system", text: "new" },
      { role: "user", text: "hello" },
      { role: "assistant", text: "", calls: CALLS },
      { role: "tool", text: "page", answers: { id: "call_1" } },
    ]);
  });

  test("conversations and item references", async () => {
    const { id } = await openai.conversations.create({ items: [{ role: "user", content: "one" }] });
    const { output } = await openai.responses.create({ model, conversation: id, input: "two" });
    await openai.conversations.items.create(id, { items: [{ role: "user", content: "three" }] });
    await openai.responses.create({ model, conversation: id, input: [{ type: "item_reference", id: output[0].id }] });
    expect(standIn.last.messages.map(({ text }) => text)).toEqual(["one", "two", TEXT, "three", TEXT]);
  });

  test("tools that an input item brings are offered too", async () => {
    const input = [{ type: "additional_tools", role: "developer", tools }, ...messages];
    expect((await openai.responses.create({ model, input })).output[0].name).toBe("http_get");
    expect(standIn.last.hostedTools).toEqual([{ name: "web_search", hosts: "any" }]);
  });

  test("history that is not known is refused", async () => {
    await expect(openai.responses.create({ model, input: "x", previous_response_id: "resp_0" })).rejects.toThrow(
      "400 Nothing with id 'resp_0' was found.",
    );
  });

  test("structured output, custom tools and token counts", async () => {
    const { output } = await openai.responses
      .stream({ model, input: "x", tools: [{ type: "custom", name: "http_get" }] })
      .finalResponse();
    expect(output[0]).toMatchObject({ type: "custom_tool_call", input: ARGS[0].url });
    standIn.answer = fitting;
    const parsed = await openai.responses.parse({ model, input: "x", text: { format: zodTextFormat(Answer, "a") } });
    expect(parsed.output_parsed.answer).toBe(TEXT);
    expect(
      (await openai.responses.inputTokens.count({ model, input: "word ".repeat(80) })).input_tokens,
    ).toBeGreaterThan(80);
  });
});

describe("@anthropic-ai/sdk", () => {
  const body = {
    model,
    max_tokens: 99,
    system: "be brief",
    messages,
    tools: [{ name: "http_get", input_schema: URL_SCHEMA }],
  };

  test.each([
    ["plain", (body) => anthropic.messages.create(body)],
    ["streamed", (body) => anthropic.messages.stream(body).finalMessage()],
    ["beta", (body) => anthropic.beta.messages.stream(body).finalMessage()],
  ])("parallel calls and then text, %s", async (_, create) => {
    const { content, stop_reason } = await create(body);
    expect([stop_reason, content.map(({ input }) => input)]).toEqual(["tool_use", ARGS]);
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "call_1", content: "page" }] };
    const second = await create({ ...body, messages: [...messages, { role: "assistant", content }, result] });
    expect(second).toMatchObject({ content: [{ text: TEXT }], stop_reason: "end_turn" });
    expect(standIn.last.messages).toEqual([
      { role: "system", text: "be brief" },
      { role: "user", text: "hello" },
      { role: "assistant", text: "", calls: CALLS },
      { role: "tool", text: "page", answers: { id: "call_1" } },
    ]);
  });

  test("token counts and models", async () => {
    expect((await anthropic.messages.countTokens({ model, messages })).input_tokens).toBeGreaterThan(0);
    expect((await anthropic.models.list()).data[0].type).toBe("model");
    expect((await anthropic.models.retrieve("mine")).display_name).toBe("mine");
  });
});

describe("@google/genai", () => {
  const config = { systemInstruction: "be brief", tools: [{ functionDeclarations: [httpGet] }, { googleSearch: {} }] };

  test("parallel calls, and then streamed text", async () => {
    const chat = gemini.chats.create({ model, config });
    expect((await chat.sendMessage({ message: "hello" })).functionCalls).toEqual(CALLS);
    const message = { functionResponse: { name: "http_get", response: { id: "page" } } };
    expect((await all(chat.sendMessageStream({ message }))).map(({ text }) => text).join("")).toBe(TEXT);
    expect(standIn.last).toMatchObject({ model, stream: true, hostedTools: [{ name: "googleSearch" }] });
    expect(standIn.last.messages).toEqual([
      { role: "system", text: "be brief" },
      { role: "user", text: "hello" },
      { role: "assistant", text: "", calls: CALLS },
      { role: "tool", text: '{"id":"page"}', answers: { name: "http_get" } },
    ]);
  });

  test("structured output, embeddings, token counts and models", async () => {
    standIn.answer = fitting;
    const json = { responseMimeType: "application/json", responseSchema: { type: "ARRAY", items: { type: "STRING" } } };
    expect(JSON.parse((await gemini.models.generateContent({ model, contents: "x", config: json })).text)).toEqual([
      TEXT,
    ]);
    const { embeddings } = await gemini.models.embedContent({
      model,
      contents: ["a", "b"],
      config: { outputDimensionality: 8 },
    });
    expect(embeddings.map(({ values }) => values.length)).toEqual([8, 8]);
    expect((await gemini.models.countTokens({ model, contents: "hello" })).totalTokens).toBeGreaterThan(0);
    expect((await gemini.models.list()).page[0].name).toMatch(/^models\/gemini/);
  });

  test("a label is given bare", async () => {
    standIn.answer = fitting;
    const config = { responseMimeType: "text/x.enum", responseSchema: { type: "STRING", enum: ["unsafe", "safe"] } };
    expect((await gemini.models.generateContent({ model, contents: "x", config })).text).toBe("safe");
  });

  test("a stream that is not asked for as events is one JSON array", async () => {
    const body = JSON.stringify({ contents: { parts: { text: "hello" } } });
    const response = await fetch(`${env.GEMINI_API_BASE}/models/m:streamGenerateContent`, { method: "POST", body });
    expect((await response.json()).map(({ candidates }) => candidates[0].content.parts[0].text).join("")).toBe(TEXT);
  });
});

describe("ollama", () => {
  test("chat and generate", async () => {
    const tools = [{ type: "function", function: httpGet }];
    const { message } = await ollama.chat({ model, messages, tools });
    expect(message.tool_calls.map((call) => call.function.arguments)).toEqual(ARGS);
    const history = [...messages, message, { role: "tool", tool_name: "http_get", content: "page" }];
    const chunks = await all(ollama.chat({ model, messages: history, tools, stream: true }));
    expect(chunks.map((chunk) => chunk.message.content).join("")).toBe(TEXT);
    expect(standIn.last.messages.slice(1)).toEqual([
      { role: "assistant", text: "", calls: CALLS },
      { role: "tool", text: "page", answers: { name: "http_get" } },
    ]);
    expect(
      (await all(ollama.generate({ model, prompt: "x", stream: true }))).map(({ response }) => response).join(""),
    ).toBe(TEXT);
    standIn.answer = fitting;
    expect(JSON.parse((await ollama.generate({ model, prompt: "x", format: "json" })).response)).toEqual({
      answer: TEXT,
    });
  });

  test("history that is handed back as context is read", async () => {
    const { context } = await ollama.generate({ model, prompt: "one" });
    await ollama.generate({ model, prompt: "two", context });
    expect(standIn.last.messages.map(({ text }) => text)).toEqual([`one\n${TEXT}`, "two"]);
  });

  test("embeddings and model facts", async () => {
    expect((await ollama.embed({ model: "all-minilm", input: ["a", "b"] })).embeddings[1]).toHaveLength(384);
    expect((await ollama.embeddings({ model, prompt: "a" })).embedding).toHaveLength(768);
    expect((await ollama.list()).models).not.toHaveLength(0);
    expect((await ollama.show({ model })).capabilities).toContain("tools");
    expect((await ollama.version()).version).toMatch(/^\d/);
  });
});

const aiOpenAi = createOpenAI({ baseURL: env.OPENAI_BASE_URL, apiKey });

describe.each([
  ["openai-chat", aiOpenAi.chat(model)],
  ["openai-responses", aiOpenAi(model)],
  ["anthropic", createAnthropic({ baseURL: env.ANTHROPIC_BASE_URL, apiKey })("claude-3-haiku-20240307")],
  ["gemini", createGoogleGenerativeAI({ baseURL: env.GEMINI_API_BASE, apiKey })(model)],
  ["bedrock-converse", createAmazonBedrock({ baseURL: standIn.origin, apiKey })("amazon.nova-pro-v1:0")],
  ["ai-gateway", createGateway({ baseURL: `${standIn.origin}/v3/ai`, apiKey })("openai/gpt-4o")],
])("the AI SDK on %s", (api, model) => {
  async function runAgent(generate) {
    const fetched = [];
    const http_get = tool({
      inputSchema: z.object({ url: z.string() }),
      execute: (args) => `page ${fetched.push(args)}`,
    });
    const result = await generate({ model, prompt: "hello", tools: { http_get }, stopWhen: stepCountIs(3) });
    expect([await result.text, await result.finishReason, fetched]).toEqual([TEXT, "stop", ARGS]);
    expect(standIn.last.api).toBe(api);
    expect(standIn.last.refusal).toBeUndefined();
    expect(standIn.last.messages.flatMap(({ calls }) => calls ?? []).map(({ args }) => args)).toEqual(ARGS);
    expect(standIn.last.messages.at(-1).text).toContain("page 2");
    return result;
  }

  test("runs an agent", () => runAgent(generateText));
  test("streams an agent", () => runAgent(streamText));

  test("gets structured output", async () => {
    standIn.answer = fitting;
    expect((await generateText({ model, prompt: "x", output: Output.object({ schema: Answer }) })).output.answer).toBe(
      TEXT,
    );
  });

  test("streams an agent through a live model's unstreamed replies", async () => {
    const provider = async (request) => {
      expect(request.stream).toBe(false);
      return { reply: { ...agent(request).reply, model: "served", usage: { input: 11, output: 7 } } };
    };
    standIn.answer = async (_, http) => {
      const reply = readReply(api, JSON.parse((await serveModel(plainRequest(api, http), provider)).body));
      expect(reply.model).toBe(api === "bedrock-converse" ? undefined : "served");
      return { reply };
    };
    expect(await (await runAgent(streamText)).usage).toMatchObject({ inputTokens: 11, outputTokens: 7 });
  });
});

describe.each([
  ["openai-chat", () => all(openai.chat.completions.create({ model, messages, stream: true }))],
  ["openai-chat, unstreamed", () => openai.chat.completions.create({ model, messages })],
  ["openai-responses", () => all(openai.responses.create({ model, input: "x", stream: true }))],
  ["anthropic", () => anthropic.messages.stream({ model, messages, max_tokens: 9 }).finalMessage()],
  ["gemini", () => all(gemini.models.generateContentStream({ model, contents: "x" }))],
  ["ollama-chat", () => all(ollama.chat({ model, messages, stream: true }))],
])("faults on %s", (_, call) => {
  test("an error is read by the SDK", async () => {
    standIn.answer = ({ api }) => ({ http: errorResponse(api, 429, "Slow down.") });
    const error = await call().catch((thrown) => thrown);
    expect([error.status ?? error.status_code, error.message]).toEqual([429, expect.stringContaining("Slow down.")]);
  });

  test.each([{ reply: { text: TEXT, calls: [] }, cut: true }, "reset"])(
    "a cut or a reset is an error",
    async (response) => {
      standIn.answer = () => response;
      await expect(call()).rejects.toThrow(/terminated|fetch failed|Connection (error|to)|Incomplete JSON/);
    },
  );
});

describe("the model's reasoning", () => {
  const claude = (on) => ({
    model,
    messages,
    max_tokens: 2000,
    ...(on && { thinking: { type: "enabled", budget_tokens: 1024 } }),
  });
  const summary = (on) => ({ model, input: "hello", ...(on && { reasoning: { summary: "auto" } }) });
  const thinking = (includeThoughts) => ({ model, contents: "hello", config: { thinkingConfig: { includeThoughts } } });
  beforeEach(() => {
    standIn.answer = () => ({ reply: { text: TEXT, calls: [], reasoning: "I wonder" } });
  });

  test.each([
    ["Anthropic", (on) => anthropic.messages.create(claude(on))],
    ["Anthropic, streamed", (on) => anthropic.messages.stream(claude(on)).finalMessage()],
    ["Responses", (on) => openai.responses.create(summary(on))],
    ["Responses, streamed", (on) => openai.responses.stream(summary(on)).finalResponse()],
    ["Gemini", (on) => gemini.models.generateContent(thinking(on))],
    ["Gemini, streamed", async (on) => all(await gemini.models.generateContentStream(thinking(on)))],
    ["Ollama", (think) => ollama.chat({ model, messages, think })],
    ["Ollama, streamed", async (think) => all(await ollama.chat({ model, messages, think, stream: true }))],
  ])("%s shows it only when asked", async (_, ask) => {
    expect(JSON.stringify(await ask(true))).toContain("I wonder");
    expect(JSON.stringify(await ask(false))).not.toContain("I wonder");
  });
});
