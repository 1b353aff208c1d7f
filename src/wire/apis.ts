import { aiGateway } from "./apis/ai-gateway.ts";
import { anthropic } from "./apis/anthropic.ts";
import { bedrockConverse } from "./apis/bedrock-converse.ts";
import { bedrockInvoke } from "./apis/bedrock-invoke.ts";
import { chatCompletions } from "./apis/chat-completions.ts";
import { completions } from "./apis/completions.ts";
import { gemini } from "./apis/gemini.ts";
import { ollamaChat, ollamaGenerate } from "./apis/ollama.ts";
import { responses } from "./apis/responses.ts";
import { vertexAnthropic, vertexChat } from "./apis/vertex.ts";
import type { HttpRequest, HttpResponse } from "./http.ts";
import type { ModelApi } from "./model-api.ts";
import { jsonResponse } from "./write-reply.ts";

export const APIS: ModelApi[] = [
  chatCompletions,
  completions,
  responses,
  anthropic,
  gemini,
  ollamaChat,
  ollamaGenerate,
  bedrockConverse,
  ...bedrockInvoke,
  vertexAnthropic,
  vertexChat,
  aiGateway,
];

const PROVIDERS = [...new Set(APIS.map((api) => api.provider))];

/** The API to which a request is addressed, if it asks a model for text and calls. */
export const apiOf = (http: HttpRequest): ModelApi | undefined =>
  http.method === "POST" ? APIS.find((api) => api.matches(http)) : undefined;

export function apiNamed(name: string): ModelApi {
  const api = APIS.find((known) => known.name === name);
  if (!api) throw new Error(`No model API is named "${name}".`);
  return api;
}

/** An error in the shape that the API's own SDKs parse. `api` is a request's `api`. */
export function errorResponse(api: string, status: number, message: string): HttpResponse {
  return jsonResponse(apiNamed(api).error(status, message), status);
}

/** Whether a client that names this host (with no port) is calling a model provider. */
export function isProviderHost(host: string): boolean {
  const name = host.toLowerCase().replace(/\.$/, "");
  const isMatch = (known: string | RegExp) => {
    if (typeof known !== "string") return known.test(name);
    return known.startsWith("*") ? name.endsWith(known.slice(1)) : name === known;
  };
  return PROVIDERS.some(({ hosts }) => hosts.some(isMatch));
}

/** The variables that point SDKs and frameworks at `origin`, which may end in a path. */
export function modelEnvironment(origin: string, key: string): Record<string, string> {
  return Object.fromEntries(
    PROVIDERS.flatMap(({ baseUrlVariables, keyVariables }) => [
      ...Object.entries(baseUrlVariables).map(([name, path]) => [name, origin.replace(/\/$/, "") + path]),
      ...keyVariables.map((name) => [name, key]),
    ]),
  );
}

/** The keys that a request bears, in any provider's way. */
export function keysIn({ headers, url }: HttpRequest): string[] {
  const named = PROVIDERS.flatMap(({ keyHeaders }) => keyHeaders.map((name) => headers[name]));
  const bearer = headers.authorization?.replace(/^Bearer /i, "");
  const awsKeyId = /^AWS4-\S+ Credential=([^/]+)/.exec(headers.authorization ?? "")?.[1];
  return [...named, awsKeyId ?? bearer, url.searchParams.get("key")].filter((key) => typeof key === "string");
}
