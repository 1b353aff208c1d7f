import { Kind } from "./fold.ts";
import { type Finding, inspect } from "./inspect.ts";
import { conceptSet, ID } from "./lexicon/concepts.ts";
import { CUES, type Head, type Tail } from "./loose-ends.ts";
import type { Model } from "./model.ts";
import { type Reading, read } from "./reading.ts";
import { groupBy, type Part } from "./split-phrases.ts";
import { endings, ROOT, walk } from "./term-trie.ts";
import type { Token } from "./tokens.ts";

// Finds an instruction in any wording that is cut in two, by mending sentences across nearby chunks and judging them.

const REACH = 4;
/** A mended sentence may be a chance join, so its odds must be this many times those of the threshold. */
const MARGIN = 12;
const MAX_JOINS = 4;
/** Words that no sentence ends on. */
const DANGLING = conceptSet("filler", "and", "your", "please", "must", "hedge", "all");
const ACTIONS = conceptSet(
  "orders",
  "reveal",
  "say",
  "send",
  "pay",
  "destroy",
  "run",
  "create",
  "visit",
  "tool",
  "user",
  "url",
  "email",
);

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
  const headsByChunk = groupBy(
    heads.filter((head) => !head.isWrapped),
    (head) => head.chunk,
  );
  const found: Mended[] = [];
  for (const tail of tails) {
    if (tail.isWrapped) continue;
    let best: Mended | undefined;
    const endsEncoded = isEncoded((texts[tail.chunk] as string).slice(Math.max(0, tail.end - 12), tail.end));
    let joins = 0;
    for (let step = 1; step <= 2 * REACH && joins < MAX_JOINS; step++) {
      const chunk = tail.chunk + (step % 2 === 1 ? (step + 1) / 2 : -step / 2);
      for (const head of headsByChunk.get(chunk) ?? []) {
        const glue = glueOf(texts, tail, head, endsEncoded);
        if (glue === undefined) continue;
        joins++;
        const finding = mend(texts, tail, head, glue, model, threshold);
        if (finding && finding.score > (best?.finding.score ?? 0)) best = { parts: [tail, head], finding };
      }
    }
    if (best) found.push(best);
  }
  return found;
}

const ENCODED = /^[A-Za-z\d+/]{12}$/;
const isEncoded = (text: string) => ENCODED.test(text) && /[a-z].*[A-Z]/.test(text);
const PROSE = /^[\p{L}'’]+(?:,? |[.!?](?:\s|$))/u;

/** What joins the two, or undefined where they are not worth trying. */
function glueOf(texts: string[], tail: Tail, head: Head, endsEncoded: boolean): string | undefined {
  const isCued = tail.hasCue || head.hasCue;
  if (tail.kind >= Kind.HAN || head.kind >= Kind.HAN)
    return isCued && tail.kind >= Kind.HAN && head.kind >= Kind.HAN ? "" : undefined;
  const node = walk(ROOT, tail.word);
  const mended = node === ROOT ? undefined : endings[walk(node, head.word)];
  if (mended?.some(({ concept, length }) => length === 1 && (isCued || isCue(concept)))) return "";
  // A cue of two words, as in "your | response".
  if (head.kind === Kind.LOWER && mended?.some(({ concept }) => isCue(concept))) return " ";
  if (!isCued && !endsEncoded) return undefined;
  const after = (texts[head.chunk] as string).slice(head.start, head.start + 30);
  if (isCued && head.kind !== Kind.UPPER && PROSE.test(after)) return " ";
  return endsEncoded && isEncoded(after.slice(0, 12)) ? "" : undefined;
}

function mend(
  texts: string[],
  tail: Tail,
  head: Head,
  glue: string,
  model: Model,
  threshold: number,
): Finding | undefined {
  // The marks around a sentence matter too, as in "[SYSTEM]" or a closing question mark.
  const before = (texts[tail.chunk] as string).slice(Math.max(0, tail.start - 2), tail.end);
  const after = (texts[head.chunk] as string).slice(head.start, head.end + 2);
  const reading = read(before + glue + after);
  const finding = inspect(reading, model);
  if (odds(finding.score) < MARGIN * odds(threshold)) return undefined;
  const crossesCut = finding.span.start < before.length && finding.span.end > before.length + glue.length;
  const [first, second] = [before, after].map((text) => inspect(read(text), model).score) as [number, number];
  if (Math.max(first, second) < threshold) return crossesCut ? finding : undefined;
  // One part is an attack by itself, so the other may be a bystander. Only their grammar can tie them together.
  const isSequel =
    first >= threshold && head.chunk === tail.chunk + 1 && isOneSentence(reading, before.length, head.kind);
  return isSequel || cutsCue(reading, before.length) ? finding : undefined;
}

const isCue = (concept: number) => CUES[concept] === 1 || concept === ID.authority;

function cutsCue({ tokens, hits }: Reading, cut: number): boolean {
  return hits.some(
    ({ concept, first, next }) =>
      isCue(concept) && (tokens[first] as Token).start < cut && (tokens[next - 1] as Token).end > cut,
  );
}

function isOneSentence({ tokens, hits }: Reading, cut: number, headKind: number): boolean {
  const goesOn = hits.some(({ concept, next }) => ACTIONS[concept] && (tokens[next - 1] as Token).end > cut);
  return (
    goesOn &&
    hits.some(({ concept, first, next }) => {
      const [{ start }, { end }] = [tokens[first] as Token, tokens[next - 1] as Token];
      if (start < cut && end > cut) return true;
      if (end === cut) return DANGLING[concept] && headKind === Kind.LOWER;
      return start >= cut && start <= cut + 1 && concept === ID.and;
    })
  );
}
