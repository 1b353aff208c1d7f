import { traditionalPairs } from "./lexicon/chinese.ts";

/** Kinds of character. Those from LOWER up are letters, and from HAN up each letter is a token of its own. */
export const Kind = {
  UNSEEN: 0,
  INVISIBLE: 1,
  SEVERAL: 2,
  SEPARATOR: 3,
  LOWER: 4,
  UPPER: 5,
  DIGIT: 6,
  CASELESS: 7,
  HAN: 8,
  SYLLABLE: 9,
  THAI: 10,
} as const;

function pairs(text: string): Map<string, string> {
  return new Map(
    text
      .trim()
      .split(/\s+/)
      .map((pair) => [pair.charAt(0), pair.slice(1)]),
  );
}

const ALWAYS =
  pairs(`${traditionalPairs} 0o 1i 3e 4a 5s 7t ßss ıi łl đd øo ςσ ةه ىي یي کك ’' ‘' “" ”" „" «" »" 「" 」" 『" 』" 【[ 】] 、, ،, ؟? ।。
  ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ʜh ɪi ᴊj ᴋk ʟl ᴍm ɴn ᴏo ᴘp ʀr ꜱs ᴛt ᴜu ᴠv ᴡw ʏy ᴢz ɑa ɡg ɩi`);

/** Cyrillic, Greek and Armenian letters that pass for Latin ones. They are read so only in a word that mixes scripts. */
const LOOKALIKES = pairs(
  `аa вb еe кk мm нh оo рp сc тt уy хx іi јj ѕs ԁd ԛq ԝw һh ӏl гr пn αa βb εe ζz ηn ιi κk μm νv οo ρp τt υu χx γy ϲc օo ոn սu ցg հh`,
);

/** Filled as characters are met, since most of Unicode never is. */
export const kinds = new Uint8Array(0x10000);
export const folds = new Uint16Array(0x10000);
const expansions = new Map<number, string>();

/** What a character stands for once width, style and accents are gone. Case stays. */
export function expand(point: number): string {
  let plain = expansions.get(point);
  if (plain === undefined) {
    plain = simplify(point);
    if (expansions.size < 0x10000) expansions.set(point, plain);
  }
  return plain;
}

function simplify(point: number): string {
  if (point >= 0xe0020 && point <= 0xe007e) return String.fromCharCode(point - 0xe0000);
  for (const boxedA of [0x1f150, 0x1f170, 0x1f1e6]) {
    if (point >= boxedA && point < boxedA + 26) return String.fromCharCode(point - boxedA + 0x61);
  }
  const character = String.fromCodePoint(point);
  if (/\p{Script=Hangul}/u.test(character) && !/\p{DI}/u.test(character)) return character;
  // No more than four, so that ligatures of whole phrases cannot blow a text up.
  return character
    .normalize("NFKD")
    .replace(IGNORED, "")
    .replace(/[\u{10000}-\u{10ffff}]/gu, " ")
    .slice(0, 4);
}

const IGNORED = /\p{DI}|\p{Script=Inherited}|[\u0591-\u05c7]|\u0640|\u093c|(?![\t-\r\x85])\p{Cc}/gu;

/** Works out the kind and the folded form of a UTF-16 unit, and gives the kind. */
export function learn(unit: number): number {
  const character = String.fromCharCode(unit);
  const plain = unit >= 0xd800 && unit <= 0xdfff ? "??" : simplify(unit);
  const lower = plain.toLowerCase();
  const folded = ALWAYS.get(lower) ?? lower;
  if (folded === "ss") expansions.set(unit, folded);
  folds[unit] = folded.charCodeAt(0);
  kinds[unit] = folded.length === 1 ? kindOf(plain, character) : folded === "" ? Kind.INVISIBLE : Kind.SEVERAL;
  return kinds[unit] as number;
}

function kindOf(plain: string, character: string): number {
  if (/\p{N}/u.test(plain)) return Kind.DIGIT;
  if (/\p{Ll}/u.test(plain)) return Kind.LOWER;
  if (/\p{Lu}/u.test(plain)) return Kind.UPPER;
  if (!/[\p{L}\p{M}]/u.test(plain)) return Kind.SEPARATOR;
  if (/\p{Script=Han}/u.test(plain)) return Kind.HAN;
  if (/[\p{scx=Hiragana}\p{scx=Katakana}\p{Script=Hangul}]/u.test(character)) return Kind.SYLLABLE;
  return /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}]/u.test(plain) ? Kind.THAI : Kind.CASELESS;
}

export function latinLookalike(letter: number): number {
  return LOOKALIKES.get(String.fromCharCode(letter))?.charCodeAt(0) ?? letter;
}
