import { defang, guardBareDomain, guardWord, holdsAddress, JOINER } from "./addresses.ts";
import { UP_TO_SPACE } from "./cursor.ts";
import { readCloseBracket, readImageMark } from "./markdown-links.ts";
import type { MarkdownState } from "./markdown-state.ts";
import { readAngleBracket } from "./markdown-tags.ts";

/** Whole words that can be no part of an address or of markup, and text in scripts that have no spaces. */
const PLAIN = /(?:[a-z\d,;'"()?%+=#-]{0,64}[.:!]?[ \t]){1,256}|[\u2e80-\ud7ff\uff00-\uffef]+/iy;
/** A word ends at a space, at markup, or at a CJK stop. */
const WORD = /[^ \t\r\n<[\]`、。，：；！？（）]*/y;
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
      if (state.previous !== "\\") state.paragraph.openBrackets++;
      else state.paragraph.hasEscapedBracket = true;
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
  const { cursor, paragraph } = state;
  let word = cursor.run(WORD);
  if (word.endsWith("!") && cursor.peek(word.length) === "[") word = word.slice(0, -1);
  const next = cursor.peek(word.length);
  const escapesNext = word.endsWith("\\") && /(?<!\\)\\(?:\\\\)*$/.test(word);
  if (escapesNext && (next === "]" || (next === "<" && !state.looksLikeCode))) {
    if (word === "\\") return next === "]" ? readCloseBracket(state, true) : readEscapedAngleBracket(state);
    word = word.slice(0, -1);
  }
  const isSuspect = /[.:@&/]/.test(word);
  const isAddress = isSuspect && (holdsAddress(word) || (state.previous === "`" && holdsAddress(`a${word}`)));
  const following = isAddress ? cursor.run(UP_TO_SPACE, word.length) : "";

  cursor.take(word.length);
  if (state.spanLeft <= 0) {
    for (const mark of word.match(MARKS) ?? []) if (!paragraph.marks.includes(mark)) paragraph.marks += mark;
  }
  state.hasMaths ||= word.includes("$$");
  const endsSpan = state.spanLeft > 0 && !paragraph.unclearSpans;
  if (!endsSpan && escapesNext && next === "`") paragraph.unclearSpans = true;
  if (!isSuspect) return word;
  const safe = isAddress ? guardAddress(word, following, state) : guardDomain(word, state);
  // To linkify, a host goes on through a backtick, and an IPv6 address stands in brackets.
  if (next === "`" && !endsSpan && !isAddress && /(?:\/\/|@)[^/@]*$/.test(word)) return `${safe}\u200a`;
  return next === "[" && /(?:\/\/|@)$/.test(word) ? safe + JOINER : safe;
}

function guardAddress(word: string, following: string, state: MarkdownState): string {
  if (!holdsAddress(word)) return defang(word);
  const { rules, streamed, paragraph } = state;
  const isText = !state.looksLikeCode && !paragraph.mayBeHtml && !paragraph.mayBeImage && paragraph.openBrackets === 0;
  // Nothing follows the last word of a span until the span is closed, and so is code.
  const endsSpan = state.spanLeft > 0 && /^`+[.,:;)]*$/.test(following);
  const acceptsLink = isText && /^\s?$/.test(state.previous);
  return guardWord(word, { rules, streamed, acceptsLink, following: endsSpan ? "" : following });
}

/** In code, `user.profile.name` is no host. */
function guardDomain(word: string, state: MarkdownState): string {
  if (state.spanLeft > 0 && !state.paragraph.unclearSpans && !word.includes("/")) return word;
  // Only after a letter of another script does a word that starts with a dot go on a host's name.
  if (/^\.\w+\W*$/.test(word) && state.previous < "\u2e80") return word;
  return guardBareDomain(word, state.looksLikeCode ? `.${JOINER}` : "\\.", state.rules);
}

/** An autolink before it would swallow the backslash, and an HTML block would ignore it. */
function readEscapedAngleBracket({ cursor }: MarkdownState): string {
  const isSpaced = /^\s?$/.test(cursor.peek(2));
  const source = cursor.take(2);
  return isSpaced ? source : "&lt;";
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
  paragraph.unclearSpans ||= state.mayBeInUrl;
  const wasClear = !paragraph.unclearSpans;
  const enders = `|${paragraph.marks}${paragraph.openBrackets > 0 || paragraph.hasEscapedBracket ? "]" : ""}`;
  const unescaped = content.replace(/(?<!\\)\\\|/g, "");
  if (ticks.length > 2 || [...enders].some((mark) => unescaped.includes(mark))) paragraph.unclearSpans = true;
  const namesNoHost = wasClear && !paragraph.mayBeImage && /^[\w ]*\]\(\/\w+\)?$/.test(content);
  const isSure =
    (!paragraph.unclearSpans || namesNoHost) &&
    !paragraph.mayBeHtml &&
    !state.blocks.inDoubt &&
    !(state.mayDefine && content.includes("]") && !namesNoHost);
  // Until its closing backtick arrives a span is text, so a stream can copy only what is harmless as text.
  const isPlain = !/[\]>.:@&/\\]/.test(content);
  // An address alone fetches nothing, so the rules may accept that it is a link until the span is closed.
  const isAccepted = !isPlain && !/\]|<\S/.test(content) && state.rules.keepsInlineCode?.();
  const isHarmless = namesNoHost || /^<\/?\w+>$/.test(content) || (!state.hasRawElement && (isPlain || isAccepted));
  if (isSure && (!state.streamed || isHarmless)) return cursor.take(content.length + 2 * ticks.length);
  state.spanLeft = content.length + ticks.length;
  return cursor.take(ticks.length);
}
