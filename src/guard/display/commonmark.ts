import MarkdownIt from "markdown-it";

let parser: ReturnType<typeof create> | undefined;

function create() {
  const created = new MarkdownIt({ html: true });
  // Destinations are judged by the policy, so the parser must report them all, as written.
  created.validateLink = () => true;
  created.normalizeLink = (url) => url;
  created.linkify.set({ fuzzyLink: true });
  return created;
}

export function commonmark() {
  parser ??= create();
  return parser;
}

/** Resolves backslash escapes and character references. */
export function decode(text: string): string {
  return commonmark().utils.unescapeAll(text);
}
