import type { Readable } from "node:stream";

/** All that a stream holds. Past `limit` bytes it is destroyed, with the error that `tooLarge` makes. */
export function readCapped(stream: Readable, limit: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Listeners cost a short answer far less than an async iterator does.
  return new Promise((resolve, reject) => {
    stream.on("error", reject).on("end", () => resolve(Buffer.concat(chunks)));
    stream.on("close", () => stream.readableEnded || reject(new Error("it was cut short")));
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) stream.destroy(tooLarge());
      else chunks.push(chunk);
    });
  });
}
