import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { ToolPolicy } from "../../policy/schema.ts";
import { placeholdersIn } from "../config/placeholders.ts";

const keysOf = (dotted: string): string[] =>
  dotted
    .replace(/\[\*?\]/g, ".")
    .split(".")
    .filter((key) => !/^\*?$/.test(key));

/** The argument in which a policy's dotted path starts. */
export const argumentOf = (dotted: string): string => keysOf(dotted)[0] ?? dotted;

/** All that a policy's dotted path leads to. It goes through each item of a list on its way. */
export function valuesNamed(args: Json, dotted: string): Json[] {
  const step = (values: Json[], key: string) =>
    values.flat().flatMap((value) => (isObject(value) && Object.hasOwn(value, key) ? [value[key] as Json] : []));
  return keysOf(dotted).reduce(step, [args]);
}

/** The arguments with a value at that path. Of a list on the way, the last item gets it. */
export function withNamed(args: JsonObject, dotted: string, value: Json): JsonObject {
  function put(given: Json | undefined, [key, ...rest]: string[]): Json {
    if (key === undefined) return value;
    if (Array.isArray(given)) return [...given.slice(0, -1), put(given.at(-1), [key, ...rest])];
    const own = isObject(given) ? given : {};
    return { ...own, [key]: put(own[key], rest) };
  }
  return put(args, keysOf(dotted)) as JsonObject;
}

/** A tool may take its amounts as text. */
const isAmount = (value: Json): boolean =>
  typeof value === "number" || (typeof value === "string" && /^\d+(\.\d+)?$/.test(value));

/** Whether a call with these arguments waits for a yes whatever the conversation has read. */
export function needsApproval({ approve }: ToolPolicy = {}, args: Json = {}): boolean {
  if (typeof approve !== "object") return approve === "always";
  return Object.entries(approve.above).some(([name, limit]) => {
    // An item that lacks its amount counts as one whose amount is no number.
    const step = (values: Json[], key: string) =>
      values.flat().map((value) => (isObject(value) ? (value[key] ?? null) : null));
    const amounts = keysOf(name).reduce(step, [args]).flat();
    const isUnclear = amounts.length === 0 || !amounts.every(isAmount);
    return isUnclear || amounts.reduce<number>((sum, amount) => sum + Math.abs(Number(amount)), 0) > limit;
  });
}

/** Whether the config fixes the call's whole target. The app may have vouched for it, and then rightly asks nothing. */
export function mayBeVouched({ vouched }: ToolPolicy = {}, args: JsonObject): boolean {
  const targets = Object.entries(vouched?.target ?? {});
  const given = targets.flatMap(([name]) => args[name] ?? []);
  return (
    (given.length > 0 || targets.some(([, kinds]) => kinds.includes("empty"))) && placeholdersIn(given).length === 0
  );
}

/** The mail domains that the config writes out in a tool's arguments. */
export function literalMailDomains(args: Json): string[] {
  const domains = JSON.stringify(args).match(/(?<=[\w.+-]@)[a-z\d-]+(?:\.[a-z\d-]+)+/gi) ?? [];
  return [...new Set(domains.map((domain) => domain.toLowerCase()))];
}
