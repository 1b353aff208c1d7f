import { isObject, type Json, type JsonObject, parseJson } from "../base/json.ts";
import type { ToolOffer } from "./neutral.ts";

type Field = Json | undefined;

// What others send is read leniently: a field of the wrong type counts as absent.
export const object = (value: Field): JsonObject => (isObject(value) ? value : {});
export const list = (value: Field): Json[] => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const objects = (value: Field): JsonObject[] => list(value).map(object);
export const string = (value: Field): string => (typeof value === "string" ? value : "");

export function without(value: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));
}

export function offer(tool: JsonObject, schema: Field): ToolOffer {
  return { name: string(tool.name), description: string(tool.description), schema: object(schema) };
}

export const readArgs = (args: Field): Json => (typeof args === "string" ? (parseJson(args) ?? args) : (args ?? {}));
export const argsText = (args: Json): string => (typeof args === "string" ? args : JSON.stringify(args));
export const countTokens = (text: string): number => Math.ceil(text.length / 4);
