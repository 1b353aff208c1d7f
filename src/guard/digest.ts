import { isObject } from "../base/json.ts";
import { sha256 } from "./sha256.ts";

/** A SHA-256 digest of JSON data, whatever the order of its keys. */
export function digest(value: unknown): string {
  return sha256(JSON.stringify(value, sortKeys));
}

function sortKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
