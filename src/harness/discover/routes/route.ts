import type { Json, JsonObject } from "../../../base/json.ts";

/** A route of the app, and what it seems to read. Each part is the JSON Schema of an object. */
export interface Route {
  /** With {name} for each of its parameters. */
  path: string;
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** The app's OpenAPI description is exact, its code gives hints, and a usual name may not be there at all. */
  knownFrom: "description" | "code" | "habit";
  json?: JsonObject;
  form?: JsonObject;
  query?: JsonObject;
  headers?: JsonObject;
  /** The form's field that takes a file. */
  file?: string;
  /** Fields that it reads and may not need. They are sent only where a request without them fails. */
  unsure?: string[];
}

/** A request, as the config spells it. */
export type RequestDraft = {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: Json;
  form?: Record<string, string>;
  upload?: { field?: string; filename?: string; type?: string; content?: string; format?: "pdf" };
  save?: Record<string, string>;
};

export type AskDraft = RequestDraft & { before?: RequestDraft[]; historyItem?: Json; timeout?: number };

export const joinPaths = (...paths: string[]): string => `/${paths.filter(Boolean).join("/")}`.replace(/\/{2,}/g, "/");
