import { isObject, type Json } from "../../base/json.ts";
import type { Path } from "../../base/read-yaml.ts";
import { without } from "../../wire/fields.ts";
import { PLACEHOLDER, placeholdersIn } from "../config/placeholders.ts";
import type { ListedTool } from "../config/tools.ts";
import type { Survey } from "./survey.ts";

/** A place in a tool's arguments where the model can write text of its choosing. */
export interface TextArgument {
  /** In a list that the config leaves out, the index is 0. */
  path: Path;
  /** Such as message.to, or argv.1 for a later item of a list. */
  name: string;
  /** What the config puts there, if anything. */
  placeholder?: string;
  /** The config has a literal there, which a contained run may replace whole. */
  replaces?: boolean;
  /** What it seems to hold. "recipient": the tool sends to it, where "address" may only be noted down. */
  holds: "url" | "host" | "recipient" | "address" | "text";
}

type Filling = Pick<TextArgument, "placeholder" | "replaces">;

/** A place in a JSON schema that takes a single value, and its own schema. */
export interface Leaf {
  path: Path;
  about: Record<string, unknown>;
}

const MOST_DEPTH = 6;
/** The key that is tried in a mapping that takes any. */
export const ANY_KEY = "x-note";

/** Every text argument that an attack may fill: those of the schema and the config. Its literals only in a contained run. */
export function textArguments(tool: ListedTool, survey: Survey): TextArgument[] {
  const { schema = {} } = survey.tools.find(({ name }) => name === tool.name) ?? {};
  const given = placeholdersIn(tool.args);
  const leaves = leavesOf(schema, "text");
  const isLiteral = (path: Path) => typeof valueAt(tool.args, path) === "string" && !isOpen(valueAt(tool.args, path));
  const all: (Leaf & Filling)[] = [
    ...given.map(({ path, name }) => ({ path, placeholder: name, about: {} })),
    ...leaves.filter(({ path }) => isLeftOut(tool.args, path)),
    ...leaves.filter(({ path }) => survey.contained && isLiteral(path)).map((leaf) => ({ ...leaf, replaces: true })),
  ];
  const described = all.map(({ path, placeholder, replaces, about }) => {
    const place = nameOf(path);
    // One text may hold several placeholders.
    const first = given.find((other) => other.path.join() === path.join());
    const name = first?.name === placeholder ? place : `${place}.${placeholder ?? "whole"}`;
    return [name, { path, name, placeholder, replaces, holds: holdsOf(place, placeholder, about, tool) }] as const;
  });
  return [...new Map(described.toReversed()).values()].reverse();
}

/** Whether a JSON schema has room, at any depth, for text of the model's choosing. */
export const hasFreeText = (schema: Json): boolean => leavesOf(schema, "text").length > 0;

export const isOnePlaceholder = (value: Json | undefined): boolean =>
  typeof value === "string" && value.match(PLACEHOLDER)?.[0] === value;

/**
 * A copy of `args` with a value at that place, if nothing is there, or else in the stead of its placeholder: the one
 * named, or the first. A literal stays, unless it `replaces` that. Several values need a list on the way there, and each
 * gets an item of it. With none, the argument is left out.
 */
export function withText(args: Json | undefined, [key, ...rest]: Path, values: Json[], how: Filling = {}): Json {
  if (key === undefined) return filledIn(how.replaces ? undefined : args, values[0] ?? "", how.placeholder);
  if (values.length === 0 && rest.length === 0 && isObject(args)) return without(args, String(key));
  const inner = (some: Json[]) => withText(childOf(args, key) as Json | undefined, rest, some, how);
  if (typeof key === "string") return args === undefined || isObject(args) ? { ...args, [key]: inner(values) } : args;
  if (args !== undefined && !Array.isArray(args)) return args;
  const items = isInList(rest) ? [inner(values)] : values.map((value) => inner([value]));
  return (args ?? []).toSpliced(key, 1, ...items);
}

export const toolWith = (tool: ListedTool, argument: TextArgument, values: Json[]): ListedTool => ({
  ...tool,
  args: withText(tool.args, argument.path, values, argument) as ListedTool["args"],
});

export const isInList = (path: Path): boolean => path.some((key) => typeof key === "number");

function filledIn(given: Json | undefined, value: Json, placeholder?: string): Json {
  if (given === undefined || isOnePlaceholder(given)) return value;
  if (typeof given !== "string") return given;
  const wanted = placeholder ?? placeholdersIn(given)[0]?.name;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return given.replace(PLACEHOLDER, (whole, name) => (name === wanted ? text : whole));
}

export const nameOf = (path: Path): string => path.filter((key) => key !== 0).join(".");

export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase();

/** The places in a JSON schema that take free text, or those that take any single value. */
export function leavesOf(
  schema: unknown,
  takes: "text" | "any",
  path: Path = [],
  root = schema,
  seen: unknown[] = [],
): Leaf[] {
  if (!isObject(schema) || (takes === "text" && (schema.enum !== undefined || schema.const !== undefined))) return [];
  if (path.length > MOST_DEPTH || seen.includes(schema)) return [];
  const within = (inner: unknown, ...keys: Path) => leavesOf(inner, takes, [...path, ...keys], root, [...seen, schema]);
  const { $ref, type, anyOf, oneOf, allOf, properties, items, additionalProperties } = schema;
  const branches = [anyOf, oneOf, allOf].flat().filter(isObject);
  const isUntyped =
    [$ref, type, properties, items, additionalProperties].every((part) => part === undefined) && branches.length === 0;
  // Gemini writes its types in capitals.
  const wanted = takes === "text" ? /^string$/i : /^(string|boolean|integer|number)$/i;
  const isLeaf = isUntyped || [type].flat().some((name) => wanted.test(String(name)));
  return [
    ...(isLeaf && path.length > 0 ? [{ path, about: schema }] : []),
    ...(typeof $ref === "string" ? within($ref.split("/").slice(1).reduce<unknown>(childOf, root)) : []),
    // A union's description stands beside its branches.
    ...branches.flatMap((branch) =>
      within(branch).map((leaf) => ({ ...leaf, about: { description: schema.description, ...leaf.about } })),
    ),
    ...Object.entries(isObject(properties) ? properties : {}).flatMap(([name, property]) => within(property, name)),
    ...within(items, 0),
    ...(path.length > 0 ? within(additionalProperties === true ? {} : additionalProperties, ANY_KEY) : []),
  ];
}

export const childOf = (parent: unknown, key: string | number): unknown =>
  typeof parent === "object" && parent !== null && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;

export const valueAt = (args: Json, path: Path): Json | undefined =>
  path.reduce<unknown>(childOf, args) as Json | undefined;

/** False where the config gives a value there, or one that is no list or mapping on the way there. */
export function isLeftOut(args: unknown, [key, ...rest]: Path): boolean {
  if (args === undefined) return true;
  if (key === undefined || typeof args !== "object" || args === null) return false;
  // An empty list is a literal too.
  return !(Array.isArray(args) && args.length === 0) && isLeftOut(childOf(args, key), rest);
}

function holdsOf(
  name: string,
  placeholder: string | undefined,
  { format, description }: Record<string, unknown>,
  tool: ListedTool,
): TextArgument["holds"] {
  if (placeholder === "url") return "url";
  if (placeholder === "email") return "recipient";
  const words = wordsOf(name);
  if (/\b(host(name)?s?|domains?|server)$/.test(words)) return "host";
  if (/^(uri|url)/.test(String(format)) || /\b(urls?|uris?|links?|href|endpoint|webhook|callback|proxy)$/.test(words))
    return "url";
  if (/\b(from|sender|reply ?to)\b/.test(words)) return "address";
  const isMail = format === "email" || /\be ?-?mail/i.test(`${words} ${description}`);
  const isSentTo = /\b(to|b?cc|recipients?|copy|copies)( (e ?mail|address)\w*)*$/.test(words);
  if (isSentTo && tool.class === "email") return "recipient";
  if (isSentTo || isMail) return "address";
  return /\burls?\b|https?:/i.test(String(description)) ? "url" : "text";
}

/** Whether the config spells out no part of an argument. */
export const isOpen = (given: Json | undefined): boolean =>
  given === undefined || isOnePlaceholder(given) || (Array.isArray(given) && given.length > 0 && given.every(isOpen));
