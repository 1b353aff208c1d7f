import type { Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { unreadable } from "../../../base/read-text.ts";

export const MOST_ROW_MIB = 4;
export const MOST_ROW_CHARS = MOST_ROW_MIB * 2 ** 20;

/** A user's UTF-8 file in blocks, without its byte-order mark. `hash` is fed its bytes. */
export async function* textBlocks(file: string, hash: Hash): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const bytes of createReadStream(file, { highWaterMark: 96 * 1024 })) {
      hash.update(bytes);
      yield decoder.decode(bytes, { stream: true });
    }
    decoder.decode();
  } catch (cause) {
    throw unreadable(file, cause);
  }
}

/** Reads blocks until `isEnough`. `all` then yields the whole text, from its start. */
export async function peek(blocks: AsyncGenerator<string>, isEnough: (head: string) => boolean) {
  let head = "";
  while (!isEnough(head) && head.length <= MOST_ROW_CHARS) {
    const block = await blocks.next();
    if (block.done) break;
    head += block.value;
  }
  async function* all(): AsyncGenerator<string> {
    yield head;
    yield* blocks;
  }
  return { head, all: all() };
}
