import MarkdownIt, { type Token } from "markdown-it";

let parser: ReturnType<typeof create> | undefined;
let pageParser: ReturnType<typeof create> | undefined;

function create(fuzzyLink: boolean) {
  const created = new MarkdownIt({ html: true, linkify: true });
  // Destinations are judged by the policy, so the parser must report them all, as written.
  created.validateLink = () => true;
  created.normalizeLink = (url) => url;
  created.normalizeLinkText = (text) => text;
  created.linkify.set({ fuzzyLink });
  return created;
}

export function commonmark() {
  parser ??= create(true);
  return parser;
}

/** The tree of a page that allows raw HTML and links bare URLs, and the destinations that the text defines. */
export function parseMarkdown(markdown: string): { tokens: Token[]; definitions: string[] } {
  pageParser ??= create(false);
  const references: Record<string, { href: string; title: string }> = Object.create(null);
  const tokens = pageParser.parse(markdown, { references });
  return { tokens, definitions: Object.values(references).map(({ href }) => href) };
}

/** Resolves backslash escapes and character references. */
export function decode(text: string): string {
  return commonmark().utils.unescapeAll(text);
}
