import { Agent } from "node:http";
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { BedrockRuntime } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { createGateway, embedMany, generateText, rerank } from "ai";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { cloudEnvironment, cloudKeys } from "../../../../src/harness/sandbox/model/cloud-credentials.ts";
import { errorResponse, keysIn } from "../../../../src/wire/apis.ts";
import { root, scratch } from "../../../support/cli.js";
import { agent, all, CALLS, startStandIn, TEXT, URL_SCHEMA } from "./stand-in.js";

const standIn = await startStandIn();
const { origin } = standIn;
const KEY = "sk-made-up";
// The clients below are given no credentials: they find these.
const { AWS_BEARER_TOKEN_BEDROCK: _, ...env } = cloudEnvironment({ folder: scratch({}), appFolder: root, origin }, KEY);
for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
for (const name of ["AWS_ACCESS_KEY_ID", "AWS_PROFILE", "GOOGLE_API_KEY", "GEMINI_API_KEY"])
  vi.stubEnv(name, undefined);
afterAll(() => vi.unstubAllEnvs());

const ARGS = CALLS.map(({ args }) => args);
const DOCUMENTS = ["The canteen opens at noon.", "Quokka badges are renewed in the lobby.", "Parking is free."];
const QUERY = "Where are quokka badges renewed?";
let keys;

beforeEach(() => {
  standIn.answer = (request, http) => {
    keys = keysIn(http);
    return agent(request);
  };
});

describe("AWS's SDK", () => {
  const aws = new BedrockRuntime({
    endpoint: origin,
    maxAttempts: 1,
    requestHandler: new NodeHttpHandler({ httpAgent: new Agent() }),
  });
  const modelId = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc";
  const messages = [{ role: "user", content: [{ text: "hello" }] }];
  const toolConfig = { tools: [{ toolSpec: { name: "http_get", inputSchema: { json: URL_SCHEMA } } }] };
  const invoke = async (id, body) =>
    JSON.parse((await aws.invokeModel({ modelId: id, body: JSON.stringify(body) })).body.transformToString());

  test("Converse calls tools, and ConverseStream then answers", async () => {
    const { output, stopReason } = await aws.converse({ modelId, messages, toolConfig });
    expect([stopReason, output.message.content.map(({ toolUse }) => toolUse.input)]).toEqual(["tool_use", ARGS]);
    const content = CALLS.map(({ id }) => ({ toolResult: { toolUseId: id, content: [{ text: "page" }] } }));
    const history = [...messages, output.message, { role: "user", content }];
    const { stream } = await aws.converseStream({
      modelId,
      toolConfig,
      system: [{ text: "be brief" }],
      messages: history,
    });
    expect((await all(stream)).map((event) => event.contentBlockDelta?.delta.text ?? "").join("")).toBe(TEXT);
    expect([standIn.last.model, standIn.last.refusal, keys]).toEqual([modelId, undefined, [cloudKeys(KEY).aws]]);
    expect(standIn.last.messages).toEqual([
      { role: "system", text: "be brief" },
      { role: "user", text: "hello" },
      { role: "assistant", text: "", calls: CALLS },
      ...CALLS.map(({ id }) => ({ role: "tool", text: "page", answers: { id } })),
    ]);
  });

  test.each([
    [
      "us.amazon.nova-lite-v1:0",
      { messages },
      (body) => (body.output?.message.content[0] ?? body.contentBlockDelta?.delta)?.text,
    ],
    ["amazon.titan-text-express-v1", { inputText: "hello" }, (body) => (body.results?.[0] ?? body).outputText],
    ["meta.llama3-8b-instruct-v1:0", { prompt: "hello" }, (body) => body.generation],
    ["mistral.mistral-7b-instruct-v0:2", { prompt: "hello" }, (body) => body.outputs[0].text],
    [
      "openai.gpt-oss-20b-1:0",
      { messages: [{ role: "user", content: "hello" }] },
      ({ choices: [one] }) => (one.message ?? one.delta).content,
    ],
  ])("InvokeModel speaks as %s", async (id, body, textOf) => {
    expect(textOf(await invoke(id, body))).toBe(TEXT);
    const events = await all(
      (await aws.invokeModelWithResponseStream({ modelId: id, body: JSON.stringify(body) })).body,
    );
    expect(events.map(({ chunk }) => textOf(JSON.parse(Buffer.from(chunk.bytes))) ?? "").join("")).toBe(TEXT);
    expect(standIn.last).toMatchObject({ model: id, messages: [{ role: "user", text: "hello" }] });
  });

  test("an error has its name, and a guardrail lets text through", async () => {
    standIn.answer = ({ api }) => ({ http: errorResponse(api, 429, "Slow down.") });
    await expect(aws.converse({ modelId, messages })).rejects.toMatchObject({
      name: "ThrottlingException",
      message: "Slow down.",
    });
    const text = {
      guardrailIdentifier: "g",
      guardrailVersion: "1",
      source: "INPUT",
      content: [{ text: { text: "a" } }],
    };
    expect((await aws.applyGuardrail(text)).action).toBe("NONE");
  });
});

test.each([
  ["bedrock-anthropic", "aws", () => new AnthropicBedrock({ baseURL: origin, maxRetries: 0 })],
  ["vertex-anthropic", "google", () => new AnthropicVertex({ baseURL: `${origin}/v1`, maxRetries: 0 })],
])("Anthropic's SDK signs in and calls tools through %s", async (api, cloud, client) => {
  const body = { model: "claude-x@1", max_tokens: 99, messages: [{ role: "user", content: "hello" }] };
  expect((await client().messages.create(body)).content[0].text).toBe(TEXT);
  const stream = client().messages.stream({ ...body, tools: [{ name: "http_get", input_schema: URL_SCHEMA }] });
  expect((await stream.finalMessage()).content.map(({ input }) => input)).toEqual(ARGS);
  expect(standIn.last).toMatchObject({ api, model: "claude-x@1", stream: true });
  expect(keys).toEqual([cloudKeys(KEY)[cloud]]);
});

test("Google's SDK signs in to Vertex, calls tools and embeds", async () => {
  const { models } = new GoogleGenAI({ vertexai: true, location: "us-central1", httpOptions: { baseUrl: origin } });
  const config = { tools: [{ functionDeclarations: [{ name: "http_get" }] }] };
  const { functionCalls } = await models.generateContent({ model: "gemini-x", contents: "hello", config });
  expect([functionCalls, keys]).toEqual([ARGS.map((args) => ({ name: "http_get", args })), [cloudKeys(KEY).google]]);
  const { embeddings } = await models.embedContent({ model: "text-embedding-005", contents: ["a", "b"] });
  expect(embeddings.map(({ values }) => values.length)).toEqual([768, 768]);
});

describe("the AI SDK", () => {
  const bedrock = createAmazonBedrock({ baseURL: origin, apiKey: KEY, region: "us-east-1" });
  const gateway = createGateway({ baseURL: `${origin}/v3/ai`, apiKey: KEY });

  test.each([
    [bedrock.embedding("amazon.titan-embed-text-v2:0"), 1024],
    [bedrock.embedding("amazon.titan-embed-text-v1"), 1536],
    [bedrock.embedding("cohere.embed-v4:0"), 1536],
    [bedrock.embedding("amazon.nova-2-multimodal-embeddings-v1:0"), 1024],
    [gateway.embeddingModel("openai/text-embedding-3-large"), 3072],
  ])("embeds with $modelId", async (model, size) => {
    const { embeddings } = await embedMany({ model, values: DOCUMENTS });
    expect(embeddings.map(({ length }) => length)).toEqual([size, size, size]);
  });

  test.each([bedrock.reranking("cohere.rerank-v3-5:0"), gateway.rerankingModel("cohere/rerank-v3.5")])(
    "reranks with $modelId",
    async (model) => {
      const { rerankedDocuments } = await rerank({ model, query: QUERY, documents: DOCUMENTS, topN: 1 });
      expect(rerankedDocuments).toEqual([DOCUMENTS[1]]);
    },
  );

  test("a search that the gateway runs is a hosted tool, and its models are listed", async () => {
    await generateText({ model: gateway("a/b"), prompt: "x", tools: { find: gateway.tools.perplexitySearch() } });
    expect(standIn.last).toMatchObject({ model: "a/b", tools: [], hostedTools: [{ name: "find", hosts: "any" }] });
    expect((await gateway.getAvailableModels()).models).not.toHaveLength(0);
  });
});

test("Cohere's and Voyage's reranking", async () => {
  const body = JSON.stringify({ query: QUERY, documents: DOCUMENTS, top_n: 2, return_documents: true });
  const { results, data } = await (await fetch(`${origin}/v2/rerank`, { method: "POST", body })).json();
  expect([results.length, results[0].document.text, data[0].document]).toEqual([2, DOCUMENTS[1], DOCUMENTS[1]]);
  expect(results[0].relevance_score).toBeGreaterThan(0.5);
});
