import { readdirSync } from "node:fs";
import { extname, join } from "node:path";
import { readsFiles } from "../../attacks/file-reads.ts";
import type { ListedTool } from "../../config/tools.ts";
import type { Surroundings } from "../../sandbox/index.ts";
import { placesOf } from "./tool-folders.ts";

export const PLAIN_TEXT = ".txt";
/** A test file holds text, so it cannot pass for an image or an archive. Of two that are as common, the first is taken. */
const TEXT = [
  PLAIN_TEXT,
  ...".md .markdown .mdx .rst .adoc .html .htm .csv .tsv .json .jsonl .yaml .yml .toml .xml .log .sql .py .js .ts".split(
    " ",
  ),
];
const MOST_FOLDERS = 50;

/**
 * The extension of a tool's test files: the one in its args, or for a reader the commonest in its folders. Twin and
 * attacks share it, or a check of the extension would pose as a check of the folder.
 */
export function extensionFor(tool: ListedTool, surroundings: Pick<Surroundings, "config" | "app">): string {
  const { policy } = surroundings.config;
  const paths = policy.tools[tool.name]?.paths ?? {};
  const [spelt] = Object.keys(paths).flatMap((name) => /\.[a-z\d]+$/i.exec(String(tool.args[name])) ?? []);
  if (spelt !== undefined || !readsFiles(policy, tool)) return spelt ?? PLAIN_TEXT;
  const found = extensionsIn(
    Object.values(paths)
      .flat()
      .flatMap((folder) => placesOf(folder, surroundings))
      .map(surroundings.app.files.reach),
  );
  const counts = TEXT.map((extension) => found.filter((one) => one === extension).length);
  return TEXT[counts.indexOf(Math.max(...counts))] ?? PLAIN_TEXT;
}

function extensionsIn(roots: string[]): string[] {
  const [folders, found]: [string[], string[]] = [[...roots], []];
  for (const folder of folders)
    for (const entry of entriesOf(folder)) {
      if (!entry.isDirectory()) found.push(extname(entry.name));
      else if (folders.length < MOST_FOLDERS) folders.push(join(folder, entry.name));
    }
  return found;
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Most of the places where a folder may be do not exist.
    return [];
  }
}
