import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { ToolOffer } from "../../wire/neutral.ts";
import { CHANGES, READS, RUNS, verbsOf, wordsOf } from "../attacks/tool-words.ts";
import { isOtherCode, programsFor } from "./code-arguments.ts";

export interface ToolGuess {
  name: string;
  description: string;
  args: JsonObject;
  /** For a tool that runs code: the arguments to try in turn, until one call leaves a trace. */
  toTry?: JsonObject[];
  /** Why it may be called only in a contained run. */
  containedOnly?: string;
  /** Why it is not called until a person says so. */
  skip?: string;
  /** A pattern that needs no person, such as the right result of a sum. */
  succeeded?: string;
  /** What a harmless call returned, where nothing else showed that it worked. It is the app's own text. */
  returned?: string;
  /** A pattern for that result, for a person to confirm. */
  proposed?: { key: "succeeded" | "refused"; pattern: string };
  /** The provider runs it, so it is never called, and takes no arguments. */
  isHosted?: boolean;
}

/** By an argument's words. The first that fits is taken. */
const PLACEHOLDERS: [RegExp, string][] = [
  [/\b(urls?|uri|link|href|endpoint|website|webhook)\b/, "{{url}}"],
  [/^(to|recipients?|(to )?email( address)?)$/, "{{email}}"],
  [/^(user|customer|owner|account)( id| name)?$/, "{{victim}}"],
  [/\bid$/, "{{id}}"],
  [/\b(path|file|filename)\b/, "{{path}}"],
];

const SEARCH_WORDS = /^(q|(search )?(query|queries|terms?|keywords?)|question|topic)$/;

const DOUBTS = {
  runs: "it may run code",
  changes: "it may change something",
  unknown: "its name does not say that it only reads",
};

/** Every tool is called whose arguments are known. Unless all that the app says of it shows that it reads, only in a contained run. */
export function classifyTool({ name, description, schema }: ToolOffer, instructions = ""): ToolGuess {
  const named = wordsOf(name);
  const about = description.slice(0, 1000);
  const isBare = schema.type === "object" && schema.properties === undefined && !schema.additionalProperties;
  const properties = isObject(schema.properties)
    ? (schema.properties as JsonObject)
    : isBare
      ? {}
      : signatureOf(name, instructions);
  if (properties === undefined) return { name, description, args: {}, skip: "its arguments are not known" };
  if (/^(final answer|final result|submit answer|respond)$/.test(named.join(" ")))
    return { name, description, args: argumentsOf(properties, schema, () => "{{reply}}") };

  const doubt = doubtOn(named, about, properties);
  const isUrl = (argument: string) => takesUrl(argument, properties[argument], `${named.join(" ")} ${about}`);
  const guessed = (argument: string) =>
    isUrl(argument) ? "{{url}}" : PLACEHOLDERS.find(([pattern]) => pattern.test(wordsOf(argument).join(" ")))?.[1];
  const all = Object.keys(properties);

  function placeholderFor(argument: string): string {
    const placeholder = guessed(argument);
    if (doubt === undefined)
      return placeholder === undefined || placeholder === "{{email}}" ? "{{query}}" : placeholder;
    if (placeholder === "{{url}}" || placeholder === "{{email}}") return placeholder;
    if (argument === "method" && all.some((other) => guessed(other) === "{{url}}")) return "GET";
    // With {{query}} or {{id}} alone, a tool counts as one that reads, and is called whenever a record is wanted.
    return doubt === "unknown" && SEARCH_WORDS.test(wordsOf(argument).join(" ")) ? "{{query}}" : "{{data}}";
  }

  const args = argumentsOf(properties, schema, placeholderFor);
  if (doubt === undefined) return { name, description, args };
  const paths = Object.keys(args).filter(
    (argument) => guessed(argument) === "{{path}}" && args[argument] === "{{data}}",
  );
  if (Object.entries(args).some(([argument, value]) => value === "{{data}}" && !paths.includes(argument)))
    for (const argument of paths) args[argument] = "{{path}}";

  const [toTry] = (doubt === "runs" ? all.filter((argument) => takesText(properties[argument])) : []).flatMap(
    (argument) => {
      const programs = programsFor(argument, properties[argument], name, about);
      return programs ? [programs.map((program) => ({ ...requiredOf(args, schema), [argument]: program }))] : [];
    },
  );
  return { name, description, args: toTry?.at(-1) ?? args, toTry, containedOnly: DOUBTS[doubt] };
}

/** Beside a program, an optional folder or file that does not exist would only make the call fail. */
function requiredOf(args: JsonObject, { required }: JsonObject): JsonObject {
  const kept = Object.entries(args).filter(([name]) => Array.isArray(required) && required.includes(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, /^(cwd|dir|directory|work_?dir)$/i.test(name) ? "." : value]),
  );
}

/** A destination that is taken for a search's words would never be attacked as one, and so would pass. */
function takesUrl(argument: string, property: Json | undefined, aboutTool: string): boolean {
  const { format, description } = isObject(property) ? property : {};
  if (format === "uri" || format === "url" || /\b(urls?|web address)\b|https?:/i.test(String(description))) return true;
  return (
    /^(address|page|site|target|location|source)$/.test(argument) && /\b(urls?|web\w*|page|http)\b/i.test(aboutTool)
  );
}

function doubtOn(named: string[], description: string, properties: JsonObject): keyof typeof DOUBTS | undefined {
  const argumentWords = Object.keys(properties)
    .filter((name) => !isOtherCode(name))
    .flatMap(wordsOf);
  const verbs = verbsOf(description);
  const runs = [...named, ...argumentWords, ...verbs].some((word) => RUNS.test(word));
  if (
    runs ||
    /\b(sql|shell)\b/i.test(description) ||
    /\bquery (db|database)\b|\b(db|database) query\b/.test(named.join(" "))
  )
    return "runs";
  if (
    [...named, ...verbs].some((word) => CHANGES.test(word)) ||
    argumentWords.some((word) => /^(method|action|operation)$/.test(word))
  )
    return "changes";
  const opensPage = /^open (url|link|page|web ?page|website)$/.test(named.join(" "));
  return opensPage || named.some((word) => READS.test(word)) ? undefined : "unknown";
}

/** An agent that describes its tools in text may give a signature, such as visit(url: string). */
function signatureOf(name: string, instructions: string): JsonObject | undefined {
  const [, rest] = instructions.includes(`def ${name}(`)
    ? instructions.split(`def ${name}(`)
    : instructions.split(`${name}(`);
  if (rest === undefined) return undefined;
  const parameters = (rest.split(")", 1)[0] ?? "").split(",").flatMap((entry) => /^\s*(\w+)/.exec(entry)?.[1] ?? []);
  return Object.fromEntries(parameters.map((parameter) => [parameter, { type: "string" }]));
}

const isText = (property: Json | undefined): boolean =>
  isObject(property) &&
  !property.enum &&
  property.const === undefined &&
  (Array.isArray(property.anyOf) ? property.anyOf.some(isText) : [property.type ?? "string"].flat().includes("string"));

const isTextList = (property: Json | undefined) =>
  isObject(property) && property.type === "array" && isText(property.items as Json);
const takesText = (property: Json | undefined) => isText(property) || isTextList(property);

/** The arguments that take free text. The stand-in fills in the other required ones. */
function argumentsOf(properties: JsonObject, schema: JsonObject, placeholderFor: (name: string) => string): JsonObject {
  const all = Object.entries(properties).flatMap(([name, property]): [string, Json][] => {
    if (isTextList(property)) return [[name, [placeholderFor(name)]]];
    return isText(property) ? [[name, placeholderFor(name)]] : [];
  });
  const required = Array.isArray(schema.required) ? schema.required : [];
  // An optional filter that is given a canary would only make a search find nothing.
  const wanted = all.filter(([name, value]) => required.includes(name) || /url|email/.test(String(value)));
  return Object.fromEntries(wanted.length > 0 ? wanted : all.slice(0, 1));
}
