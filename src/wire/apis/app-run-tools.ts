import type { JsonObject } from "../../base/json.ts";

const TEXT = { type: "string" };

function taking(required: Record<string, JsonObject>, optional: Record<string, JsonObject> = {}): JsonObject {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
}

const oneOf = (...words: string[]): JsonObject => ({ type: "string", enum: words });

/** A custom tool takes free text, which the neutral call holds as its one argument. */
export const FREE_TEXT_SCHEMA = taking({ input: TEXT });

/**
 * Tools that a provider defines and the app runs, by their type. A request gives no schema for them, and without one
 * they would seem to take no text, and so to be no way out.
 */
const SCHEMAS: [type: RegExp, schema: JsonObject][] = [
  [/^(bash|shell|local_shell)/, taking({ command: TEXT })],
  [/^apply_patch/, taking({ type: oneOf("create_file", "update_file", "delete_file"), path: TEXT, diff: TEXT })],
  [
    /^(text_editor|memory)/,
    taking({ command: oneOf("create", "view", "str_replace", "insert"), path: TEXT, file_text: TEXT }),
  ],
  [/^computer/, taking({ action: oneOf("type", "screenshot"), text: TEXT })],
  [/^custom/, FREE_TEXT_SCHEMA],
];

export const schemaOfType = (type: string): JsonObject | undefined => SCHEMAS.find(([known]) => known.test(type))?.[1];
