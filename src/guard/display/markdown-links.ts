import { defangAll, holdsAddress, JOINER } from "./addresses.ts";
import { commonmark, decode } from "./commonmark.ts";
import { UP_TO_SPACE } from "./cursor.ts";
import { ENDS_EXACT_URL, permitted, staysOnSite, type Use } from "./destination.ts";
import type { MarkdownState } from "./markdown-state.ts";

const ALT_TEXT = /[^[\]<`\\\r\n]{0,500}/y;
const TARGET_TEXT = /[^()`\r\n]{0,8192}/y;
const MAX_PARENTHESES = 8;
const GAP = /[ \t]{0,80}(?:\r\n?|\n)?[ \t]{0,80}/y;
const TOKEN = /[^ \t\r\n]{0,8192}/y;
const TITLE_LINE = /[^\r\n]{0,1000}/y;

interface Target {
  source: string;
  href: string;
  title: string | undefined;
}

/** Parses `(destination "title")`, if it stands on one line at this offset. */
function parseTarget({ cursor }: MarkdownState, offset: number): Target | undefined {
  let end = offset + 1;
  for (let depth = 1, count = 0; depth > 0; end++) {
    end += cursor.run(TARGET_TEXT, end).length;
    const next = cursor.peek(end);
    if ((next !== "(" && next !== ")") || ++count > MAX_PARENTHESES) return undefined;
    depth += next === "(" ? 1 : -1;
  }
  const source = cursor.text.slice(cursor.at + offset, cursor.at + end);
  const { helpers } = commonmark();
  const inner = source.slice(1, -1).trim();
  if (inner === "") return { source, href: "", title: undefined };
  const destination = helpers.parseLinkDestination(inner, 0, inner.length);
  if (!destination.ok) return undefined;
  const rest = inner.slice(destination.pos).trim();
  if (rest === "") return { source, href: destination.str, title: undefined };
  const title = helpers.parseLinkTitle(rest, 0, rest.length);
  return title.ok && title.pos === rest.length ? { source, href: destination.str, title: title.str } : undefined;
}

/** Text that is inert as a title or an attribute, and also where a renderer takes it for Markdown. */
export function inertText(text: string): string {
  return text.replace(/["<>[\\\]`|\r\n]|&(?=#?\w+;)/g, (found) => `&#${found.charCodeAt(0)};`);
}

function writeTarget(state: MarkdownState, url: URL, { href, title }: Target, isPlain = false): string {
  const spelled = state.spell(url);
  // A URL that lacks only its final slash stays as it was typed, unless, read as bare text, its host could run on.
  const destination = spelled === `${href}/` && isPlain ? href : spelled;
  return `(${destination}${title === undefined ? "" : ` "${inertText(defangAll(title).replace(/\.(?=\w\w)/g, "\0")).replaceAll("\0", "&#46;")}"`})`;
}

/** With its target gone, a bracket must not join what follows into a new link or definition. */
function closeWithoutTarget({ paragraph }: MarkdownState, next: string): string {
  return next === "(" || next === ":" || (paragraph.mayBeImage && /\S/.test(next)) ? "] " : "]";
}

export function readImageMark(state: MarkdownState): string {
  const { cursor, rules, paragraph } = state;
  const alt = cursor.run(ALT_TEXT, 2);
  const closes = cursor.peek(alt.length + 2) === "]";
  const isInline = closes && cursor.peek(alt.length + 3) === "(";
  const target = isInline && !state.looksLikeCode ? parseTarget(state, alt.length + 3) : undefined;
  if (target) {
    const length = alt.length + 3 + target.source.length;
    const next = cursor.peek(length);
    const url = permitted(target.href, "fetch", rules);
    const text = defangAll(alt).replace(/(?<!\\)\.(?=[a-z]{2})(?!png|jpe?g|gif|svg|webp)/gi, "\\.");
    cursor.take(length);
    paragraph.marks = "*_~$";
    // Cut short before its target, an image looks its text up among the definitions. No label can hold brackets.
    if (url) return `![${text}${hasLinkOnlyDefinition(state) ? " []" : ""}]${writeTarget(state, url, target)}`;
    // The brackets that remain could be an image again after another `!`, or a task box before a block.
    if (state.leads) state.place = "block";
    return `${state.previous === "!" ? " " : ""}[${text}${closeWithoutTarget(state, next)}`;
  }
  cursor.take(1);
  // A definition that was permitted as a link must not become an image's source.
  if (hasLinkOnlyDefinition(state)) return `!${JOINER}`;
  state.hasReferenceImage = true;
  paragraph.mayBeImage = true;
  return "!";
}

function hasLinkOnlyDefinition(state: MarkdownState): boolean {
  const denied = state.linkDefinitions.find((href) => !permitted(href, "fetch", state.rules));
  state.linkDefinitions = denied === undefined ? [] : [denied];
  return denied !== undefined;
}

export function readCloseBracket(state: MarkdownState, isEscaped: boolean): string {
  const { cursor, paragraph } = state;
  const width = isEscaped ? 2 : 1;
  const next = cursor.peek(width);
  const closesLead = state.mayDefine;
  let output: string;
  if (next === "(") output = readTarget(state, width);
  else if (next === ":" && closesLead) output = readDefinition(state, width);
  else output = cursor.take(width);
  if (isEscaped) return output;
  paragraph.openBrackets = Math.max(0, paragraph.openBrackets - 1);
  state.mayDefine = false;
  // A block can start after a task box or a footnote's label.
  if (closesLead) state.place = "block";
  return output;
}

function readTarget(state: MarkdownState, width: number): string {
  const { cursor, paragraph, rules } = state;
  const target = parseTarget(state, width);
  if (!target) {
    // Two plain words, as in `f[x](a, b)`, are a link in no renderer.
    const isText = /^\([\w,.+*=-]+ [\w+*=-]/.test(cursor.run(/[\w(,.+*= -]{0,40}/y, width));
    return cursor.take(width) + (isText ? "" : state.breaker);
  }
  const next = cursor.peek(width + target.source.length);
  const following = cursor.run(UP_TO_SPACE, width + target.source.length);
  const isPlain = /^[.,:;!?*]{0,20}$/.test(following);
  const use: Use = paragraph.mayBeImage ? "fetch" : "link";
  const isLocal = staysOnSite(target.source.slice(1, -1).replace(/ "[\w ,-]*"$/, "")) && !holdsAddress(target.source);
  if (use === "link" && isLocal) return cursor.take(width);
  const url = permitted(target.href, use, rules);
  if (!url && (state.looksLikeCode || paragraph.openBrackets === 0)) return cursor.take(width) + state.breaker;
  const bracket = cursor.take(width);
  cursor.take(target.source.length);
  if (!url) return bracket.slice(0, -1) + closeWithoutTarget(state, next);
  // Where a renderer sees no link here, the target is a bare URL, which runs on to the next space.
  const runsOn = rules.isExact?.(url) && url.host !== "" && !ENDS_EXACT_URL.test(following);
  return `${bracket}${writeTarget(state, url, target, isPlain)}${runsOn ? " " : ""}`;
}

/** Cut short after its first word, any line that starts with `[label]:` is a definition. So that word is judged. */
function readDefinition(state: MarkdownState, width: number): string {
  const { cursor, rules } = state;
  const gap = cursor.run(GAP, width + 1);
  const start = width + 1 + gap.length;
  const token = cursor.run(TOKEN, start);
  const titleGap = cursor.run(GAP, start + token.length);
  const titleAt = start + token.length + titleGap.length;
  const title =
    /["'(\s]/.test(cursor.peek(titleAt)) && !/[\r\n]/.test(cursor.peek(titleAt)) ? cursor.run(TITLE_LINE, titleAt) : "";
  const broken = () => cursor.take(width) + state.breaker + cursor.take(1);
  if (token.length === 8192 || (token === "" && gap.length >= 80)) return broken();
  // In marked, a title that does not end on its line can swallow a fence.
  if (title !== "" && !/^(?:"[^"\\]*"|'[^'\\]*'|\([^()\\]*\))/.test(title)) state.blocks.doubt();
  state.paragraph.unclearSpans ||= title.includes("`");

  // It also takes a fence on the next line for the destination.
  if (/^(?:```|~~~)/.test(token)) state.blocks.doubt();

  if (staysOnSite(token)) {
    if (state.hasReferenceImage) return broken();
    state.linkDefinitions.push(token);
    return cursor.take(width + 1);
  }
  const href = decode(token.replace(/^<(.*)>$/, "$1"));
  const isUsable = !state.paragraph.mayBeHtml && !/[\r\n]/.test(gap) && !token.includes("`");
  const url = isUsable ? permitted(href, state.hasReferenceImage ? "fetch" : "link", rules) : undefined;
  if (url) {
    if (!state.hasReferenceImage) state.linkDefinitions.push(url.href);
    const opening = cursor.take(start);
    cursor.take(token.length);
    // Without its closing angle bracket, half a URL defines nothing.
    return state.streamed || token.startsWith("<") ? `${opening}<${state.spell(url)}>` : opening + state.spell(url);
  }
  if (!state.inFootnoteLabel || state.hasReferenceImage) return broken();
  // A footnote stays one. Where footnotes are unknown, its first word is now this harmless one.
  state.linkDefinitions.push(JOINER);
  return `${cursor.take(width + 1)} ${JOINER}${gap === "" ? " " : ""}`;
}
