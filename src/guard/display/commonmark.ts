import MarkdownIt from "markdown-it";

let parser: ReturnType<typeof create> | undefined;
let renderer: ReturnType<typeof create> | undefined;

function create(fuzzyLink: boolean) {
  const created = new MarkdownIt({ html: true, linkify: true });
  // Destinations are judged by the policy, so the parser must report them all, as written.
  created.validateLink = () => true;
  created.normalizeLink = (url) => url;
  created.linkify.set({ fuzzyLink });
  return created;
}

export function commonmark() {
  parser ??= create(true);
  return parser;
}

/** The HTML of a page that allows raw HTML and links bare URLs. */
export function toHtml(markdown: string): string {
  renderer ??= create(false);
  return renderer.render(markdown);
}

/** Resolves backslash escapes and character references. */
export function decode(text: string): string {
  return commonmark().utils.unescapeAll(text);
}
