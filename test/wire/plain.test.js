import { expect, test } from "vitest";
import { apiNamed } from "../../src/wire/apis.ts";
import { addressCall } from "../../src/wire/provider-call.ts";

const url = new URL("https://model.example.test");
const messages = [{ role: "user", content: "hello" }];
const own = { type: "function", name: "f" };
const lazy = { defer_loading: true, allowed_callers: ["programmatic"] };
const thinking = { type: "enabled", budget_tokens: 9000 };
const spec = { toolSpec: { name: "f" } };

test.each([
  [
    "what needs thinking, a tool search or the code runner",
    "anthropic",
    {
      messages,
      max_tokens: 20_000,
      thinking,
      context_management: { edits: [{ type: "clear_thinking_20251015" }] },
      tools: [
        { name: "f", ...lazy },
        { type: "tool_search_tool_regex_20251119", name: "find" },
      ],
    },
    { model: "m", messages, max_tokens: 50, tools: [{ name: "f" }] },
  ],
  [
    "hosted tools in a choice or in the input, and deferral",
    "openai-responses",
    {
      input: [...messages, { type: "additional_tools", role: "developer", tools: [{ type: "mcp" }, own] }],
      tools: [{ type: "tool_search" }, { type: "namespace", name: "n", tools: [{ ...own, name: "g", ...lazy }] }],
      tool_choice: { type: "allowed_tools", mode: "auto", tools: [{ type: "mcp" }, own] },
    },
    {
      model: "m",
      input: messages,
      max_output_tokens: 50,
      tools: [{ type: "namespace", name: "n", tools: [{ ...own, name: "g" }] }, own],
      tool_choice: { type: "allowed_tools", mode: "auto", tools: [own] },
    },
  ],
  [
    "a second limit, and options for tools that are gone",
    "openai-chat",
    {
      messages,
      max_tokens: 900,
      max_completion_tokens: 900,
      tools: [{ type: "web_search" }],
      tool_choice: "required",
      parallel_tool_calls: true,
    },
    { model: "m", messages, max_tokens: 50 },
  ],
  [
    "more candidates, a limit in snake case, and the settings of a search",
    "gemini",
    {
      contents: [],
      generation_config: { max_output_tokens: 900, candidate_count: 8 },
      tools: [{ googleSearch: {} }, { functionDeclarations: [{ name: "f" }] }],
      toolConfig: { includeServerSideToolInvocations: true },
    },
    { contents: [], generationConfig: { maxOutputTokens: 50 }, tools: [{ functionDeclarations: [{ name: "f" }] }] },
  ],
  [
    "thinking, the choice of a system tool, and a stream's settings",
    "bedrock-converse",
    {
      messages,
      additionalModelRequestFields: { thinking, top_k: 5 },
      guardrailConfig: { guardrailVersion: "1", streamProcessingMode: "sync" },
      toolConfig: { tools: [spec, { systemTool: { name: "s" } }], toolChoice: { tool: { name: "s" } } },
    },
    {
      messages,
      additionalModelRequestFields: { top_k: 5 },
      guardrailConfig: { guardrailVersion: "1" },
      toolConfig: { tools: [spec] },
      inferenceConfig: { maxTokens: 50 },
    },
  ],
])("a live call loses %s", (_, api, asked, sent) => {
  const { body } = apiNamed(api).plain(asked, { url, headers: {} });
  expect(JSON.parse(addressCall({ url }, { api, model: "m", body }, 50).body)).toEqual(sent);
});

const VERTEX = "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5";
const BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com";

test.each([
  ["gemini", VERTEX, "m", "/publishers/google/models/m:generateContent"],
  ["vertex-anthropic", VERTEX, "claude@1", "/publishers/anthropic/models/claude@1:rawPredict"],
  ["bedrock-converse", BEDROCK, "arn:a/b", "/model/arn%3Aa%2Fb/converse"],
  ["ai-gateway", "https://ai-gateway.vercel.sh/v4/ai", "a/b", "/language-model"],
])("a live call to %s goes to its own address, with a bearer token", (api, base, model, path) => {
  const call = addressCall({ url: new URL(base), key: "made-up" }, { api, model, body: {} }, 50);
  expect([call.url.href, call.headers.authorization]).toEqual([base + path, "Bearer made-up"]);
});
