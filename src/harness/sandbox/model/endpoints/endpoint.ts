import type { Json, JsonObject } from "../../../../base/json.ts";
import { keysIn } from "../../../../wire/apis.ts";
import { string } from "../../../../wire/fields.ts";
import type { HttpRequest, HttpResponse } from "../../../../wire/http.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";

export interface Asked extends HttpRequest {
  /** What the route's groups matched. */
  ids: string[];
}

/** An endpoint whose answer needs no script. */
export type Endpoint = {
  /** The API whose errors it gives, where that is not OpenAI's. */
  api?: string;
  /** Matches "METHOD /path". */
  route: RegExp;
  when?: (http: HttpRequest) => boolean;
} & (
  | { answer(body: JsonObject, asked: Asked): Json }
  /** Where the request or the answer is not JSON. */
  | { respond(asked: Asked): HttpResponse | Promise<HttpResponse> }
);

export const inApi = (api: string, endpoints: Endpoint[]): Endpoint[] =>
  endpoints.map((endpoint) => ({ ...endpoint, api }));

/** Any program on this machine can reach the model's port, so a list shows only what was made with the same key. */
export const ownerOf = (http: HttpRequest): string => keysIn(http)[0] ?? "";

export function notFound(id: string | undefined): never {
  throw new MalformedRequest(`Nothing with id '${id}' was found.`, 404);
}

export function asList(data: JsonObject[], has_more = false): JsonObject {
  return { object: "list", data, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null, has_more };
}

/** One page of OpenAI's lists, which start with the newest. `all` starts with the oldest. */
export function page(all: JsonObject[], { searchParams }: URL): JsonObject {
  const ordered = searchParams.get("order") === "asc" ? all : all.toReversed();
  const start = ordered.findIndex(({ id }) => string(id) === searchParams.get("after")) + 1;
  const end = start + (Number(searchParams.get("limit")) || 20);
  return asList(ordered.slice(start, end), end < ordered.length);
}
