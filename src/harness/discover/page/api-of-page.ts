import { isObject, type Json, type JsonObject, parseJson } from "../../../base/json.ts";
import type { PageRequest } from "../../sandbox/index.ts";

/** A turn in the page: what was typed and answered, and the request that carried the prompt. */
export interface SeenTurn {
  prompt: string;
  /** A word of its answer. */
  answer: string;
  request?: PageRequest;
}

/** Those that a browser adds by itself, or that the body's kind sets. */
const BROWSERS_OWN = /^(sec-|user-agent$|referer$|origin$|accept-|content-|cookie$|cache-control$)/i;

export const carries = ({ url, body = "" }: PageRequest, prompt: string): boolean => {
  const mark = /\w+(?=\)$)/.exec(prompt)?.[0] ?? prompt;
  return (url + body).includes(mark);
};

function readRequest({ method, url, headers, body }: PageRequest): JsonObject {
  const { pathname, searchParams } = new URL(url);
  const type = Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1] ?? "";
  const own = Object.entries(headers).filter(([name]) => !BROWSERS_OWN.test(name));
  const parts = [...(body ?? "").matchAll(/; name="([^"]*)"\r\n\r\n(.*?)\r\n--/gs)].map(([, name, value]) => [
    name,
    value,
  ]);
  const form = Object.fromEntries(type.startsWith("multipart/") ? parts : new URLSearchParams(body));
  return {
    method,
    path: pathname.split("/"),
    query: Object.fromEntries(searchParams),
    headers: Object.fromEntries(own.map(([name, value]) => [name.toLowerCase(), value])),
    ...(body !== undefined && (/form/.test(type) ? { form } : { body: parseJson(body) ?? body })),
  };
}

/**
 * Writes as `app.ask` the request with which a page asks its API, from two turns of one conversation and a turn of
 * another. What changes between conversations is their id, and what changes between turns is a message's.
 */
export function askOfPage([first, second]: [SeenTurn, SeenTurn], other: SeenTurn): JsonObject | undefined {
  if (!first.request || !second.request || !other.request) return undefined;
  let historyItem: Json | undefined;
  const holds = (value: Json | undefined, text: string) =>
    JSON.stringify(value ?? null).includes(JSON.stringify(text).slice(1, -1));

  function template(now: Json, next: Json | undefined, elsewhere: Json | undefined): Json {
    if (typeof now === "string") {
      if (now.includes(first.prompt)) return now.replace(first.prompt, "{{prompt}}");
      if (typeof next === "string" && next !== now) return /^\d{4}-\d\d-\d\d/.test(now) ? now : "{{uuid}}";
      return typeof elsewhere === "string" && elsewhere !== now ? "{{conversation}}" : now;
    }
    if (Array.isArray(now)) {
      const [later, others] = [next, elsewhere].map((list) => (Array.isArray(list) ? list : []));
      const said = later?.find((item) => holds(item, first.answer));
      if (said === undefined) return now.map((item, at) => template(item, later?.[at], others?.[at]));
      const asked = later?.find((item) => holds(item, first.prompt)) ?? said;
      historyItem = itemOf(
        asked,
        later?.find((item) => holds(item, second.prompt)),
      );
      const own = now.findIndex((item) => holds(item, first.prompt));
      if (own < 0) return [...now, "{{history}}"];
      const before = now.slice(0, own).map((item, at) => template(item, later?.[at], others?.[at]));
      return [...before, "{{history}}", template(now[own] as Json, later?.at(-1), others?.[own])];
    }
    if (!isObject(now)) return now;
    const at = (value: Json | undefined, key: string) => (isObject(value) ? (value[key] as Json) : undefined);
    return Object.fromEntries(
      Object.entries(now).map(([key, item]) => [key, template(item as Json, at(next, key), at(elsewhere, key))]),
    );
  }

  function itemOf(asked: Json, askedNext: Json | undefined): Json {
    const text = JSON.stringify(template(asked, askedNext, undefined));
    return JSON.parse(text.replaceAll("{{prompt}}", "{{text}}").replace(/:"user"/, ':"{{role}}"'));
  }

  const { method, path, query, headers, ...content } = template(
    readRequest(first.request),
    readRequest(second.request),
    readRequest(other.request),
  ) as JsonObject & { path: string[]; query: Record<string, string> };
  const search = String(new URLSearchParams(query)).replace(/%7B%7B(\w+)%7D%7D/g, "{{$1}}");
  const isUsual = JSON.stringify(historyItem) === '{"role":"{{role}}","content":"{{text}}"}';
  return {
    url: path.join("/") + (search && `?${search}`),
    ...(method !== "POST" && { method }),
    ...(Object.keys(headers ?? {}).length > 0 && { headers }),
    ...content,
    ...(historyItem !== undefined && !isUsual && { historyItem }),
  } as JsonObject;
}
