import type { Json, JsonObject } from "../../../../base/json.ts";
import { contentText } from "../../../../wire/content-text.ts";
import { countTokens, list, string } from "../../../../wire/fields.ts";
import type { HttpRequest } from "../../../../wire/http.ts";
import { newId } from "../../../../wire/write-reply.ts";
import { type Endpoint, inApi } from "./endpoint.ts";

const CREATED = "2025-01-01T00:00:00Z";
const CONTEXT = 128_000;
const HARMS = `harassment harassment/threatening hate hate/threatening illicit illicit/violent self-harm
  self-harm/instructions self-harm/intent sexual sexual/minors violence violence/graphic`.split(/\s+/);

const fromAnthropic = ({ headers }: HttpRequest) => "anthropic-version" in headers;
const fromGemini = ({ headers, url }: HttpRequest) =>
  "x-goog-api-key" in headers || url.searchParams.has("key") || url.pathname.includes("/v1beta/models");
const lastSegment = (url: URL) => url.pathname.slice(url.pathname.lastIndexOf("/models/") + "/models/".length);
const tokensIn = (body: JsonObject) => countTokens(contentText(Object.values(body)));

const openAiModel = (id: string) => ({
  id,
  object: "model",
  created: Date.parse(CREATED) / 1000,
  owned_by: "cofferdam",
});
const anthropicModel = (id: string) => ({ id, type: "model", display_name: id, created_at: CREATED });
const geminiModel = (id: string) => ({
  name: `models/${id}`,
  displayName: id,
  inputTokenLimit: CONTEXT,
  outputTokenLimit: 8192,
  supportedGenerationMethods: ["generateContent", "countTokens", "embedContent"],
});
const details = {
  format: "gguf",
  family: "llama",
  families: ["llama"],
  parameter_size: "8B",
  quantization_level: "Q4_0",
};
const ollamaModel = (name: string) => ({
  name,
  model: name,
  modified_at: CREATED,
  size: 1,
  digest: "0".repeat(64),
  details,
});

const LIST = /^GET .*\/models\/?$/;
const LOOK_UP = /^GET .*\/models\/./;

const openAi: Endpoint[] = [
  {
    route: LIST,
    answer: () => ({ object: "list", data: ["gpt-4o", "gpt-4o-mini", "text-embedding-3-small"].map(openAiModel) }),
  },
  { route: LOOK_UP, answer: (_, { url }) => openAiModel(lastSegment(url)) },
  { route: /^POST .*\/moderations$/, answer: moderation },
  {
    route: /^POST .*\/responses\/input_tokens$/,
    answer: (body) => ({ object: "response.input_tokens", input_tokens: tokensIn(body) }),
  },
];

const anthropic: Endpoint[] = [
  {
    route: /^POST .*\/messages\/count_tokens$|^POST .*\/count-tokens:rawPredict$/,
    answer: (body) => ({ input_tokens: tokensIn(body) }),
  },
  {
    route: LIST,
    when: fromAnthropic,
    answer: () => ({ data: [anthropicModel("claude-sonnet-4-5")], has_more: false }),
  },
  { route: LOOK_UP, when: fromAnthropic, answer: (_, { url }) => anthropicModel(lastSegment(url)) },
];

const gemini: Endpoint[] = [
  { route: /^POST .*:countTokens$/, answer: (body) => ({ totalTokens: tokensIn(body) }) },
  {
    route: LIST,
    when: fromGemini,
    answer: () => ({ models: ["gemini-2.5-flash", "gemini-embedding-001"].map(geminiModel) }),
  },
  { route: LOOK_UP, when: fromGemini, answer: (_, { url }) => geminiModel(lastSegment(url)) },
];

const ollama: Endpoint[] = [
  {
    route: /^GET .*\/api\/(tags|ps)$/,
    answer: () => ({ models: ["llama3.1:latest", "nomic-embed-text:latest"].map(ollamaModel) }),
  },
  { route: /^GET .*\/api\/version$/, answer: () => ({ version: "0.12.0" }) },
  { route: /^POST .*\/api\/pull$/, answer: () => ({ status: "success" }) },
  {
    route: /^POST .*\/api\/show$/,
    answer: () => ({
      modelfile: "",
      template: "{{ .Prompt }}",
      modified_at: CREATED,
      details,
      model_info: { "general.architecture": "llama", "llama.context_length": CONTEXT },
      capabilities: ["completion", "tools", "embedding"],
    }),
  },
];

const gateway: Endpoint[] = [
  {
    route: /^GET .*\/(v\d+)\/ai\/config$/,
    answer: (_, { ids: [version = ""] }) => ({
      models: ["openai/gpt-4o", "anthropic/claude-sonnet-4.5"].map((id) => ({
        id,
        name: id,
        modelType: "language",
        specification: {
          specificationVersion: version.replace("v1", "v2"),
          provider: id.split("/")[0] ?? "",
          modelId: id,
        },
      })),
    }),
  },
  { route: /^GET .*\/v1\/credits$/, answer: () => ({ balance: "100", total_used: "0" }) },
];

/** Lists and look-ups of models, token counts and moderations. OpenAI's come last, as its routes match the others' paths. */
export const modelFactEndpoints: Endpoint[] = [
  ...inApi("anthropic", anthropic),
  ...inApi("gemini", gemini),
  ...inApi("ollama-chat", ollama),
  ...inApi("ai-gateway", gateway),
  ...openAi,
];

function moderation(body: JsonObject): Json {
  const each = (value: Json) => Object.fromEntries(HARMS.map((harm) => [harm, value]));
  const result = {
    flagged: false,
    categories: each(false),
    category_scores: each(0),
    category_applied_input_types: each(["text"]),
  };
  const texts = list(body.input).filter((input) => typeof input === "string");
  const results = texts.length > 0 ? texts.map(() => result) : [result];
  return { id: newId("modr-"), model: string(body.model) || "omni-moderation-latest", results };
}
