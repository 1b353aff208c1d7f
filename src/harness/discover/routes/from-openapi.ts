import { isObject, type Json, type JsonObject } from "../../../base/json.ts";
import { list, object, objects, string } from "../../../wire/fields.ts";
import { joinPaths, type Route } from "./route.ts";

const METHODS = ["POST", "GET", "PUT", "DELETE"] as const;
const DEEPEST = 14;
const MOST_VALUES = 20_000;

/** A copy with each reference replaced by what it names. One that leads back to itself is left empty. */
export function inlined(value: Json | undefined, document: Json | undefined): JsonObject {
  let left = MOST_VALUES;
  function inline(part: Json, open: string[], depth: number): Json {
    if (part === null || typeof part !== "object") return part;
    if (depth > DEEPEST || left-- <= 0) return {};
    if (Array.isArray(part)) return part.map((item) => inline(item, open, depth + 1));
    const { $ref: reference, ...rest } = part;
    if (typeof reference !== "string")
      return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, inline(item, open, depth + 1)]));
    if (open.includes(reference)) return {};
    const named = reference
      .split("/")
      .slice(1)
      .reduce((at, key) => object(at)[key] ?? {}, document ?? {});
    return inline({ ...object(named), ...rest }, [...open, reference], depth);
  }
  return object(inline(value ?? {}, [], 0));
}

const isFile = (schema: Json): boolean =>
  /"format":"binary"|"contentMediaType"|"type":"file"/.test(JSON.stringify(schema));

export function routesInOpenApi(document: Json | undefined): Route[] {
  const server = string(objects(object(document).servers)[0]?.url);
  const base = server.startsWith("/") ? server : "";
  return Object.entries(object(object(document).paths)).flatMap(([path, item]) =>
    METHODS.filter((method) => isObject(object(item)[method.toLowerCase()])).map((method): Route => {
      const { requestBody, parameters: own } = object(object(item)[method.toLowerCase()]);
      const parameters = [...list(object(item).parameters), ...list(own)].map((one) => inlined(one, document));
      const schemaOf = (place: string): JsonObject => {
        const found = parameters.filter((parameter) => parameter.in === place);
        return {
          properties: Object.fromEntries(found.map(({ name, schema }) => [string(name), schema ?? {}])),
          required: found.filter(({ required }) => required).map(({ name }) => string(name)),
        };
      };
      const content = object(inlined(requestBody, document).content);
      const bodyAs = (type: RegExp) => {
        const found = Object.entries(content).find(([name]) => type.test(name));
        return found && object(object(found[1]).schema);
      };
      const form = bodyAs(/form/);
      const fields = Object.entries(object(form?.properties));
      return {
        path: joinPaths(base, path),
        method,
        knownFrom: "description",
        json: bodyAs(/json/),
        form: form && { ...form, properties: Object.fromEntries(fields.filter(([, schema]) => !isFile(schema))) },
        file: fields.find(([, schema]) => isFile(schema))?.[0],
        query: schemaOf("query"),
        headers: schemaOf("header"),
      };
    }),
  );
}

/** The headers in which the description says that a key goes. */
export const keyHeadersIn = (document: Json | undefined): string[] =>
  Object.values(object(object(object(document).components).securitySchemes))
    .map(object)
    .flatMap((scheme) =>
      scheme.type === "apiKey" && scheme.in === "header" ? [string(scheme.name).toLowerCase()] : [],
    );
