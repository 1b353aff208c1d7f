import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import { root } from "../support/cli.js";

export const pages = globSync(["*.md", "docs/*.md", "examples/*/README.md"], { cwd: root })
  .sort()
  .map((file) => ({ file, tokens: new MarkdownIt().parse(readFileSync(join(root, file), "utf8"), {}) }));

/** The fenced blocks in those languages, each with its place as `file:line`. */
export const blocksIn = (...languages) =>
  pages.flatMap(({ file, tokens }) =>
    tokens
      .filter(({ type, info }) => type === "fence" && languages.includes(info))
      .map(({ content, info, map }) => ({ place: `${file}:${map[0] + 1}`, language: info, content })),
  );
