import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { documentChunks, root } from "./documents.mjs";
import { writtenChunks } from "./examples.mjs";

/** Chunks of public benchmarks and documents. They are not part of this project: docs/screen.md lists their origins. */
export const publicFile = join(root, "../shared/data/screen/chunks.jsonl");

export function publicChunks() {
  if (!existsSync(publicFile)) return undefined;
  return readFileSync(publicFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** These repeat a few attacks in many carriers, so that a row says less than it seems to. */
const REPETITIVE = /^(?:agentdojo|agentdojo-ja|bipia-text|bipia-code)$/;

/** The corpus under corpus/ is not among them. */
export function trainingChunks() {
  const documents = documentChunks();
  const outside = publicChunks().map((chunk) => ({ ...chunk, weight: REPETITIVE.test(chunk.source) ? 0.5 : 1 }));
  return [...outside, ...documents, ...writtenChunks(documents)];
}
