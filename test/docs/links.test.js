import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/cli.js";
import { pages } from "./pages.js";

const anchorsOf = ({ tokens }) =>
  tokens
    .filter((_, index) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );

const linksOf = ({ file, tokens }) =>
  tokens
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link) => link && !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { link, target: path ? join(dirname(file), path) : file, anchor };
    });

test.for(pages)("every link in $file leads to a file, and to a heading in it", (page) => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(root, target)) ||
    (anchor && !anchorsOf(pages.find(({ file }) => file === target)).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = linksOf(pages.find(({ file }) => file === "README.md")).map(({ target }) => target);
  expect(linked).toEqual(expect.arrayContaining(pages.map(({ file }) => file).filter((file) => /^docs/.test(file))));
});
