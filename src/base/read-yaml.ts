import { CORE_SCHEMA, EVENT_ID, getScalarValue, load, mergeTag, parseEvents, YAMLException } from "js-yaml";
import { InputError } from "./input-error.ts";
import { readText } from "./read-text.ts";

export type Path = readonly (string | number)[];

/** A value together with where it came from, so that errors can point at a line. */
export interface Source {
  value: unknown;
  file?: string;
  /** The line of the entry at `path`, or of its nearest ancestor that exists. */
  lineOf(path: Path): number | undefined;
}

const MAX_EXPANDED_VALUES = 20_000_000;
/** A short file may expand to less, so that a bomb is refused before it costs much. */
const BASE_VALUES = 500_000;
const VALUES_A_CHARACTER = 20;
const CHARACTERS_A_VALUE = 100;
const schema = CORE_SCHEMA.withTags(mergeTag);

/** Reads a YAML or JSON file. */
export function readYaml(file: string): Source {
  return parseYaml(readText(file), file);
}

export function parseYaml(text: string, file: string): Source {
  let value: unknown;
  try {
    value = load(text, { schema, maxTotalMergeKeys: MAX_EXPANDED_VALUES });
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    if (cause.reason.includes("complex keys")) throw unquotedBraces(text, file, cause);
    const line = cause.mark && cause.mark.line + 1;
    throw new InputError({ file, line, message: `${cause.reason}. ${syntaxRemedy(cause.reason, text)}` }, { cause });
  }
  if (text.includes("*")) limitExpansion(value, text, file, "aliases");
  let lines: Map<string, number> | undefined;
  const lineOf = (path: Path): number | undefined => {
    lines ??= linesByPath(text);
    return lines.get(path.join("\0")) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : undefined);
  };
  return { value, file, lineOf };
}

/** Throws where the aliases or references in `text` make a value that is too large to walk through. */
export function limitExpansion(value: unknown, text: string, file: string, links: "aliases" | "references"): void {
  const most = Math.min(MAX_EXPANDED_VALUES, BASE_VALUES + VALUES_A_CHARACTER * text.length);
  if (expandedSize(value, new Map()) <= most) return;
  const message = `its ${links} expand to more than ${most} values, or refer to themselves. Nest fewer ${links}.`;
  throw new InputError({ file, message });
}

/** YAML reads an unquoted {{name}} as a mapping with a mapping for its key, and the parser gives no place for that. */
function unquotedBraces(text: string, file: string, cause: YAMLException): InputError {
  const index = text
    .split("\n")
    .findIndex((line) => /(?:^|[:,[-] |\[)\{\{/.test(line.replace(/"[^"]*"|'[^']*'/g, "").trim()));
  const message = 'a value that starts with {{ is read as a mapping. Put it in quotes: "{{name}}".';
  return new InputError({ file, line: index < 0 ? undefined : index + 1, message }, { cause });
}

function syntaxRemedy(reason: string, text: string): string {
  if (reason.includes("tab")) return "Indent with spaces.";
  if (reason.includes("duplicate")) return "Keep one of the two keys.";
  if (reason.includes("empty")) return "Write its content.";
  if (reason.includes("escape")) return "Put text with backslashes in single quotes.";
  if (/^ *\t/m.test(text)) return "Indent with spaces, and not with tabs.";
  if (/(?:^ *-?|:)\u00a0/m.test(text))
    return "Replace the no-break spaces, as pasted from a web page, with plain ones.";
  if (text.startsWith("```")) return "Remove the lines of backticks round it.";
  return 'Check the indentation, and quote values that start with {{ or * or hold ": ".';
}

function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value === "string") return 1 + value.length / CHARACTERS_A_VALUE;
  if (typeof value !== "object" || value === null) return 1;
  let size = sizes.get(value);
  if (size === undefined) {
    sizes.set(value, Infinity);
    size = Object.values(value).reduce<number>((sum, item) => sum + expandedSize(item, sizes), 1);
    sizes.set(value, size);
  }
  return size;
}

function linesByPath(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const open: { path: Path; isMapping: boolean; seen: number; key: string }[] = [];
  let line = 1;
  let counted = 0;
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const offset = "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
    for (; counted < offset; counted++) if (text[counted] === "\n") line++;
    const parent = open.at(-1);
    if (parent?.isMapping && parent.seen % 2 === 0) {
      parent.key = event.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : "";
    }
    const path = parent ? [...parent.path, parent.isMapping ? parent.key : parent.seen] : [];
    if (parent) parent.seen++;
    if (!lines.has(path.join("\0"))) lines.set(path.join("\0"), line);
    if ("start" in event) open.push({ path, isMapping: event.type === EVENT_ID.MAPPING, seen: 0, key: "" });
  }
  return lines;
}
