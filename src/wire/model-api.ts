import type { Json, JsonObject } from "../base/json.ts";
import type { HttpRequest } from "./http.ts";
import type { ModelReply, ModelRequest } from "./neutral.ts";
import type { ProviderReply } from "./provider-reply.ts";

/** What a request says outside its body. */
export type Address = Pick<HttpRequest, "url" | "headers">;

/** A reply with its model and usage filled in. */
export type FullReply = ModelReply & Required<Pick<ModelReply, "model" | "usage">>;

/** Where a provider is found, and how a client signs in. Several APIs may share one. */
export interface ModelProvider {
  /** Its own hosts, and others' that speak its APIs. A leading * stands for any text. */
  hosts: (string | RegExp)[];
  /** The variables from which SDKs take a base URL, each with the path that it expects after the origin. */
  baseUrlVariables: Record<string, string>;
  keyVariables: string[];
  /** Where clients send a key, other than as a bearer token. */
  keyHeaders: string[];
  /** What a call to `url` needs. Of the client's own headers, only those that select features are passed on. */
  headers(key: string | undefined, url: URL, own: Record<string, string>): Record<string, string>;
  /** The headers of an unstreamed answer from which apps read the counts. */
  usageHeaders?(usage: FullReply["usage"]): Record<string, string>;
}

/** One way to ask a model for text and calls. No part is optional, so that none can fall back on another API's. */
export interface ModelApi {
  name: string;
  provider: ModelProvider;

  // To serve it.
  /** Whether this POST is addressed to it. */
  matches(http: HttpRequest): boolean;
  /** Throws MalformedRequest. */
  read(body: JsonObject, to: Address): Omit<ModelRequest, "api">;
  write(reply: FullReply, body: JsonObject, to: Address): JsonObject;
  stream(reply: FullReply, body: JsonObject, to: Address): Stream;
  error(status: number, message: string): JsonObject;

  // To call it.
  /** What follows the base URL in an unstreamed call. */
  path(model: string, base?: URL): string;
  modelIn: "body" | "path" | { header: string };
  /** The body that asks one question, unstreamed. */
  question(prompt: string, model: string): JsonObject;
  /** The keys that lead to the body's limit on output tokens. */
  outputLimit(body: JsonObject, url: URL): string[];
  /** An answer has one of these. A proxy's own page, or an error sent with 200, has none. */
  answerKeys: string[];
  /** Reads an unstreamed answer to the request `asked`. */
  readReply(body: JsonObject, asked?: JsonObject): ProviderReply;
  /** The same request, still valid: unstreamed, for one answer, and with no tool that the provider would run. */
  plain(body: JsonObject, to: Address): { body: JsonObject } & Partial<Address>;
}

export interface Stream {
  type: string;
  frames: (string | Uint8Array)[];
}

export class MalformedRequest extends Error {
  override name = "MalformedRequest";
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}

export function requireList(body: JsonObject, key: string): Json[] {
  const value = body[key];
  if (!Array.isArray(value) || value.length === 0) throw new MalformedRequest(`'${key}' must be a non-empty array.`);
  return value;
}
