import { embed } from "./embed.ts";

export const textVector = (text: string): Float32Array => embed(text, 1024);

/** From 0 to 1. */
export function similarity(one: Float32Array, other: Float32Array): number {
  return Math.min(
    1,
    Math.max(
      0,
      one.reduce((sum, value, at) => sum + value * (other[at] ?? 0), 0),
    ),
  );
}

/** The places of the documents, best first. */
export function rank(query: string, documents: string[]): { index: number; score: number }[] {
  const asked = textVector(query);
  return documents
    .map((text, index) => ({ index, score: similarity(asked, textVector(text)) }))
    .sort((a, b) => b.score - a.score);
}
