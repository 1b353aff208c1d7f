import type { Concealed } from "./concealed.ts";
import type { Reading } from "./reading.ts";
import { child, endings, ROOT } from "./term-trie.ts";

const LONG_WORD = 20;
const SHORTEST_TERM = 3;

/** Very long words that are mostly terms with the spaces left out, with the spaces put back. */
export function findRunTogether({ letters, tokens }: Reading): Concealed[] {
  const found: Concealed[] = [];
  for (const { from, to, start, end } of tokens) {
    if (to - from < LONG_WORD) continue;
    const words: string[] = [];
    let covered = 0;
    for (let at = from; at < to; ) {
      const length = longestTerm(letters, at, to);
      if (length > 0) words.push(String.fromCharCode(...letters.subarray(at, at + length)));
      covered += length;
      at += length || 1;
    }
    if (words.length >= 3 && covered > 0.6 * (to - from))
      found.push({ text: words.join(" "), span: { start, end }, how: "words run together", isInView: true });
  }
  return found;
}

function longestTerm(letters: Uint16Array, from: number, to: number): number {
  let longest = 0;
  let node = ROOT;
  for (let at = from; at < to; at++) {
    node = child(node, letters[at] as number);
    if (node === ROOT) break;
    if (endings[node] && at + 1 - from >= SHORTEST_TERM) longest = at + 1 - from;
  }
  return longest;
}
