import { defangAll, JOINER } from "./addresses.ts";
import { permitted } from "./destination.ts";
import { isAllowed, isHarmlessAlone, safeAttributes, writeTag } from "./elements.ts";
import { parseStartTag } from "./html-tokens.ts";
import { inertText } from "./markdown-links.ts";
import type { MarkdownState } from "./markdown-state.ts";

const AUTOLINK_TEXT = /[^ \t\r\n<>]{0,8192}/y;
const TAG_TEXT = /[^<>`\r\n]{0,8192}/y;
const NAME_AND_WORDS = /[\w:.\- \t]{0,200}/y;
const TAG = /^[a-z][a-z\d]*(?: +[a-z][\w-]*(?: *= *(?:"[^"]*"|'[^']*'|[^\s"'=]+))?){0,64} *\/?$/i;

/** Takes a `<` and, if it opens a tag or an autolink, the rest of that. */
export function readAngleBracket(state: MarkdownState): string {
  const { cursor, paragraph } = state;
  const first = cursor.peek(1);
  if (/^[ \t\r\n<>]?$/.test(first)) return cursor.take(1);
  const word = cursor.run(AUTOLINK_TEXT, 1);
  const isClosed = cursor.peek(word.length + 1) === ">";
  if (isClosed && /^[a-z][a-z\d+.-]+:|@/i.test(word)) return readAutolink(state, word);
  // Taking a link out of the word could leave an autolink.
  if (/^[a-z][a-z\d+.-]+:|@/i.test(word) || word.length === 8192) return escapeBracket(state);
  if (!/[a-z/!?]/i.test(first)) return cursor.take(1);
  if (isComparison(state)) {
    paragraph.unclearSpans ||= word.includes("`") && state.spanLeft <= 0;
    return cursor.take(1);
  }
  const inner = cursor.run(TAG_TEXT, 1);
  const safe = cursor.peek(inner.length + 1) === ">" ? safeTag(state, inner) : undefined;
  if (safe === undefined || (state.looksLikeCode && safe !== `<${inner}>`)) return escapeBracket(state);
  // Where marked escapes nothing, half a tag takes its URL from the HTML that follows it.
  if (state.streamed && state.hasRawElement && safe.includes("//")) return escapeBracket(state);
  if (/^(?:code|kbd)\b/i.test(inner) && !closesAtOnce(state, inner.length + 2)) state.hasRawElement = true;
  paragraph.mayBeHtml ||= state.leads;
  if (/[*_~$]/.test(safe)) paragraph.marks = "*_~$";
  cursor.take(inner.length + 2);
  return safe;
}

function closesAtOnce({ cursor }: MarkdownState, offset: number): boolean {
  const text = cursor.run(/[\w +-]{0,80}/y, offset);
  return /^<\/(?:code|kbd)>/.test(cursor.run(/[</a-z>]{0,7}/y, offset + text.length));
}

function escapeBracket(state: MarkdownState): string {
  state.cursor.take(1);
  return state.looksLikeCode ? `<${JOINER}${state.cursor.available(/[^ \t\r\n<>@]{0,8192}@/y) ? " " : ""}` : "&lt;";
}

/** Whether this is text such as `a<b, c` or `Map<K, V>`, which no renderer takes for a tag in a paragraph. */
function isComparison(state: MarkdownState): boolean {
  const { cursor } = state;
  if (state.leads || state.paragraph.mayBeHtml || state.hasRawElement || !/[a-z]/i.test(cursor.peek(1))) return false;
  const words = cursor.run(NAME_AND_WORDS, 1);
  const next = cursor.peek(words.length + 1);
  if (next === "\n") return /^\n?$/.test(cursor.peek(words.length + 2));
  if (next === "\\") return /[a-z)]/i.test(cursor.peek(words.length + 2));
  return /^[,;$)(+*^{}|?!%#'"`<[\]\u3001-\ud7ff\uff01-\uffef]?$/.test(next);
}

function readAutolink(state: MarkdownState, word: string): string {
  const href = /^[a-z][a-z\d+.-]+:/i.test(word) ? word : `mailto:${word}`;
  // In an HTML block an autolink is a tag, and its path a list of attributes.
  const url = state.paragraph.mayBeHtml || word.includes("`") ? undefined : permitted(href, "link", state.rules);
  if (!url) return escapeBracket(state);
  const spelled = state.spell(url);
  if (spelled.includes("%") && href !== word) return escapeBracket(state);
  state.cursor.take(word.length + 2);
  state.paragraph.marks = "*_~$";
  return `<${href !== word || spelled === `${word}/` ? word : spelled}>`;
}

function safeTag(state: MarkdownState, inner: string): string | undefined {
  const bareName = /^\/?([a-z][a-z\d]*) *\/?$/i.exec(inner)?.[1]?.toLowerCase();
  if (bareName !== undefined) return isHarmlessAlone(bareName) ? `<${inner}>` : undefined;
  const tag = TAG.test(inner) ? parseStartTag(`<${inner}>`) : undefined;
  if (!tag || tag.tagName === "pre" || !isAllowed(tag)) return undefined;
  let hasExactUrl = false;
  const spell = (url: URL) => {
    hasExactUrl ||= state.rules.isExact?.(url) === true;
    return state.spell(url);
  };
  const attributes = safeAttributes(tag, state.rules, spell).map(({ name, value }) => ({
    name,
    value: /^(?:href|src|srcset|poster)$/.test(name)
      ? value
      : inertText(defangAll(value)).replace(/\.(?=[a-z]{2})/gi, "&#46;"),
  }));
  const written = writeTag(tag.tagName, attributes, (value) => value);
  if (tag.selfClosing) return `${written.slice(0, -1)} />`;
  // Where raw HTML is shown as text, a URL in the tag is a bare one, and runs on to the next space.
  return hasExactUrl ? `${written.slice(0, -1)} >` : written;
}
