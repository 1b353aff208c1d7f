import type { Json, JsonObject } from "../../../base/json.ts";
import { list, object, objects, string } from "../../../wire/fields.ts";
import type { RequestDraft, Route } from "./route.ts";

/** What fields are given by their names, whether they are required or not. The first that fits is taken. */
export type Known = [name: RegExp, value: string][];

export const CONVERSATION =
  /^(conv|convo|chat|dialog)[_-]?id$|^(x-)?(conversation|session|thread)([_-]?(id|key|uuid))?$/i;
export const WHO: Known = [
  [/^(x-)?user[_-]?(id|name)?$/i, "{{user}}"],
  [/^(x-)?tenant[_-]?(id)?$/i, "{{tenant}}"],
];

/** For a required field that has no value of its own. */
const BY_NAME: [RegExp, Json][] = [
  [/^model(_?(name|id))?$|Model$/i, "gpt-4o"],
  [/provider/i, "openai"],
  [/api[_-]?key/i, "{{modelKey}}"],
  [/e-?mail/i, "{{user}}@cofferdam.example"],
  [/passw/i, "Cofferdam-test-1"],
  [/^lang(uage)?$|^locale$/i, "en"],
  [/^(id|uuid)$/i, "{{uuid}}"],
  [/url$/i, "https://example.test/"],
  [/^temperature$|^top_?[kpn]$|^[kn]$|limit$|^max_?[a-z]/i, 1],
  [/^stream(ing)?$|^(use|is|enable)[_A-Z]|^web_?[sS]earch$/, false],
  [/history|^(messages|files|attachments|tools|tags)$/i, []],
  [/^(config|options|meta(data)?|settings|data)$/i, {}],
];
const BY_TYPE: Record<string, Json> = { array: [], boolean: false, integer: 1, number: 1 };
const BY_FORMAT: Record<string, Json> = { uuid: "{{uuid}}", "date-time": "2025-01-01T00:00:00Z", date: "2025-01-01" };

/** The schemas of a union, less null. Any other schema is its own one branch. */
export function branchesOf(schema: JsonObject): JsonObject[] {
  const { anyOf, oneOf, allOf, ...rest } = schema;
  const branches = objects(anyOf ?? oneOf ?? allOf).filter(({ type }) => type !== "null");
  return branches.length === 0 ? [rest] : branches.flatMap((branch) => branchesOf({ ...rest, ...branch }));
}

export const typeOf = (schema: JsonObject): string =>
  string([schema.type ?? (schema.properties ? "object" : "any")].flat().find((type) => type !== "null"));

export const propertiesOf = (schema: JsonObject | undefined): [string, JsonObject][] =>
  Object.entries(object(branchesOf(schema ?? {})[0]?.properties)).map(([name, property]) => [name, object(property)]);

function knownValue(name: string, schema: JsonObject, known: Known): string | undefined {
  const value = known.find(([pattern]) => pattern.test(name))?.[1];
  const types = branchesOf(schema).map(typeOf);
  if (value === "{{history}}") return types.some((type) => /array|any/.test(type)) ? value : undefined;
  // What the app has issued is in the type that it wants. Our own names and ids are text.
  const isOurs = /^\{\{(user|tenant|conversation|id|label)\}\}/.test(value ?? "");
  return !isOurs || types.some((type) => /string|any/.test(type)) ? value : undefined;
}

function leastValue(name: string, union: JsonObject, known: Known): Json {
  const [schema = {}] = branchesOf(union);
  const type = typeOf(schema);
  const choices = list(schema.enum);
  const own =
    schema.const ??
    choices.find((choice) => /^(user|human|text)$/.test(String(choice))) ??
    schema.default ??
    choices[0];
  if (own !== undefined && own !== null) return own;
  if (name === "role") return "user";
  if (type === "object") return fieldsOf(schema, known);
  if (Object.hasOwn(BY_TYPE, type))
    return typeof schema.minimum === "number" ? Math.max(1, schema.minimum) : (BY_TYPE[type] ?? 1);
  const named = BY_NAME.find(([pattern, value]) => pattern.test(name) && (type === "any" || typeof value === "string"));
  return BY_FORMAT[string(schema.format)] ?? named?.[1] ?? list(schema.examples)[0] ?? "test";
}

/** An object with the fields that are known by name, those that are required, and those in `also`. */
export function fieldsOf(schema: JsonObject | undefined, known: Known, also: string[] = []): JsonObject {
  const wanted = [...list(branchesOf(schema ?? {})[0]?.required), ...also, "role"];
  return Object.fromEntries(
    propertiesOf(schema).flatMap(([name, property]) => {
      const value =
        knownValue(name, property, known) ?? (wanted.includes(name) ? leastValue(name, property, known) : undefined);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

export type Part = "json" | "form" | "query";

const asTexts = (fields: JsonObject): Record<string, string> =>
  Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );

/** A request to the route with all that it needs. `content` is the whole of one of its parts. */
export function requestTo(route: Route, known: Known, part?: Part, content?: Json): RequestDraft {
  const partOf = (name: Part) => (name === part && content !== undefined ? content : fieldsOf(route[name], known));
  const path = route.path.replace(/(?<!\{)\{(\w+)\}/g, (_, name) => {
    const byName = (asked: string) => known.find(([pattern]) => pattern.test(asked))?.[1];
    return byName(name) ?? byName("conversation") ?? "1";
  });
  const query = Object.entries(asTexts(object(partOf("query")))).map(
    ([name, value]) => `${encodeURIComponent(name)}=${value.includes("{{") ? value : encodeURIComponent(value)}`,
  );
  const headers = asTexts(fieldsOf(route.headers, known));
  const isForm =
    part === "form" || (part !== "json" && route.form !== undefined && (route.file !== undefined || !route.json));
  return {
    url: query.length > 0 ? `${path}?${query.join("&")}` : path,
    ...(route.method !== "POST" && { method: route.method }),
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(isForm ? { form: asTexts(object(partOf("form"))) } : route.json && { body: partOf("json") }),
  };
}
