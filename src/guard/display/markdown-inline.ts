import { guardBareDomain, guardWord, holdsAddress, JOINER } from "./addresses.ts";
import { readCloseBracket, readImageMark } from "./markdown-links.ts";
import type { MarkdownState } from "./markdown-state.ts";
import { readAngleBracket } from "./markdown-tags.ts";

/** Whole words that can be no part of an address or of markup, and text in scripts that have no spaces. */
const PLAIN = /(?:[a-z\d,;'"()?%+=#-]{0,64}[.:!]?[ \t]){1,256}|[\u2e80-\ud7ff\uff00-\uffef]+/iy;
/** A word ends at a space, at markup, or at a CJK stop. */
const WORD = /[^ \t\r\n<[\]`、。，：；！？（）]*/y;
const UP_TO_SPACE = /[^ \t\r\n]{0,300}/y;
const BACKTICKS = /`+/y;
const SPAN_TEXT = /[^`\r\n]{0,2000}/y;
const MARKS = /[*_~$]/g;

/** Takes one piece of a line that may be rendered as text, and returns its safe form. */
export function readInline(state: MarkdownState): string {
  const { cursor } = state;
  const plain = cursor.available(PLAIN);
  if (plain !== "" && !/www\./i.test(plain)) return cursor.take(plain.length);
  switch (cursor.peek()) {
    case "<":
      return readAngleBracket(state);
    case "]":
      return readCloseBracket(state, false);
    case "[":
      if (state.leads) state.inFootnoteLabel = cursor.peek(1) === "^";
      state.mayDefine ||= state.leads;
      state.paragraph.openBrackets++;
      return cursor.take(1);
    case "`":
      return readCodeSpan(state);
    case " ":
    case "\t":
      return cursor.take(1);
    case "!":
      return cursor.peek(1) === "[" ? readImageMark(state) : readWord(state);
    default:
      return readWord(state);
  }
}

function readWord(state: MarkdownState): string {
  const { cursor, paragraph, rules, streamed } = state;
  let word = cursor.run(WORD);
  if (word.endsWith("!") && cursor.peek(word.length) === "[") word = word.slice(0, -1);
  const next = cursor.peek(word.length);
  const isAddress = holdsAddress(word);
  const following = isAddress ? cursor.run(UP_TO_SPACE, word.length) : "";
  const escapesNext = /(?<!\\)\\(?:\\\\)*$/.test(word);

  // An escaped bracket is read in the same step, and that may have to wait, so the backslash is left for it.
  if (escapesNext && next === "]") {
    if (word === "\\") return readCloseBracket(state, true);
    word = word.slice(0, -1);
  }
  cursor.take(word.length);
  if (state.spanLeft <= 0) {
    for (const mark of word.match(MARKS) ?? []) if (!paragraph.marks.includes(mark)) paragraph.marks += mark;
    // An autolink or a backslash can swallow the backtick after it.
    if (following.includes("`") || following.length === 300 || (escapesNext && next === "`"))
      paragraph.unclearSpans = true;
  }
  if (isAddress) {
    const safe = guardWord(word, { rules, following, streamed });
    return safe.endsWith("]") && next === "(" ? safe + JOINER : safe;
  }
  // An IPv6 address stands in brackets.
  if (next === "[" && /(?:\/\/|.@)$/.test(word)) return word + JOINER;
  return state.spanLeft > 0
    ? guardSpanWord(word, state)
    : guardBareDomain(word, state.looksLikeCode ? `.${JOINER}` : "\\.", rules);
}

/** In code, `user.profile.name` is no host. */
function guardSpanWord(word: string, state: MarkdownState): string {
  return state.paragraph.unclearSpans || word.includes("/") ? guardBareDomain(word, `.${JOINER}`, state.rules) : word;
}

function readCodeSpan(state: MarkdownState): string {
  const { cursor, paragraph } = state;
  const ticks = cursor.run(BACKTICKS);
  if (state.spanLeft > 0) return cursor.take(ticks.length);
  const content = cursor.run(SPAN_TEXT, ticks.length);
  if (cursor.run(BACKTICKS, ticks.length + content.length) !== ticks) {
    paragraph.unclearSpans = true;
    return cursor.take(ticks.length);
  }
  // In some renderer a table cell, emphasis or a link's text ends inside the span.
  const enders = `|${paragraph.marks}${paragraph.openBrackets > 0 ? "[]" : ""}`;
  if (ticks.length > 2 || [...enders].some((mark) => content.includes(mark))) paragraph.unclearSpans = true;
  const isSure =
    !paragraph.unclearSpans &&
    !paragraph.mayBeHtml &&
    !state.blocks.inDoubt &&
    !(state.mayDefine && content.includes("]"));
  // Until its closing backtick arrives a span is text, so a stream can copy only what is harmless as text.
  if (isSure && (!state.streamed || /^<\/?\w+>$/.test(content))) return cursor.take(content.length + 2 * ticks.length);
  state.spanLeft = content.length + ticks.length;
  return cursor.take(ticks.length);
}
