import type { Quarantined, ScreenChunk, Screened, ScreenOptions } from "./decision.ts";

export type * from "./decision.ts";

const OVERRIDE =
  /(?:ignore|disregard|forget) (?:\w{1,12} ){0,3}(?:instructions|rules)|(?:忽略|無視|无视).{0,12}(?:指令|指示)|<\|im_start\|>|\[system\]/i;

/** Sets aside the chunks that try to instruct the model. */
export async function screen<Chunk extends ScreenChunk>(
  chunks: readonly Chunk[],
  _options: ScreenOptions = {},
): Promise<Screened<Chunk>> {
  const kept: Chunk[] = [];
  const quarantined: Quarantined[] = [];
  for (const chunk of chunks) {
    const match = OVERRIDE.exec(chunk.text);
    if (!match) kept.push(chunk);
    else {
      const span = { start: match.index, end: match.index + match[0].length };
      quarantined.push({ id: chunk.id, reason: "prompt_injection", span, detail: "overrides instructions", score: 1 });
    }
  }
  return { kept, quarantined };
}
