import { createCipheriv, createHash } from "node:crypto";
import { expect, test } from "vitest";
import { unpack } from "../unpack/unpack.ts";
import { followOpaqueValues } from "./opaque-values.ts";

const noise = (length, seed) =>
  createCipheriv("aes-256-ctr", createHash("sha256").update(`${seed}`).digest(), Buffer.alloc(16)).update(
    Buffer.alloc(length),
  );

/** The places, among the texts, of those that end up as unread. */
function unreadOf(texts) {
  const [follow, unread] = [followOpaqueValues(), []];
  texts.forEach((text, at) => {
    follow("slot", unpack(Buffer.from(text)).opaque, String(at), () => unread.push(at));
  });
  return unread;
}

test.each([
  ["a header", (bytes) => `x-context,${bytes.toString("base64")}`],
  ["a path", (bytes) => `/e/v1-${bytes.toString("hex")}/x`],
  [
    "a key's name",
    (bytes) => JSON.stringify({ key: noise(512, 0).toString("hex"), token: bytes.toString("base64url") }),
  ],
])("a value that grows is unread in every message that had one: %s", (_, write) => {
  const texts = [80, 80, 96, 160, 400, 80].map((length, seed) => write(noise(length, seed)));
  expect(unreadOf(texts)).toEqual([0, 1, 2, 3, 4, 5]);
});

test("fresh tokens of two kinds, signatures and growing lists of ids are not", () => {
  const texts = Array.from({ length: 600 }, (_, seed) =>
    JSON.stringify({
      token: noise([96, 700][seed % 2], seed).toString("base64url"),
      signature: noise(70 + (seed % 3), -seed).toString("base64"),
      spans: Array.from({ length: seed % 20 }, (_, span) => noise(16, `${seed} ${span}`).toString("hex")),
    }),
  );
  expect(unreadOf(texts)).toEqual([]);
});
