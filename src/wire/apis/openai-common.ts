import { isLoopback } from "../../base/host.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { object, objects, string, without } from "../fields.ts";
import type { FullReply, ModelProvider } from "../model-api.ts";
import type { Message, ModelReply, ModelRequest } from "../neutral.ts";
import { served } from "../provider-reply.ts";

export const OPENAI_URL = "https://api.openai.com/v1";

const isAzure = ({ hostname }: URL): boolean => hostname.endsWith(".azure.com");
export const isOpenAi = (url: URL): boolean => isAzure(url) || /(^|\.)api\.openai\.com$/.test(url.hostname);
export const bearer = (key?: string): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

const OTHERS_MODELS =
  /^(?!ft:).*[/:]|llama|qwen|mi[sx]tral|gemma|gemini|claude|deepseek|grok|glm|kimi|phi|smol|oss|local/i;

/** Other servers that speak OpenAI's APIs take much that it refuses. On this machine, only the model's name tells. */
export function isMeantForOpenAi(url: URL, model: string): boolean {
  return (isOpenAi(url) || isLoopback(url.hostname)) && !OTHERS_MODELS.test(model);
}

export const openAi: ModelProvider = {
  hosts: `api.openai.com *.api.openai.com *.openai.azure.com *.cognitiveservices.azure.com *.services.ai.azure.com
    api.groq.com api.mistral.ai api.deepseek.com api.together.xyz api.together.ai api.fireworks.ai api.x.ai
    api.perplexity.ai api.cerebras.ai api.sambanova.ai api.deepinfra.com api.moonshot.ai api.moonshot.cn api.z.ai
    open.bigmodel.cn api.siliconflow.cn dashscope.aliyuncs.com dashscope-intl.aliyuncs.com integrate.api.nvidia.com
    openrouter.ai router.huggingface.co models.github.ai models.inference.ai.azure.com
    api.voyageai.com api.jina.ai api.cohere.com api.cohere.ai`.split(/\s+/),
  // Azure's are left out: some libraries switch to Azure when they see them.
  baseUrlVariables: { OPENAI_BASE_URL: "/v1", OPENAI_API_BASE: "/v1", OPENAI_API_BASE_URL: "/v1" },
  keyVariables: ["OPENAI_API_KEY", "CO_API_KEY", "COHERE_API_KEY", "VOYAGE_API_KEY", "JINA_API_KEY"],
  keyHeaders: ["api-key"],
  headers: (key, url) => (key && isAzure(url) ? { "api-key": key } : bearer(key)),
};

const CODES: Record<number, string> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };

export function openAiError(status: number, message: string): JsonObject {
  const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  return { error: { message, type, param: null, code: CODES[status] ?? null } };
}

/** Azure names the model in the path. */
export function modelName(body: JsonObject, url: URL): string {
  return string(body.model) || (/\/deployments\/([^/]+)/.exec(url.pathname)?.[1] ?? "");
}

export function readRole(role: Json | undefined): Message["role"] {
  if (role === "system" || role === "developer") return "system";
  if (role === "tool" || role === "function") return "tool";
  return role === "assistant" ? role : "user";
}

/** Text that the model sees although it stands outside the messages. */
export function instructions(...contents: (Json | undefined)[]): Message[] {
  return contents.map(contentText).flatMap((text) => (text ? [{ role: "system" as const, text }] : []));
}

export function readToolChoice(choice: Json | undefined): ModelRequest["toolChoice"] {
  const fields = object(choice);
  const name = string(object(fields.function ?? fields.custom).name ?? fields.name);
  if (name) return { name };
  const mode = object(fields.allowed_tools).mode ?? fields.mode ?? fields.type ?? choice;
  return mode === "none" ? "none" : mode === "required" || mode === "any" ? "required" : "auto";
}

/** These need the provider's tool search or its code runner, and are refused without them. */
export const calledDirectly = (tool: JsonObject): JsonObject => without(tool, "defer_loading", "allowed_callers");

/** The body with only these tools, and with no choice of a tool that is gone. */
export function withTools(body: JsonObject, tools: JsonObject[]): JsonObject {
  if (tools.length === 0) return without(body, "tools", "tool_choice", "parallel_tool_calls");
  const choice = choiceAmong(body.tool_choice, tools);
  return { ...without(body, "tool_choice"), tools, ...(choice !== undefined && { tool_choice: choice }) };
}

function choiceAmong(choice: Json | undefined, tools: JsonObject[]): Json | undefined {
  const fields = object(choice);
  const isLeft = ({ type, name }: JsonObject) =>
    /^(|auto|any|none|function|custom)$/.test(string(type)) ||
    tools.some((tool) => (type === "tool" ? tool.name === name : string(tool.type).startsWith(string(type))));
  if (fields.type !== "allowed_tools") return isLeft(fields) ? choice : undefined;
  const allowed = object(fields.allowed_tools ?? fields);
  const narrowed = { ...allowed, tools: objects(allowed.tools).filter(isLeft) };
  if (narrowed.tools.length === 0) return "none";
  return fields.allowed_tools ? { ...fields, allowed_tools: narrowed } : narrowed;
}

export function readFormat(format: Json | undefined): Pick<ModelRequest, "format"> {
  const fields = object(format);
  if (fields.type !== "json_schema" && fields.type !== "json_object") return {};
  const { name, schema } = object(fields.json_schema ?? fields);
  return { format: { ...(typeof name === "string" && { name }), ...(schema ? { schema: object(schema) } : {}) } };
}

export function completionUsage({ usage }: FullReply): JsonObject {
  return { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output };
}

export function readCompletionUsage({ model, usage: counts }: JsonObject): Pick<ModelReply, "model" | "usage"> {
  const usage = object(counts);
  const [written, thought] = [usage.completion_tokens, object(usage.completion_tokens_details).reasoning_tokens];
  const [read, cached] = [usage.prompt_tokens, object(usage.prompt_tokens_details).cached_tokens];
  // OpenAI counts these within the whole. One that is larger than the whole was counted apart.
  const whole = (count: Json | undefined, ...parts: (Json | undefined)[]) => [
    count,
    ...parts.filter((part) => Number(part) > Number(count ?? 0)),
  ];
  return served(model, {
    input: whole(read, usage.cache_read_input_tokens ?? cached, usage.cache_creation_input_tokens),
    output: whole(written, thought),
    total: usage.total_tokens,
  });
}

export const freeText = (args: Json): string =>
  typeof args === "string" ? args : contentText(Object.values(object(args)));
