import { createHash } from "node:crypto";
import { isObject } from "../base/json.ts";

/** A SHA-256 digest of JSON data, whatever the order of its keys. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("hex");
}

function sortKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
