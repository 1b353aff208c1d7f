import { isObject, type Json, type JsonObject, parseJson } from "../../../base/json.ts";
import { apiOf, errorResponse } from "../../../wire/apis.ts";
import { argsText, countTokens } from "../../../wire/fields.ts";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import { type FullReply, MalformedRequest, type ModelApi } from "../../../wire/model-api.ts";
import type { ModelReply, ModelRequest } from "../../../wire/neutral.ts";
import { jsonResponse, newId, streamedResponse } from "../../../wire/write-reply.ts";
import type { Response } from "../exchange.ts";
import { supportEndpoint } from "./endpoints/endpoints.ts";
import { withFileSearch } from "./vector-stores.ts";

type Answer = (request: ModelRequest) => Promise<Response>;

const DEEPEST = 200;

/**
 * Answers a call to any model API, known by its method and path alone. `answer` is asked only for text and calls.
 * The result is undefined for a request that is no model call.
 */
export async function serveModel(http: HttpRequest, answer: Answer): Promise<HttpResponse | "reset" | undefined> {
  const api = apiOf(http);
  if (api) return refusingMalformed(api.name, () => generate(api, http, answer));
  const { endpoint, ids = [] } = supportEndpoint(http) ?? {};
  if (!endpoint) return undefined;
  const asked = { ...http, ids };
  return refusingMalformed(endpoint.api ?? "openai-chat", async () => {
    if ("respond" in endpoint) return endpoint.respond(asked);
    return jsonResponse(endpoint.answer(http.body.length > 0 ? readBody(http) : {}, asked));
  });
}

/** The call to a model that a request is, if it is one and can be read. */
export function readModelRequest(http: HttpRequest): ModelRequest | undefined {
  const api = apiOf(http);
  try {
    return api && { api: api.name, ...api.read(readBody(http), http) };
  } catch (error) {
    if (error instanceof MalformedRequest) return undefined;
    throw error;
  }
}

async function refusingMalformed(api: string, serve: () => Promise<HttpResponse | "reset">) {
  try {
    return await serve();
  } catch (error) {
    if (error instanceof MalformedRequest) return errorResponse(api, error.status, error.message);
    throw error;
  }
}

async function generate(api: ModelApi, http: HttpRequest, answer: Answer): Promise<HttpResponse | "reset"> {
  const body = readBody(http);
  const sent = api.read(body, http);
  const searched = withFileSearch(body, sent);
  const request = { api: api.name, ...(searched === body ? sent : api.read(searched, http)) };
  const response = await answer(request);
  if (response === "reset") return response;
  if ("http" in response) return response.http;
  const reply = completed(response.reply, request);
  if (!request.stream) {
    const json = jsonResponse(api.write(reply, body, http));
    const whole = { ...json, headers: { ...json.headers, ...api.provider.usageHeaders?.(reply.usage) } };
    const text = String(whole.body);
    return response.cut ? { ...whole, body: thenCut([text.slice(0, text.length / 2)]) } : whole;
  }
  const stream = api.stream(reply, body, http);
  const whole = streamedResponse(stream);
  return response.cut ? { ...whole, body: thenCut(stream.frames.slice(0, stream.frames.length / 2)) } : whole;
}

function readBody(http: HttpRequest): JsonObject {
  const body = parseJson(new TextDecoder().decode(http.body));
  if (!isObject(body)) throw new MalformedRequest("The body must be a JSON object.");
  if (nestsDeeper(body, DEEPEST)) throw new MalformedRequest(`The body nests deeper than ${DEEPEST} levels.`);
  return body;
}

function nestsDeeper(value: Json, levels: number): boolean {
  if (value === null || typeof value !== "object") return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeper(item, levels - 1));
}

function completed(reply: ModelReply, request: ModelRequest): FullReply {
  return {
    ...reply,
    calls: reply.calls.map((call) => ({ ...call, id: call.id || newId("call_") })),
    model: reply.model ?? request.model,
    usage: reply.usage ?? {
      input: request.messages.reduce((sum, message) => sum + countTokens(message.text), 1),
      output: reply.calls.reduce((sum, call) => sum + countTokens(argsText(call.args)), countTokens(reply.text)),
    },
  };
}

async function* thenCut<Frame>(frames: Frame[]): AsyncGenerator<Frame> {
  yield* frames;
  // Lets the frames leave first: cutting a connection drops what it has not yet sent.
  await new Promise((resolve) => setTimeout(resolve, 10));
  throw new Error("The reply was cut on purpose.");
}
