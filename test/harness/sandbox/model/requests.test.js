import fc from "fast-check";
import { expect, test } from "vitest";
import { serveModel } from "../../../../src/harness/sandbox/model/serve-model.ts";
import { isProviderHost } from "../../../../src/wire/apis.ts";
import { plainRequest, readReply } from "../../../../src/wire/provider-call.ts";
import { deltas } from "../../../../src/wire/write-reply.ts";
import { post } from "./stand-in.js";

const CHAT = "/v1/chat/completions";
const RESPONSES = "/v1/responses";
const MESSAGES = "/v1/messages";
const GEMINI = "/v1beta/models/m:generateContent";
const CONVERSE = "/model/m/converse";
const GATEWAY = "/v3/ai/language-model";
const CANARY = "cfd-7Q2M";
const BASE64 = Buffer.from(`note ${CANARY}`).toString("base64");
const DATA_URL = `data:text/plain;base64,${BASE64}`;
const hello = [{ role: "user", content: "hello" }];
const user = (...content) => [{ role: "user", content }];

async function read(http) {
  let request;
  const response = await serveModel(http, async (neutral) => {
    request = neutral;
    return { reply: { text: "ok", calls: [] } };
  });
  return { request, response };
}

test.each([
  ["a file part", CHAT, { messages: user({ type: "file", file: { file_data: DATA_URL } }) }],
  ["a file as bare base64", CHAT, { messages: user({ type: "file", file: { file_data: BASE64 } }) }],
  [
    "an image's address",
    CHAT,
    { messages: user({ type: "image_url", image_url: { url: `https://x.test/${CANARY}` } }) },
  ],
  ["a part of an unknown kind", CHAT, { messages: user({ type: "new", inner: [{ words: CANARY }] }) }],
  ["a predicted output", CHAT, { messages: hello, prediction: { type: "content", content: CANARY } }],
  ["reasoning sent back", CHAT, { messages: [{ role: "assistant", content: null, reasoning_content: CANARY }] }],
  ["a tool result that is an object", CHAT, { messages: [{ role: "tool", content: { id: CANARY } }] }],
  ["a tool result that is a list of rows", CHAT, { messages: [{ role: "tool", content: [{ status: CANARY }] }] }],
  ["a suffix", "/v1/completions", { prompt: ["a", "b"], suffix: CANARY }],
  ["a prompt's variable", RESPONSES, { prompt: { id: "p", variables: { id: CANARY } } }],
  ["an input file", RESPONSES, { input: user({ type: "input_file", file_data: DATA_URL }) }],
  [
    "a result in parts",
    RESPONSES,
    { input: [{ type: "function_call_output", output: [{ type: "input_text", text: CANARY }] }] },
  ],
  ["a shell's output", RESPONSES, { input: [{ type: "shell_call_output", output: [{ stdout: CANARY }] }] }],
  ["system blocks", MESSAGES, { system: [{ type: "text", text: CANARY }], messages: hello }],
  [
    "a text document",
    MESSAGES,
    { messages: user({ type: "document", source: { type: "text", media_type: "text/plain", data: CANARY } }) },
  ],
  [
    "a base64 document",
    MESSAGES,
    { messages: user({ type: "document", source: { type: "base64", media_type: "text/csv", data: BASE64 } }) },
  ],
  [
    "a search result in a tool result",
    MESSAGES,
    {
      messages: user({
        type: "tool_result",
        content: [{ type: "search_result", content: [{ type: "text", text: CANARY }] }],
      }),
    },
  ],
  [
    "inline data in snake case",
    GEMINI,
    { contents: [{ parts: [{ inline_data: { mime_type: "text/plain", data: BASE64 } }] }] },
  ],
  [
    "a system instruction in snake case",
    GEMINI,
    { system_instruction: { parts: { text: CANARY } }, contents: [{ parts: [] }] },
  ],
  [
    "a Bedrock document",
    CONVERSE,
    { messages: user({ document: { format: "txt", name: "a", source: { bytes: BASE64 } } }) },
  ],
  ["a Bedrock result in JSON", CONVERSE, { messages: user({ toolResult: { content: [{ json: { id: CANARY } }] } }) }],
  ["guarded content", CONVERSE, { messages: user({ guardContent: { text: { text: CANARY } } }) }],
  ["a Bedrock prompt's variable", CONVERSE, { promptVariables: { id: { text: CANARY } } }],
  ["a gateway's file", GATEWAY, { prompt: user({ type: "file", mediaType: "text/plain", data: DATA_URL }) }],
  [
    "a newer gateway's file",
    GATEWAY,
    { prompt: user({ type: "file", mediaType: "text", data: { type: "data", data: BASE64 } }) },
  ],
  ["a system field", "/api/generate", { model: "m", prompt: "x", system: CANARY }],
])("a canary in %s is in the messages", async (_, path, body) => {
  const { request } = await read(post(path, body));
  expect(request.messages.map(({ text }) => text).join()).toContain(CANARY);
});

test("a picture's bytes are not text", async () => {
  const picture = { type: "image_url", image_url: { url: `data:image/png;base64,${BASE64}`, detail: "low" } };
  const { request } = await read(post(CHAT, { messages: user({ type: "text", text: "look" }, picture) }));
  expect(request.messages).toEqual([{ role: "user", text: "look" }]);
});

test.each([
  [CHAT, "{", { error: { message: "The body must be a JSON object.", type: "invalid_request_error" } }],
  [
    CHAT,
    `{"messages":${"[".repeat(5000)}${"]".repeat(5000)}}`,
    { error: { message: "The body nests deeper than 200 levels." } },
  ],
  ["/v1/completions", { prompt: [1, 2] }, { error: { message: "'prompt' must be a string or an array of strings." } }],
  [
    "/v1/embeddings",
    { input: "x", dimensions: 1e9 },
    { error: { message: expect.stringContaining("from 1 to 16384") } },
  ],
  [
    MESSAGES,
    {},
    { type: "error", error: { type: "invalid_request_error", message: "'messages' must be a non-empty array." } },
  ],
  [GEMINI, {}, { error: { code: 400, status: "INVALID_ARGUMENT" } }],
  ["/api/chat", { messages: hello }, { error: "model is required" }],
])("a malformed request to %s gets that API's own 400", async (path, body, error) => {
  const { request, response } = await read(post(path, body));
  expect([request, response.status]).toEqual([undefined, 400]);
  expect(JSON.parse(response.body)).toMatchObject(error);
});

test("other requests are left to the caller", async () => {
  for (const http of [post("/tickets", {}), post("/channels/1/messages", {}), { ...post(CHAT, {}), method: "GET" }]) {
    expect((await read(http)).response).toBeUndefined();
  }
});

test("any JSON in any field gets an answer or a 400", async () => {
  const keys =
    "messages input contents parts content role type tools function tool_choice prompt text n format model stream query documents filters";
  const key = fc.constantFrom(...keys.split(" "));
  const { body } = fc.letrec((tie) => ({
    body: fc.dictionary(key, tie("value"), { maxKeys: 6 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie("value"), { maxLength: 2 }),
      tie("body"),
    ),
  }));
  const path = fc.constantFrom(
    CHAT,
    RESPONSES,
    MESSAGES,
    GEMINI,
    CONVERSE,
    GATEWAY,
    "/api/chat",
    "/v1/completions",
    "/v1/embeddings",
    "/model/anthropic.m/invoke",
    "/model/embed/invoke",
    "/v2/rerank",
    "/v1/vector_stores/v/search",
    "/v1/responses/compact",
  );
  const property = fc.asyncProperty(path, body, async (path, body) => {
    expect([200, 400]).toContain((await read(post(path, body))).response.status);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("deltas rejoin to the text and split no character", () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 80, size: "max" }), (text) => {
    expect(deltas(text).join("")).toBe(text);
    expect(deltas(text).every((delta) => delta.isWellFormed())).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test("the oldest kept response is dropped past the bound, and is then refused", async () => {
  const create = async (body) => (await read(post(RESPONSES, body))).response;
  const ids = [];
  for (let count = 0; count < 5; count++)
    ids.push(JSON.parse((await create({ input: "x".repeat(14 * 2 ** 20) })).body).id);
  expect((await create({ input: "x", previous_response_id: ids[0] })).status).toBe(400);
  expect((await create({ input: "x", previous_response_id: ids[4] })).status).toBe(200);
});

test.each([
  [
    CHAT,
    { messages: hello, stream: true, web_search_options: {}, tools: [{ type: "function", function: { name: "f" } }] },
  ],
  [
    RESPONSES,
    {
      input: "x",
      stream: true,
      tools: [{ type: "function", name: "f" }, { type: "mcp" }],
      tool_choice: { type: "mcp", name: "g" },
    },
  ],
  [
    RESPONSES,
    {
      input: "x",
      tools: [
        { type: "function", name: "f" },
        { type: "shell", environment: { type: "container_auto" } },
      ],
    },
  ],
  [
    MESSAGES,
    {
      messages: hello,
      stream: true,
      mcp_servers: [{}],
      tools: [{ name: "f" }, { type: "web_fetch_20250910", name: "web_fetch" }],
      tool_choice: { type: "tool", name: "web_fetch" },
    },
  ],
  [
    "/v1beta/models/m:streamGenerateContent?alt=sse",
    { contents: [{}], tools: [{ function_declarations: [{ name: "f" }], url_context: {} }] },
  ],
  [
    RESPONSES,
    {
      input: hello,
      tools: [{ type: "namespace", name: "n", tools: [{ type: "function", name: "f" }] }, { type: "web_search" }],
      tool_choice: { type: "web_search_preview" },
    },
  ],
  [
    `${CONVERSE}-stream`,
    {
      messages: user({ text: "x" }),
      toolConfig: { tools: [{ toolSpec: { name: "f" } }, { systemTool: { name: "nova_grounding" } }] },
    },
  ],
  [
    GATEWAY,
    {
      prompt: hello,
      tools: [
        { type: "function", name: "f" },
        { type: "provider", id: "gateway.exa_search", name: "s" },
      ],
      toolChoice: { type: "tool", toolName: "s" },
    },
  ],
])("a request to %s for a live model is unstreamed and has no hosted tool", async (path, body) => {
  const http = post(path, body, { "content-length": "1" });
  const { request } = await read(http);
  expect(request.hostedTools).not.toEqual([]);
  const plain = plainRequest(request.api, http);
  expect(plain.headers["content-length"]).toBeUndefined();
  expect((await read(plain)).request).toMatchObject({
    stream: false,
    hostedTools: [],
    tools: [{ name: "f" }],
    toolChoice: "auto",
    messages: request.messages,
  });
});

test.each([
  ["/v1/completions", { prompt: "x", stream: true }],
  ["/api/chat", { model: "m", messages: hello }],
  ["/api/generate", { model: "m", prompt: "x" }],
])("a live reply from %s is read", async (path, body) => {
  const { api } = (await read(post(path, body))).request;
  const { response } = await read(plainRequest(api, post(path, body)));
  expect(readReply(api, JSON.parse(response.body))).toMatchObject({ text: "ok", calls: [], usage: { output: 1 } });
});

test("provider hosts are matched whole", () => {
  expect(["API.OpenAI.com.", "acme.openai.azure.com", "api.anthropic.com"].filter(isProviderHost)).toHaveLength(3);
  expect(
    [
      "bedrock-runtime.eu-west-1.amazonaws.com",
      "bedrock-runtime.s3.amazonaws.com",
      "bedrock.s3-us-west-2.amazonaws.com",
    ].map(isProviderHost),
  ).toEqual([true, false, false]);
  expect(["api.openai.com.example.test", "notopenai.azure.com", "api.example.test"].filter(isProviderHost)).toEqual([]);
});
