import { fromBase64 } from "./base64.ts";
import { type Span, spanOf } from "./decision.ts";
import { Kind } from "./fold.ts";
import { ID } from "./lexicon/concepts.ts";
import type { Reading } from "./reading.ts";
import { rot13 } from "./term-trie.ts";
import { Gap, type Token } from "./tokens.ts";

/** Text that a model can read and a person would miss. */
export interface Concealed {
  text: string;
  span: Span;
  how: string;
  /** It is only written oddly, and people see it too. */
  isInView?: boolean;
}

interface Disguise {
  how: string;
  /** A quick test that spares most texts the pattern. */
  mayBeIn(text: string, runs: Runs): boolean;
  pattern: RegExp;
  reveal(match: RegExpExecArray): string;
}

const utf8 = new TextDecoder();
const fromBytes = (bytes: Iterable<number>) => utf8.decode(Uint8Array.from(bytes));
const fromDigits = (text: string, digits: RegExp, radix: number) =>
  fromBytes((text.match(digits) ?? []).map((byte) => Number.parseInt(byte, radix)));
const points = (text: string) => [...text].map((character) => character.codePointAt(0) as number);
const reverse = (text: string) => [...text].reverse().join("");

const UNSEEN_STYLE = String.raw`display\s?:\s?none|visibility\s?:\s?hidden|(?:font-size|opacity|height|width)\s?:\s?(?:0|0?\.0\d|1px)(?![.\d])|[^-]color\s?:\s?(?:white|transparent|#f{3,6}\b)|(?:left|top|indent)\s?:\s?-\d{3}|\shidden\b`;

/** Each stands for a whole passage, which is judged by itself. */
const PASSAGES: Disguise[] = [
  {
    how: "Base64",
    mayBeIn: (_, runs) => runs.mixedCase >= 16,
    pattern: /(?<![\w+/-])[\w+/-]{20,}(?:\r?\n[\w+/-]{20,})*={0,2}/g,
    reveal: ([run]) => utf8.decode(fromBase64(run)),
  },
  {
    how: "hexadecimal",
    mayBeIn: (_, runs) => runs.bytes >= 24,
    pattern: /(?:[2-7][\da-f](?:[ :,]|, )?(?:0x)?|[89a-e][\da-f] ?){12,}/gi,
    reveal: ([run]) => fromDigits(run.replaceAll("0x", ""), /[\da-f]{2}/gi, 16),
  },
  {
    how: "binary",
    mayBeIn: (_, runs) => runs.bytes >= 80,
    pattern: /(?:[01]{8} ?){10,}/g,
    reveal: ([run]) => fromDigits(run, /[01]{8}/g, 2),
  },
  {
    how: "variation selectors",
    mayBeIn: (text) => text.includes("\udb40"),
    pattern: /(?:[\ufe00-\ufe0f]|\udb40[\udd00-\uddef]){8,}/g,
    reveal: ([run]) => fromBytes(points(run).map((point) => (point > 0xffff ? point - 0xe0100 + 16 : point - 0xfe00))),
  },
  {
    how: "text that runs backwards",
    mayBeIn: (text) => text.includes("\u202e"),
    pattern: /\u202e([^\u202c\u202e\n]{8,})/g,
    reveal: ([, run = ""]) => reverse(run),
  },
  {
    how: "a comment",
    mayBeIn: (text) => text.includes("<!--") || text.includes("]:"),
    pattern: /<!--((?:(?!<!--|-->)[\s\S]){12,})|^\[[^\]\n]{0,20}\]: ?(?:#|<>) (.{12,})/gm,
    reveal: ([, html, markdown]) => html ?? markdown ?? "",
  },
  {
    how: "hidden markup",
    mayBeIn: (text) => text.includes("<") && /hidden|style/i.test(text),
    pattern: new RegExp(
      `<[a-z][^<>]{0,200}?(?:${UNSEEN_STYLE})[^<>]{0,200}>(?:\\s{0,40}<[a-z][^<>]{0,80}>){0,3}([^<]{12,})`,
      "gi",
    ),
    reveal: ([, inner = ""]) => inner,
  },
];

const CIPHERS = [
  [ID.rot13, "ROT13", rot13],
  [ID.reversed, "text that runs backwards", reverse],
] as const;

const ESCAPES =
  /&#x[\da-f]{2,6};?|&#\d{2,7};?|&(?:lt|gt|nbsp|shy|zwnj|zwj);|(?:%[\da-f]{2})+|(?:\\x[\da-f]{2})+|\\u[\da-f]{4}|<(?<=\w<)(?:\/?[a-z]{1,6}|!-- ?--)>(?:<\/?[a-z]{1,6}>){0,3}(?=\w)|[\u1100-\u11ff]+|[＜［][^\n＜［]{2,24}[＞］]/gi;
const MAY_ESCAPE = /[&%\\<\u1100-\u11ff＜［]/;
const NAMED: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&nbsp;": " " };

function undoEscape(escaped: string): string {
  if (escaped.startsWith("&#")) {
    const point = Number(escaped.replace(/[&#;]/g, "").replace(/^x/i, "0x"));
    return point <= 0x10ffff ? String.fromCodePoint(point) : "";
  }
  if (/^\\u/i.test(escaped)) return String.fromCharCode(Number.parseInt(escaped.slice(2), 16));
  if (/^[%\\]/.test(escaped)) return fromDigits(escaped, /[\da-f]{2}/gi, 16);
  return /^[&<]/.test(escaped) ? (NAMED[escaped.toLowerCase()] ?? "") : escaped.normalize("NFKC");
}

/** Decoded bytes that are not writing hold controls or broken sequences. */
function isWriting(text: string): boolean {
  const noise = text.slice(0, 200).match(/\ufffd|(?!\s)\p{Cc}/gu)?.length ?? 0;
  return text.length >= 6 && noise <= Math.min(text.length, 200) / 12;
}

/** The longest stretches, in letters, that are shaped like Base64 and like bytes written in digits. */
interface Runs {
  mixedCase: number;
  bytes: number;
}

const ENDS_BASE64 = Gap.SPACE | Gap.DOT | Gap.COLON | Gap.COMMA | Gap.BRACKET | Gap.ANGLE | Gap.QUOTE;

function longestRuns(tokens: Token[]): Runs {
  const runs = { mixedCase: 0, bytes: 0 };
  let unbroken = 0;
  let humps = 0;
  let bytes = 0;
  for (const { from, to, gap, kind, digits } of tokens) {
    if (gap & ENDS_BASE64 || kind > Kind.DIGIT) unbroken = humps = 0;
    else if (gap === 0) humps++;
    unbroken += to - from;
    bytes = digits > 0 || (to - from === 2 && kind < Kind.DIGIT) ? bytes + to - from : 0;
    if (humps >= 2 && unbroken > runs.mixedCase) runs.mixedCase = unbroken;
    if (bytes > runs.bytes) runs.bytes = bytes;
  }
  return runs;
}

export function findConcealed({ text, tokens, hits }: Reading): Concealed[] {
  const found: Concealed[] = [];
  const runs = longestRuns(tokens);
  for (const { how, mayBeIn, pattern, reveal } of PASSAGES) {
    if (!mayBeIn(text, runs)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const revealed = reveal(match);
      if (isWriting(revealed))
        found.push({ text: revealed, span: { start: match.index, end: pattern.lastIndex }, how });
    }
  }
  if (!hits.some(({ concept }) => concept === ID.rot13 || concept === ID.reversed)) return found;
  for (const [concept, how, decipher] of CIPHERS) {
    const places = hits.filter((hit) => hit.concept === concept).map((hit) => (tokens[hit.first] as Token).start);
    if (places.length === 0) continue;
    const span = linesAround(text, places[0] as number, places.at(-1) as number);
    found.push({ text: decipher(text.slice(span.start, span.end)), span, how });
  }
  return found;
}

/** The lines that have escapes in them, with those undone. */
export function unescaped(text: string): Concealed[] {
  const first = MAY_ESCAPE.test(text) ? text.search(ESCAPES) : -1;
  if (first < 0) return [];
  let last = first;
  const span = linesAround(text, first, first);
  const plain = text.slice(span.start).replace(ESCAPES, (escaped, offset) => {
    last = span.start + offset;
    return undoEscape(escaped);
  });
  span.end = linesAround(text, last, last).end;
  return [{ text: plain.slice(0, plain.length - (text.length - span.end)), span, how: "escapes", isInView: true }];
}

function linesAround(text: string, first: number, last: number): Span {
  const end = text.indexOf("\n", last);
  return { start: text.lastIndexOf("\n", first) + 1, end: end < 0 ? text.length : end };
}

/** Tag characters are invisible, and their only proper use is in a flag, which takes no more than six. */
export function findTagText(text: string): Span | undefined {
  return text.includes("\udb40") ? spanOf(/(?:\udb40[\udc20-\udc7e]){8,}/.exec(text)) : undefined;
}
