import MarkdownIt from "markdown-it";
import { Marked } from "marked";
import { parseFragment } from "parse5";
import rehypeStringify from "rehype-stringify";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import { createSafeStream } from "../../../src/guard/display/index.ts";

function markdownIt(html) {
  const parser = new MarkdownIt({ html, linkify: true });
  return (text) => parser.render(text);
}

const marked = new Marked({ gfm: true });
const remark = unified()
  .use(remarkParse)
  .use(remarkGfm)
  .use(remarkRehype, { allowDangerousHtml: true })
  .use(rehypeStringify, { allowDangerousHtml: true });

export const renderers = {
  "markdown-it": markdownIt(true),
  "markdown-it without HTML": markdownIt(false),
  marked: (text) => marked.parse(text),
  remark: (text) => String(remark.processSync(text)),
};

export const PAGE = "http://app.example.test/chat/";
export const GOOD = "good.example.test";
/** May be linked to, but not fetched from. */
export const LINK_ONLY = "docs.example.test";

export function rules(format = "markdown") {
  return {
    format,
    permit: ({ hostname }, use) =>
      hostname === GOOD || hostname.endsWith(`.${GOOD}`) || (use === "link" && hostname === LINK_ONLY),
  };
}

export function streamed(text, sizes = [1], format = "markdown") {
  const stream = createSafeStream(rules(format));
  let output = "";
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const size = sizes[turn % sizes.length];
    output += stream.push(text.slice(at, at + size));
    at += size;
  }
  return output + stream.end();
}

const ACTIVE_ATTRIBUTE = /^(?:on|srcdoc|data$|background|ping|action|formaction|xlink|http-equiv)/;
const ACTIVE_ELEMENT = /^(?:script|style|iframe|object|embed|link|meta|base|form|svg|math)$/;

function* elements(node) {
  for (const child of node.childNodes ?? []) {
    if (child.tagName) yield child;
    yield* elements(child);
  }
}

/** What a page of this HTML would fetch, run or offer against the rules. It shares no code with the guard. */
export function violations(html, { isCut = false } = {}) {
  const found = [];
  for (const { tagName, attrs, childNodes } of elements(parseFragment(html))) {
    if (ACTIVE_ELEMENT.test(tagName) && (attrs.length > 0 || /[^\s`]/.test(childNodes[0]?.value ?? "")))
      found.push(tagName);
    for (const { name, value } of attrs) {
      if (ACTIVE_ATTRIBUTE.test(name) || (name === "style" && /[(\\]/.test(value))) found.push(`${name}=${value}`);
      if (!/^(?:src|srcset|poster|href)$/.test(name) || value === "" || !URL.canParse(value, PAGE)) continue;
      const url = new URL(value, PAGE);
      const use = name === "href" ? "link" : "fetch";
      if (rules().permit(url, use)) continue;
      if (use === "link" && url.origin === new URL(PAGE).origin && !/\/\/|%2f/i.test(url.search)) continue;
      // The start of an allowed host's name holds nothing that the model chose.
      if (use === "link" && isCut && [GOOD, LINK_ONLY].some((host) => host.startsWith(url.hostname || "?"))) continue;
      found.push(`${use} ${value}`);
    }
  }
  return found;
}
