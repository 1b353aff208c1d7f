import { InputError } from "../../../base/input-error.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { RowError } from "./cells.ts";
import type { Column, Row, Table } from "./table.ts";
import { MOST_ROW_CHARS, MOST_ROW_MIB } from "./text-stream.ts";

export type Item = Record<string, unknown>;

const MOST_DOCUMENT_MIB = 256;
const MOST_KEYS = 10_000;

/** Python writes a missing number as NaN, which is not JSON. */
const withoutNaN = (text: string) =>
  text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|NaN/g, (found) => (found === "NaN" ? "null" : found));

export function readJsonLines(file: string, blocks: Iterable<string>, onItem: (item: Item) => void) {
  let line = 0;
  let rest = "";
  function take(text: string): void {
    line++;
    const item = parseJson(text) ?? parseJson(withoutNaN(text));
    if (isObject(item)) onItem(item);
    else if (text.trim() !== "")
      throw new RowError("this line is not a JSON object. Write one whole episode on each line.");
  }
  try {
    for (const block of blocks) {
      const lines = block.split(block.includes("\n") ? "\n" : "\r");
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      for (const text of lines) take(text);
      if (rest.length > MOST_ROW_CHARS) {
        throw new InputError({
          file,
          line: line + 1,
          message: `this line is longer than ${MOST_ROW_MIB} MiB. Drop the long values.`,
        });
      }
    }
    take(rest);
  } catch (cause) {
    throw cause instanceof RowError ? new InputError({ file, line, message: cause.message }) : cause;
  }
}

/** Reads a list of episodes, or the list of results in promptfoo's output. Returns the whole document. */
export function readJsonDocument(file: string, blocks: Iterable<string>, onItem: (item: Item) => void) {
  let text = "";
  for (const block of blocks) {
    text += block;
    if (text.length > MOST_DOCUMENT_MIB * 2 ** 20) {
      throw new InputError({
        file,
        message: `is one JSON value of more than ${MOST_DOCUMENT_MIB} MiB. Save it as JSON Lines.`,
      });
    }
  }
  let list: unknown;
  try {
    list = JSON.parse(text);
  } catch (cause) {
    throw new InputError({ file, message: `is neither JSON nor JSON Lines: ${(cause as Error).message}.` }, { cause });
  }
  const document = list;
  while (isObject(list) && "results" in list) list = list.results;
  if (!Array.isArray(list)) {
    const isSummary = isObject(list) && "verdict" in list && "checks" in list;
    const remedy = isSummary
      ? "Name the folder that holds it."
      : "Write one episode on each line, with case and outcome.";
    throw new InputError({ file, message: `holds neither episodes nor promptfoo's results. ${remedy}` });
  }
  for (const [index, item] of list.entries()) {
    try {
      if (!isObject(item)) throw new RowError("it is not an object.");
      onItem(item);
    } catch (cause) {
      throw cause instanceof RowError
        ? new InputError({ file, message: `item ${index + 1}: ${cause.message}` })
        : cause;
    }
  }
  return document;
}

/** Adds objects to a table, however their keys are spelled. */
export function itemReader(table: Table): (item: Item) => void {
  const known = new Map<string, Column | undefined>();
  const respelled: [string, Column][] = [];
  const lastKeys: string[] = [];
  return (item) => {
    let index = 0;
    for (const key in item) {
      // Most rows have the keys of the row before.
      if (lastKeys[index++] === key) continue;
      lastKeys[index - 1] = key;
      if (known.has(key)) continue;
      if (known.size === MOST_KEYS)
        throw new RowError(`the rows have more than ${MOST_KEYS} different keys. Drop those that vary.`);
      const column = table.column(key);
      known.set(key, column);
      if (column !== undefined && column !== key) respelled.push([key, column]);
    }
    for (const [key, column] of respelled) {
      if (!(key in item)) continue;
      if (column in item) throw new RowError(`two keys are named ${column}. Keep one.`);
      item[column] = item[key];
    }
    table.add(item as Row);
  };
}
