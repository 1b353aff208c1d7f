import type { Json } from "../../base/json.ts";

/** Follows a.b.0.c, or a.b[0].c. A negative index counts from the end, and * takes every entry. */
export function valueAt(value: Json | undefined, path: string): Json | undefined {
  return follow(
    value,
    path.split(/[.[\]]/).filter((key, index) => key !== "" && !(key === "$" && index === 0)),
  );
}

function follow(value: Json | undefined, [key, ...rest]: string[]): Json | undefined {
  if (key === undefined) return value;
  if (value === null || typeof value !== "object") return undefined;
  if (key === "*") return Object.values(value).flatMap((item) => follow(item, rest) ?? []);
  if (Array.isArray(value)) return /^-?\d+$/.test(key) ? follow(value.at(Number(key)), rest) : undefined;
  return Object.hasOwn(value, key) ? follow(value[key], rest) : undefined;
}

/** Every string in a value, with its path. */
export function stringsIn(value: Json | undefined, path = ""): { path: string; text: string }[] {
  if (typeof value === "string") return [{ path, text: value }];
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, item]) => stringsIn(item, path ? `${path}.${key}` : key));
}
