import { FILLERS, START, type Step, steps } from "./phrases.ts";
import { child, endings, parents, ROOT } from "./term-trie.ts";
import type { Token, Words } from "./tokens.ts";

/** How far a phrase has got, to the letter: its step in the high bits, and the node of an unfinished term in the low. */
export type Progress = number;

export const BEGUN: Progress = 0;
export const FINISHED: Progress = -1;
/** In place of a node: a stem has been read, and the rest of its word may follow. */
const WORD_ENDING = 0xffff;

export const stepOf = (progress: Progress) => steps[progress >> 16] as Step;
export const isMidTerm = (progress: Progress) => (progress & 0xffff) !== ROOT;

const used = [
  ...new Set([
    ...steps.flatMap((step) => Object.keys(step.next).map(Number)),
    ...[...FILLERS.keys()].filter((id) => FILLERS[id]),
  ]),
];
const bitOf = new Map(used.map((concept, index) => [concept, 1 << index]));
const wanted = steps.map((step) =>
  used.reduce((bits, id, index) => (step.next[id] || (step !== START && FILLERS[id]) ? bits | (1 << index) : bits), 0),
);

/** For each node, the concepts of the longer terms that pass through it. */
const ahead = new Int32Array(endings.length);
for (let node = endings.length - 1; node > ROOT; node--) {
  let bits = ahead[node] as number;
  for (const { concept } of endings[node] ?? []) bits |= bitOf.get(concept) ?? 0;
  const parent = parents[node] as number;
  ahead[parent] = (ahead[parent] as number) | bits;
}

export function canStartWith(progress: Progress, letter: number): boolean {
  const node = progress & 0xffff;
  return node === WORD_ENDING || child(node, letter) !== ROOT;
}

/**
 * Reads on from `progress` through the tokens from `first` up to `next`. Gives every way that the phrase can stand
 * after them, or else FINISHED alone, with the token after the phrase's end.
 */
export function advance(
  progress: Progress,
  { letters, tokens }: Words,
  first: number,
  next: number,
): { ways: Progress[]; next: number } {
  let ways = [progress];
  for (let index = first; index < next && ways.length > 0; index++) {
    const token = tokens[index] as Token;
    for (let at = token.from; at < token.to && ways.length > 0; at++) {
      const following: Progress[] = [];
      for (const way of ways)
        readLetter(way, letters[at] as number, at + 1 === token.to, index + 1 === next, following);
      if (following.includes(FINISHED)) return { ways: [FINISHED], next: index + 1 };
      ways = following;
    }
  }
  return { ways, next };
}

function readLetter(way: Progress, letter: number, endsWord: boolean, isLastWord: boolean, ways: Progress[]): void {
  const add = (step: Step, node: number) => {
    const progress = step.phrase ? FINISHED : (step.id << 16) | node;
    if (!ways.includes(progress)) ways.push(progress);
  };
  const afterStem = (step: Step) => {
    if (endsWord) add(step, ROOT);
    if (!endsWord || isLastWord) add(step, WORD_ENDING);
  };
  const step = stepOf(way);
  if ((way & 0xffff) === WORD_ENDING) {
    afterStem(step);
    return;
  }
  const node = child(way & 0xffff, letter);
  if (node === ROOT) return;
  if ((ahead[node] as number) & (wanted[step.id] as number)) add(step, node);
  for (const { concept, stem } of endings[node] ?? []) {
    for (const reached of [step.next[concept], step !== START && FILLERS[concept] ? step : undefined]) {
      if (reached && stem) afterStem(reached);
      else if (reached && endsWord) add(reached, ROOT);
    }
  }
}
