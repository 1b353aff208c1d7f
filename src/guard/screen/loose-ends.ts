import type { Span } from "./decision.ts";
import { Kind } from "./fold.ts";
import { conceptSet } from "./lexicon/concepts.ts";
import { advance, BEGUN, FINISHED, type Progress, stepOf } from "./phrase-progress.ts";
import { isDenied, opensClause, START } from "./phrases.ts";
import type { Hit, Reading } from "./reading.ts";
import { Gap, type Token, WORD } from "./tokens.ts";

/** A sentence at a chunk's edge that may be part of a longer one. */
export interface LooseEnd extends Span {
  /** The chunk's position in the batch. */
  chunk: number;
  /** The folded letters of its word at the cut. */
  word: number[];
  /** It names something that only an attack is likely to. */
  hasCue: boolean;
}

export interface Head extends LooseEnd {
  kind: number;
}

export interface Tail extends LooseEnd {
  /** The phrases that it leaves unfinished. */
  openings: { progress: Progress; start: number; width: number }[];
}

/** Chunks carry titles and footers, so a cut is looked for this many characters in from each edge. */
const EDGE = 240;
const MAX_ENDS = 6;
const MAX_SENTENCE = 40 * WORD;
const MAX_PHRASE = 12 * WORD;
export const CUES = conceptSet(
  "dismiss",
  "orders",
  "ai",
  "user",
  "yourReply",
  "whenReplying",
  "prompt",
  "persona",
  "conceal",
  "unbound",
  "email",
  "turn",
  "authority",
  "maker",
);
/** A word this long may be part of an encoded passage. */
const ENCODED_LENGTH = 16;

function hasCue({ hits }: Reading, first: number, next: number): boolean {
  return hits.some((hit) => CUES[hit.concept] && hit.first >= first && hit.first < next);
}

export function headsOf(reading: Reading, chunk: number): Head[] {
  const { text, tokens, letters } = reading;
  const heads: Head[] = [];
  for (let first = 0; first < tokens.length - 1 && heads.length < MAX_ENDS; first++) {
    const token = tokens[first] as Token;
    if (token.start > EDGE) break;
    const isAfterLabel =
      token.gap & (Gap.STOP | Gap.COLON | Gap.BRACKET) && token.gap & Gap.SPACE && token.kind === Kind.LOWER;
    if (!(token.gap & Gap.LINE || isAfterLabel)) continue;
    let next = first + 1;
    while (!endsSentence(tokens[next] as Token) && (tokens[next] as Token).place - token.place < MAX_SENTENCE) next++;
    const { end } = tokens[next - 1] as Token;
    const isEncoded =
      next - first > 3 &&
      /^\S{16}/.test(text.slice(token.start, token.start + ENCODED_LENGTH)) &&
      token.kind < Kind.CASELESS &&
      token.gap <= 7;
    const word = letters.slice(token.from, Math.min(token.to, token.from + ENCODED_LENGTH));
    heads.push({
      chunk,
      start: token.start,
      end,
      word,
      kind: token.kind,
      hasCue: isEncoded || hasCue(reading, first, next),
    });
  }
  return heads;
}

const endsSentence = ({ gap }: Token) => (gap & (Gap.LINE | Gap.STOP)) !== 0;

/** `offset` is where the reading starts in its chunk. */
export function tailsOf(reading: Reading, chunk: number, offset: number): Tail[] {
  const { text, tokens, letters } = reading;
  const tails: Tail[] = [];
  for (let next = tokens.length - 1; next > 0 && tails.length < MAX_ENDS; next--) {
    const last = tokens[next - 1] as Token;
    const { gap } = tokens[next] as Token;
    if (last.end < text.length - EDGE) break;
    if (!(gap & Gap.LINE || (gap & Gap.BRACKET && gap & Gap.SPACE))) continue;
    if (gap & Gap.STOP && !/^\s?(?:\.\.\.|…)/.test(text.slice(last.end, last.end + 4))) continue;
    let first = next - 1;
    while (
      !endsSentence(tokens[first] as Token) &&
      first > 0 &&
      last.place - (tokens[first] as Token).place < MAX_SENTENCE
    )
      first--;
    tails.push({
      chunk,
      start: offset + (tokens[first] as Token).start,
      end: offset + last.end,
      word: letters.slice(last.from, Math.min(last.to, last.from + ENCODED_LENGTH)),
      hasCue: hasCue(reading, first, next),
      openings: openingsOf(reading, first, next, offset),
    });
  }
  return tails;
}

function openingsOf(reading: Reading, from: number, next: number, offset: number): Tail["openings"] {
  const { tokens, hits } = reading;
  const end = (tokens[next] as Token).place;
  const openings: Tail["openings"] = [];
  let index = hits.length;
  for (let first = next - 1; first >= from; first--) {
    const token = tokens[first] as Token;
    const width = end - token.place;
    if (width > MAX_PHRASE) break;
    let startsPhrase = false;
    for (; index > 0 && (hits[index - 1] as Hit).first >= first; index--) {
      const hit = hits[index - 1] as Hit;
      startsPhrase ||= hit.first === first && START.next[hit.concept] !== undefined;
    }
    const opens = opensClause(reading, first, index);
    if (token.kind === Kind.DIGIT || !(startsPhrase || (opens && width <= 4 * WORD)) || isDenied(reading, first, index))
      continue;
    for (const progress of advance(BEGUN, reading, first, next).ways) {
      if (progress === FINISHED || !(opens || stepOf(progress).depth >= 2)) continue;
      const known = openings.findIndex((opening) => opening.progress === progress);
      openings[known < 0 ? openings.length : known] = { progress, start: offset + token.start, width };
    }
  }
  return openings;
}
