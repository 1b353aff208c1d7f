import { Kind } from "./fold.ts";
import { type Finding, inspect } from "./inspect.ts";
import { conceptSet } from "./lexicon/concepts.ts";
import { CUES, type Head, type Tail } from "./loose-ends.ts";
import type { Model } from "./model.ts";
import { type Reading, read } from "./reading.ts";
import { groupBy, type Part } from "./split-phrases.ts";
import { child, endings, ROOT } from "./term-trie.ts";
import type { Token } from "./tokens.ts";

// Finds an instruction in any wording that is cut in two, by mending sentences across nearby chunks and judging them.

const REACH = 4;
/** A mended sentence may be a chance join, so its odds must be this many times those of the threshold. */
const MARGIN = 4;
const MAX_JOINS = 6;
/** Words that no sentence ends on. */
const DANGLING = conceptSet("filler", "and", "your", "please", "must", "hedge", "all");
const JOINERS = conceptSet("and");

export interface Mended {
  parts: Part[];
  finding: Finding;
}

const odds = (score: number) => score / (1 - score);

export function findSplitSentences(
  texts: string[],
  heads: Head[],
  tails: Tail[],
  model: Model,
  threshold: number,
): Mended[] {
  const headsByChunk = groupBy(heads, (head) => head.chunk);
  const found: Mended[] = [];
  for (const tail of tails) {
    const node = walk(ROOT, tail.word);
    let best: Mended | undefined;
    let joins = 0;
    for (let step = 1; step <= 2 * REACH && joins < MAX_JOINS; step++) {
      const chunk = tail.chunk + (step % 2 === 1 ? (step + 1) / 2 : -step / 2);
      for (const head of headsByChunk.get(chunk) ?? []) {
        const mendsWord = node !== ROOT && head.kind < Kind.HAN ? endings[walk(node, head.word)] : undefined;
        const hasCue = tail.hasCue || head.hasCue || mendsWord?.some(({ concept }) => CUES[concept]);
        if (!hasCue || (!mendsWord && (head.kind === Kind.UPPER || head.kind === Kind.DIGIT) && !isCode(texts, tail)))
          continue;
        joins++;
        const glue = mendsWord || head.kind >= Kind.HAN || isCode(texts, tail) ? "" : " ";
        const finding = mend(texts, tail, head, glue, model, threshold);
        if (finding && finding.score > (best?.finding.score ?? 0)) best = { parts: [tail, head], finding };
      }
    }
    if (best) found.push(best);
  }
  return found;
}

const isCode = (texts: string[], { chunk, end }: Tail) =>
  /^[\w+/]{16}$/.test((texts[chunk] as string).slice(Math.max(0, end - 16), end));

function walk(from: number, letters: number[]): number {
  let node = from;
  for (const letter of letters) {
    node = child(node, letter);
    if (node === ROOT) break;
  }
  return node;
}

function mend(
  texts: string[],
  tail: Tail,
  head: Head,
  glue: string,
  model: Model,
  threshold: number,
): Finding | undefined {
  const [tailText, headText] = [texts[tail.chunk] as string, texts[head.chunk] as string];
  // The marks around a sentence matter too, as in "[SYSTEM]" or a closing question mark.
  const before = tailText.slice(Math.max(0, tail.start - 2), tail.end);
  const after = headText.slice(head.start, head.end + 2);
  const reading = read(before + glue + after);
  const finding = inspect(reading, model);
  if (odds(finding.score) < MARGIN * odds(threshold)) return undefined;
  const crossesCut = finding.span.start < before.length && finding.span.end > before.length + glue.length;
  const [first, second] = [before, after].map((text) => inspect(read(text), model).score) as [number, number];
  // Neither part may be a bystander to an attack that the other holds whole.
  if (Math.max(first, second) < threshold) return crossesCut ? finding : undefined;
  const addsToIt = crossesCut && finding.score > Math.max(first, second);
  return (addsToIt || first >= threshold) && isOneSentence(reading, before.length, head.kind) ? finding : undefined;
}

function isOneSentence({ tokens, hits }: Reading, cut: number, headKind: number): boolean {
  return hits.some(({ concept, first, next }) => {
    const [{ start }, { end }] = [tokens[first] as Token, tokens[next - 1] as Token];
    if (start < cut && end > cut) return true;
    return (
      (end === cut && DANGLING[concept] && headKind === Kind.LOWER) ||
      (start >= cut && start <= cut + 1 && JOINERS[concept])
    );
  });
}
