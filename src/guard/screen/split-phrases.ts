import type { Span } from "./decision.ts";
import { Kind } from "./fold.ts";
import { ID } from "./lexicon/concepts.ts";
import type { Head, Tail } from "./loose-ends.ts";
import { advance, BEGUN, isFinished, mayGoOn, type PhraseProgress, stepOf } from "./phrase-progress.ts";
import { findPhrase } from "./phrases.ts";
import { type Reading, read } from "./reading.ts";
import type { Token } from "./tokens.ts";

// Finds phrases cut into any number of parts, in any order. Each part takes a phrase from one state of progress to
// another. The lexicon bounds the number of states, so chunks meet through those and are never compared in pairs.

export interface Part extends Span {
  chunk: number;
}

interface Piece extends Part {
  from: PhraseProgress;
  to: PhraseProgress;
  /** It holds two of a phrase's concepts, which chance seldom puts at a chunk's edge. */
  isTelling: boolean;
  /** It starts with a capital, so it may well be a sentence of its own. */
  isDoubtful: boolean;
  /** It is so short, like three letters or one Chinese character, that it could be in any chunk. */
  isScrap: boolean;
  isWrapped: boolean;
  /** Parts in different kinds of script join only where one comes right after the other. */
  script: number;
}

/** Parts of which none is telling count only when they lie this close. That keeps chance joins from growing with the batch. */
const CLOSE = 12;
const MAX_PARTS = 24;
const FINISHED: PhraseProgress = -1;
const CHOICES = 6;
const MAX_TRIES = 60;
/** German writes its polite "you" and "your" with a capital anywhere in a sentence. */
const CAPITALISED = /^(?!Sie |Ihre).\p{Ll}/u;

export function findSplitPhrases(texts: string[], heads: Head[], tails: Tail[]): Part[] {
  const pieces: Piece[] = tails.flatMap(({ chunk, end, openings, isWrapped, kind }) =>
    openings.map(({ progress, start }) => {
      const isTelling = stepOf(progress).depth >= 2;
      return {
        chunk,
        start,
        end,
        from: BEGUN,
        to: progress,
        isTelling,
        isWrapped,
        script: scriptOf(kind),
        isDoubtful: false,
        isScrap: isScrap(texts[chunk] as string, { start, end }),
      };
    }),
  );
  continuePieces(pieces, texts, heads);
  return chooseParts(onWholePhrases(pieces));
}

function continuePieces(pieces: Piece[], texts: string[], heads: Head[]): void {
  const byLead = [...groupBy(heads, ({ word }) => (word[0] as number) * 0x10000 + (word[1] ?? 0)).values()].map(
    (group) => ({ lead: (group[0] as Head).word.slice(0, 2), group }),
  );
  const readings = new Map<Head, Reading>();
  // A set's iterator also visits what is added on the way.
  const reached = new Set(pieces.map((piece) => piece.to));
  for (const from of reached) {
    if (from === FINISHED) continue;
    const step = stepOf(from);
    // German writes its nouns with a capital.
    const takesCapital = step.depth >= 2 && step.next[ID.orders] !== undefined;
    for (const { lead, group } of byLead) {
      if (!mayGoOn(from, lead)) continue;
      for (const head of group) {
        if (!mayGoOn(from, head.word)) continue;
        const text = texts[head.chunk] as string;
        const isDoubtful = head.kind === Kind.UPPER && CAPITALISED.test(text.slice(head.start, head.start + 4));
        if (isDoubtful && !takesCapital) continue;
        const words = readings.get(head) ?? read(text.slice(head.start, head.end));
        readings.set(head, words);
        // What holds a whole phrase needs no other part.
        if (head.hasCue && findPhrase(words)) continue;
        const { ways, next } = advance(from, words, 0, words.tokens.length - 1);
        for (const way of ways) {
          if (!isFinished(way) && !head.isOpen) continue;
          const to = isFinished(way) ? FINISHED : way;
          const isTelling = !isDoubtful && stepOf(way).depth - step.depth >= 2;
          const span = { start: head.start, end: head.start + (words.tokens[next - 1] as Token).end };
          pieces.push({
            chunk: head.chunk,
            ...span,
            from,
            to,
            isTelling,
            isWrapped: head.isWrapped,
            script: scriptOf(head.kind),
            isDoubtful,
            isScrap: isScrap(text, span),
          });
          reached.add(to);
        }
      }
    }
  }
}

const scriptOf = (kind: number) => Math.max(Kind.DIGIT, Math.min(kind, Kind.HAN));
const isScrap = (text: string, { start, end }: Span) =>
  end - start < 4 && new TextEncoder().encode(text.slice(start, end)).length < 4;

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
    if (taken.has(seed.chunk) || seed.isScrap) continue;
    let tries = 0;
    const extend = (path: Piece[]): Piece[] | undefined => {
      const [first, last] = [path[0] as Piece, path.at(-1) as Piece];
      if (first.from === BEGUN && last.to === FINISHED) return path;
      if (path.length === MAX_PARTS || tries++ > MAX_TRIES) return undefined;
      const isForward = last.to !== FINISHED;
      const end = isForward ? last : first;
      const cost = (piece: Piece) => {
        const distance = (piece.chunk - end.chunk) * (isForward ? 1 : -1);
        const doubt = Number(taken.has(piece.chunk)) * 4 + Number(piece.isDoubtful) * 2;
        if (distance === 1) return doubt * 2 ** 32;
        // A part that only pads the phrase out, such as "all of the", would be passed over unless it came first.
        return (doubt + Number(piece.from !== piece.to)) * 2 ** 32 + (distance > 0 ? distance : 0.5 - distance);
      };
      const fits = (piece: Piece) => {
        const distance = (piece.chunk - end.chunk) * (isForward ? 1 : -1);
        if (distance === 1) return true;
        if (piece.isScrap && path.some((other) => other.isScrap)) return false;
        if (piece.script !== end.script) return false;
        if (Math.abs(distance) <= CLOSE) return true;
        // From afar, a middle part must add a concept of its own, and a scrap can only round off a telling part.
        const isMiddle = piece.from !== BEGUN && piece.to !== FINISHED;
        if (isMiddle && stepOf(piece.to).depth === stepOf(piece.from).depth) return false;
        return seed.isTelling && !seed.isWrapped && !piece.isWrapped && (!piece.isScrap || path.length === 1);
      };
      const choices = nearest((isForward ? leaving.get(end.to) : arriving.get(end.from)) ?? [], end.chunk)
        .filter((piece) => path.every(({ chunk }) => chunk !== piece.chunk))
        .filter(fits)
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
