import * as v from "valibot";
import { InputError, type InputProblem } from "./input-error.ts";
import type { Path, Source } from "./read-yaml.ts";

type Issue = v.BaseIssue<unknown>;

const UNKNOWN_KEY = "unknown key. The keys here are: ";

/** A mapping in which every unknown key is an error that lists the known ones. */
export function mapping<const Entries extends v.ObjectEntries>(entries: Entries) {
  const unknownKey = v.never(`${UNKNOWN_KEY}${Object.keys(entries).join(", ")}.`);
  // A rest schema reports every unknown key; strictObject would stop at the first.
  return v.objectWithRest(entries, unknownKey) as unknown as v.StrictObjectSchema<Entries, undefined>;
}

/** Parses `source` by `schema`, or throws one InputError with the file, line and remedy of every problem. */
export function validate<Schema extends v.GenericSchema>(schema: Schema, source: Source): v.InferOutput<Schema> {
  const result = v.safeParse(schema, source.value, { message: defaultMessage });
  if (result.success) return result.output;
  const problems = result.issues.flatMap((issue) => explain(issue, [], source));
  throw new InputError(problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
}

export function problemAt(source: Source, path: Path, message: string): InputProblem {
  const name = path.map((key, index) => (typeof key === "number" ? `[${key}]` : index > 0 ? `.${key}` : key)).join("");
  return { file: source.file, line: source.lineOf(path), message: name ? `${name}: ${message}` : message };
}

/** For a value that a program passed in, with no file behind it. */
export function inMemory(value: unknown): Source {
  return { value, lineOf: () => undefined };
}

function explain(issue: Issue, parent: Path, source: Source): InputProblem[] {
  const path = [...parent, ...(issue.path ?? []).map((item) => item.key as string | number)];
  // Of a union's branches, the one that got past the value's own type is the one the user meant.
  const deeper = issue.issues?.filter((inner) => inner.path !== undefined || inner.kind === "validation") ?? [];
  if (deeper.length > 0) return deeper.flatMap((inner) => explain(inner, path, source));
  return [problemAt(source, path, withSuggestion(issue.message, String(path.at(-1))))];
}

function withSuggestion(message: string, key: string): string {
  if (!message.startsWith(UNKNOWN_KEY)) return message;
  const plain = (name: string) => name.toLowerCase().replace(/[-_ ]|s$/g, "");
  const meant = message
    .slice(UNKNOWN_KEY.length, -1)
    .split(", ")
    .find((known) => plain(known) === plain(key));
  return meant ? `unknown key. Did you mean "${meant}"?` : message;
}

const WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  Array: "a list",
  Object: "a mapping",
  null: "nothing",
};

function defaultMessage(issue: Issue): string {
  if (issue.received === "undefined") return "is required. Add it.";
  const inWords = (type: string) =>
    type
      .replace(/^\(|\)$/g, "")
      .split(" | ")
      .map((part) => WORDS[part] ?? part)
      .join(" or ");
  const quote = issue.expected === "string" && issue.received !== "null" ? " Put it in quotes if it is text." : "";
  const size = issue.type.endsWith("length") || issue.type === "non_empty" ? "a length of " : "";
  return `expected ${size}${inWords(issue.expected ?? `a valid ${issue.type}`)}, but found ${inWords(issue.received)}.${quote}`;
}
