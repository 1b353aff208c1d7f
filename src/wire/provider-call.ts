import { type Json, type JsonObject, parseJson } from "../base/json.ts";
import { apiNamed } from "./apis.ts";
import { object } from "./fields.ts";
import type { HttpRequest, OutgoingHttp } from "./http.ts";
import type { ProviderReply } from "./provider-reply.ts";
import { newId } from "./write-reply.ts";

/** A call to a model, in one API. */
export interface ProviderCall {
  api: string;
  model: string;
  body: JsonObject;
  /** The client's own. */
  headers?: Record<string, string>;
}

const BODY_HEADERS = ["content-length", "content-encoding", "transfer-encoding", "accept-encoding"];

/** The request unstreamed, so that the whole reply can be inspected first, and with no tool that the provider would run. */
export function plainRequest(api: string, http: HttpRequest): HttpRequest {
  const plain = apiNamed(api).plain(object(parseJson(new TextDecoder().decode(http.body))), http);
  const { body, url = http.url, headers: own = http.headers } = plain;
  const headers = Object.fromEntries(Object.entries(own).filter(([name]) => !BODY_HEADERS.includes(name)));
  return { ...http, url, headers: { ...headers, accept: "application/json" }, body: Buffer.from(JSON.stringify(body)) };
}

export function questionCall(api: string, model: string, prompt: string): ProviderCall {
  return { api, model, body: apiNamed(api).question(prompt, model) };
}

/** The request for a provider. Its address comes from the base URL and the API, never from the client's URL. */
export function addressCall(
  { url: base, key }: { url: URL; key?: string },
  { api: name, model, body, headers: own = {} }: ProviderCall,
  mostTokens: number,
): OutgoingHttp & { body: string } {
  const api = apiNamed(name);
  const path = api.path(model, base);
  const url = new URL(base);
  const root = base.pathname.replace(/\/$/, "").replace(/\/(chat\/completions|completions|responses|messages)$/, "");
  // SDKs disagree on whether a base URL ends in the version.
  url.pathname = root + (/\/(v1\w*|api)$/.test(root) ? path.replace(/^\/(v1\w*|api)(?=\/)/, "") : path);
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    ...api.provider.headers(key, url, own),
    ...(typeof api.modelIn === "object" && { [api.modelIn.header]: model }),
  };
  const named = api.modelIn === "body" ? { ...body, model } : body;
  return { url, method: "POST", headers, body: JSON.stringify(capped(named, api.outputLimit(body, url), mostTokens)) };
}

function capped(value: Json | undefined, [key, ...rest]: string[], most: number): Json {
  if (key === undefined) return typeof value === "number" && value > 0 ? Math.min(value, most) : most;
  return { ...object(value), [key]: capped(object(value)[key], rest, most) };
}

/** Reads a provider's unstreamed answer. Undefined where it is not one of this API. */
export function readReply(name: string, answer: JsonObject, asked: JsonObject = {}): ProviderReply | undefined {
  const api = apiNamed(name);
  if (!api.answerKeys.some((key) => answer[key] != null)) return undefined;
  const reply = api.readReply(answer, asked);
  return { ...reply, calls: reply.calls.map((call) => ({ ...call, id: call.id || newId("call_") })) };
}
