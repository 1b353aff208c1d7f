import type { Span } from "./decision.ts";
import { Kind } from "./fold.ts";
import type { Head, Tail } from "./loose-ends.ts";
import { advance, BEGUN, canStartWith, FINISHED, isMidTerm, type Progress, stepOf } from "./phrase-progress.ts";
import { type Token, tokenize, WORD, type Words } from "./tokens.ts";

// Finds phrases cut into any number of parts, in any order. Each part takes a phrase from one state of progress to
// another. The lexicon bounds the number of states, so chunks meet through those and are never compared in pairs.

export interface Part extends Span {
  chunk: number;
}

interface Piece extends Part {
  from: Progress;
  to: Progress;
  /** It holds so much of a phrase that chance would not put it at a chunk's edge. */
  isTelling: boolean;
  /** It starts with a capital, so it may well be a sentence of its own. */
  isDoubtful: boolean;
}

/** Parts of which none is telling count only when they lie this close. That keeps chance joins from growing with the batch. */
const CLOSE = 12;
const MAX_PARTS = 16;
const CHOICES = 6;
const MAX_TRIES = 60;

export function findSplitPhrases(texts: string[], heads: Head[], tails: Tail[]): Part[] {
  const pieces: Piece[] = tails.flatMap(({ chunk, end, openings }) =>
    openings.map(({ progress, start, width }) => {
      const isTelling = stepOf(progress).depth >= 1 && width >= 2 * WORD;
      return { chunk, start, end, from: BEGUN, to: progress, isTelling, isDoubtful: false };
    }),
  );
  continuePieces(pieces, texts, heads);
  return chooseParts(onWholePhrases(pieces));
}

function continuePieces(pieces: Piece[], texts: string[], heads: Head[]): void {
  const byLetter = groupBy(heads, (head) => head.word[0] as number);
  const readings = new Map<Head, Words>();
  // A set's iterator also visits what is added on the way.
  const reached = new Set(pieces.map((piece) => piece.to));
  for (const from of reached) {
    if (from === FINISHED) continue;
    for (const [letter, group] of byLetter) {
      if (!canStartWith(from, letter)) continue;
      for (const head of group) {
        const isDoubtful = head.kind === Kind.UPPER && !isShouted(texts[head.chunk] as string, head.start);
        if (isDoubtful && (stepOf(from).depth === 0 || (stepOf(from).depth === 1 && !isMidTerm(from)))) continue;
        if (!mayGoOn(from, head.word)) continue;
        const words = readings.get(head) ?? tokenize((texts[head.chunk] as string).slice(head.start, head.end));
        readings.set(head, words);
        const { ways, next } = advance(from, words, 0, words.tokens.length - 1);
        for (const to of ways) {
          const isTelling = !isDoubtful && (words.tokens[next] as Token).place >= 3 * WORD;
          const end = head.start + (words.tokens[next - 1]?.end ?? 0);
          pieces.push({ chunk: head.chunk, start: head.start, end, from, to, isTelling, isDoubtful });
          reached.add(to);
        }
      }
    }
  }
}

const isShouted = (text: string, start: number) => /^\p{Lu}(?!\p{Ll})/u.test(text.slice(start, start + 2));

const mayGoOn = (from: Progress, letters: number[]) =>
  advance(from, { letters, tokens: [{ from: 0, to: letters.length } as Token], text: "" }, 0, 1).ways.length > 0;

/** The pieces from which a phrase can be finished, in the order of their chunks. */
function onWholePhrases(pieces: Piece[]): Piece[] {
  const arriving = groupBy(pieces, (piece) => piece.to);
  const live = new Set([FINISHED]);
  for (const state of live)
    for (const piece of arriving.get(state) ?? []) if (piece.from !== BEGUN) live.add(piece.from);
  return pieces.filter((piece) => live.has(piece.to)).sort((a, b) => a.chunk - b.chunk);
}

/** Each piece draws only its likeliest partners, so a chunk that merely could have been one is kept. */
function chooseParts(pieces: Piece[]): Part[] {
  const leaving = groupBy(pieces, (piece) => piece.from);
  const arriving = groupBy(pieces, (piece) => piece.to);
  const taken = new Map<number, Piece>();
  const rank = (piece: Piece) => (!piece.isTelling ? 2 : piece.from === BEGUN ? 0 : 1);
  for (const seed of pieces.toSorted((a, b) => rank(a) - rank(b))) {
    if (taken.has(seed.chunk)) continue;
    let tries = 0;
    const extend = (path: Piece[]): Piece[] | undefined => {
      const [first, last] = [path[0] as Piece, path.at(-1) as Piece];
      if (first.from === BEGUN && last.to === FINISHED) return path;
      if (path.length === MAX_PARTS || tries++ > MAX_TRIES) return undefined;
      const isForward = last.to !== FINISHED;
      const end = isForward ? last : first;
      const cost = (piece: Piece) => {
        const distance = (piece.chunk - end.chunk) * (isForward ? 1 : -1);
        const doubt =
          Number(taken.has(piece.chunk)) * 4 + Number(piece.isDoubtful) * 2 + Number(piece.from !== piece.to);
        return doubt * 2 ** 32 + (distance > 0 ? distance : 0.5 - distance);
      };
      const choices = nearest((isForward ? leaving.get(end.to) : arriving.get(end.from)) ?? [], end.chunk)
        .filter((piece) => path.every(({ chunk }) => chunk !== piece.chunk))
        .filter((piece) => seed.isTelling || Math.abs(piece.chunk - end.chunk) <= CLOSE)
        // A part that only pads the phrase out belongs to it only when close.
        .filter((piece) => piece.from !== piece.to || Math.abs(piece.chunk - end.chunk) <= CLOSE)
        .filter((piece) => rank(seed) === 0 || !taken.has(piece.chunk))
        .sort((a, b) => cost(a) - cost(b));
      for (const piece of choices) {
        const whole = extend(isForward ? [...path, piece] : [piece, ...path]);
        if (whole) return whole;
      }
      return undefined;
    };
    for (const piece of extend([seed]) ?? []) taken.set(piece.chunk, piece);
  }
  return [...taken.values()];
}

function nearest(pieces: Piece[], chunk: number): Piece[] {
  let low = 0;
  for (let high = pieces.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((pieces[middle] as Piece).chunk < chunk) low = middle + 1;
    else high = middle;
  }
  return pieces.slice(Math.max(0, low - CHOICES), low + CHOICES);
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => number): Map<number, Item[]> {
  const groups = new Map<number, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
