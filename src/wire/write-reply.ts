import { randomUUID } from "node:crypto";
import type { Json, JsonObject } from "../base/json.ts";
import { argsText } from "./fields.ts";
import type { HttpResponse } from "./http.ts";
import type { Stream } from "./model-api.ts";

export const newId = (prefix: string): string => prefix + randomUUID().replaceAll("-", "");
export const epochSeconds = (): number => Math.floor(Date.now() / 1000);

const SMALLEST_DELTA = 12;
const MOST_DELTAS = 200;

/**
 * Short pieces, as a real model streams them, so that a URL never arrives whole. No character is split. Where the text
 * holds what `chosen` makes up, that part comes in those pieces.
 */
export function deltas(text: string, chosen: string[] = []): string[] {
  const part = chosen.join("");
  const at = part === "" ? -1 : text.indexOf(part);
  if (at >= 0) return [...deltas(text.slice(0, at)), ...chosen, ...deltas(text.slice(at + part.length))];
  const size = Math.max(SMALLEST_DELTA, Math.ceil(text.length / MOST_DELTAS));
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

export function jsonResponse(body: Json, status = 200): HttpResponse {
  return { status, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

export function streamedResponse({ type, frames }: Stream): HttpResponse {
  return { status: 200, headers: { "content-type": type, "cache-control": "no-cache" }, body: frames };
}

export function dataEvents(events: Json[]): Stream {
  return { type: "text/event-stream", frames: events.map((event) => `data: ${argsText(event)}\n\n`) };
}

export function namedEvents(events: JsonObject[]): Stream {
  const frames = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  return { type: "text/event-stream", frames };
}
