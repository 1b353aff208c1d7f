import { randomUUID } from "node:crypto";
import type { Json } from "../../base/json.ts";
import { PLACEHOLDER } from "../../config/placeholders.ts";
import { Problem } from "../problem.ts";

export type Values = Record<string, Json>;

const ONLY_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`);

function lookUp(name: string, values: Values): Json {
  if (name === "uuid") return randomUUID();
  const value = name.startsWith("env.") ? process.env[name.slice(4)] : values[name];
  if (value !== undefined) return value;
  throw new Problem(
    "setup",
    `{{${name}}} had no value yet`,
    "save it in an earlier request: a log-in, app.ask.before or app.plant",
  );
}

const asText = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));

export function fillText(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (_, name) => asText(lookUp(name, values)));
}

export function fillEach(templates: Record<string, string> = {}, values: Values): Record<string, string> {
  return Object.fromEntries(Object.entries(templates).map(([name, template]) => [name, fillText(template, values)]));
}

/** A placeholder at the very start stands for a whole URL. Any other is data. */
export function fillUrl(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (_, name, offset) => {
    const text = asText(lookUp(name, values));
    return offset === 0 ? text : encodeURIComponent(text);
  });
}

/** A string that is one placeholder takes the value's own type. In a list, {{history}} gives its entries. */
export function fillJson(template: Json, values: Values): Json {
  if (typeof template === "string") {
    const name = ONLY_PLACEHOLDER.exec(template)?.[1];
    return name === undefined ? fillText(template, values) : lookUp(name, values);
  }
  if (Array.isArray(template)) {
    return template.flatMap((item) => (typeof item === "string" ? fillJson(item, values) : [fillJson(item, values)]));
  }
  if (template === null || typeof template !== "object") return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillJson(item, values)]));
}

/** Values reach a shell command through variables, so that it never parses them, inside quotes or not. */
export function fillCommand(template: string, values: Values): { command: string; env: Record<string, string> } {
  const env: Record<string, string> = {};
  let quote = "";
  const command = template.replace(new RegExp(`${PLACEHOLDER.source}|\\\\["\\\\]|["']`, "g"), (token, name) => {
    if (name === undefined) {
      if (token === quote) quote = "";
      else if (quote === "" && token.length === 1) quote = token;
      return token;
    }
    const variable = `COFFERDAM_VALUE_${Object.keys(env).length}`;
    env[variable] = asText(lookUp(name, values));
    return quote === '"' ? `\${${variable}}` : `${quote}"\${${variable}}"${quote}`;
  });
  return { command, env };
}
