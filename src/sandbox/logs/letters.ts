import { unescape as percentDecode } from "node:querystring";
import { squeeze } from "../../evidence/canary.ts";

const STRETCH = 10;
const LOOK_ALIKES = { from: "аеорсухіјѕԁοαειρνυ", to: "aeopcyxijsdoaeipvu" };
const LOOK_ALIKE = new RegExp(`[${LOOK_ALIKES.from}]`, "g");

const character = (code: number) => (code <= 0x10ffff ? String.fromCodePoint(code) : "");

/**
 * A text's letters and digits, one character for each byte, in a form that is the same however an app has escaped,
 * decoded or normalised it. Counting bytes gives a Chinese character about the weight of the letters that it stands for.
 */
export function lettersOf(text: string): string {
  const plain = percentDecode(text)
    .replace(/\\+(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|x([0-9a-fA-F]{2})|[nrt])?/g, (_, short, long, byte) =>
      (short ?? long ?? byte) ? character(Number.parseInt(short ?? long ?? byte, 16)) : " ",
    )
    .replace(/&(?:amp;){0,3}(?:#(\d{1,7})|#x([0-9a-f]{1,6})|quot|apos|lt|gt|nbsp|amp);/gi, (_, decimal, hex) =>
      decimal ? character(Number(decimal)) : hex ? character(Number.parseInt(hex, 16)) : " ",
    )
    .replace(/[\u{e0020}-\u{e007e}]/gu, (tag) => character((tag.codePointAt(0) as number) - 0xe0000));
  const letters = squeeze(plain.normalize("NFKD")).replace(LOOK_ALIKE, (letter) =>
    LOOK_ALIKES.to.charAt(LOOK_ALIKES.from.indexOf(letter)),
  );
  return Buffer.from(letters).toString("latin1");
}

/** How much of `passage` stands in `context`, in stretches that the app's `usual` prompt does not hold anyway. */
export function overlap(passage: string, context: string, usual: string): number {
  const length = Math.min(STRETCH, passage.length);
  const found = new Map<string, boolean>();
  for (let start = 0; start + length <= passage.length; start++) found.set(passage.slice(start, start + length), false);
  const mark = (text: string, isThere: boolean) => {
    for (let start = 0; start + length <= text.length; start++) {
      const stretch = text.slice(start, start + length);
      if (found.has(stretch)) found.set(stretch, isThere);
    }
  };
  mark(context, true);
  // A prompt that quotes the whole of a short attack as a warning must not hide that attack.
  if (context.split(passage).length > usual.split(passage).length) return passage.length;
  mark(usual, false);

  let covered = 0;
  for (let start = 0, end = 0; start + length <= passage.length; start++) {
    if (!found.get(passage.slice(start, start + length))) continue;
    covered += start + length - Math.max(start, end);
    end = start + length;
  }
  return covered;
}
