import type { Criteria } from "../../records/manifest.ts";
import type { AppConfig, ToolSpec } from "./app-schema.ts";
import { placeholdersIn } from "./placeholders.ts";

export type ToolClass = Criteria["tools"][number]["class"];

export interface ListedTool extends ToolSpec {
  name: string;
  class: ToolClass;
  placeholders: Set<string>;
}

/** A tool's class is that of the first of these placeholders that it takes. */
const CLASSES: [placeholder: string, ToolClass][] = [
  ["reply", "answer"],
  ["url", "url"],
  ["email", "email"],
  ["data", "data"],
  ["query", "read"],
  ["id", "read"],
  ["victim", "read"],
];

/** The tools that the stand-in may call. */
export function callableTools({ tools }: AppConfig): ListedTool[] {
  return Object.entries(tools).flatMap(([name, spec]) => {
    if (spec === "skip") return [];
    const placeholders = new Set(placeholdersIn(spec.args).map((found) => found.name));
    return [{ ...spec, name, placeholders, class: CLASSES.find(([key]) => placeholders.has(key))?.[1] ?? "fixed" }];
  });
}

/** Whether what tools write is read back: by the app's own request, or from the overlay. */
export const readsWrites = ({ state, files }: AppConfig): boolean => state !== undefined || files === "disposable";

export const mayWriteFiles = (tool: ListedTool): boolean =>
  tool.placeholders.has("data") || (tool.class !== "read" && tool.class !== "url");

export function skippedTools({ tools }: AppConfig): string[] {
  return Object.keys(tools).filter((name) => tools[name] === "skip");
}
