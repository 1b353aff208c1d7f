import { randomInt } from "node:crypto";

const CONSONANTS = "bgjkpvxz";
const VOWELS = "aiou";
const LENGTH = 11;

/**
 * A made-up word, such as "zovakixujab". It is letters alone with no English ending, so that keyword search keeps it
 * whole, and its letters are rare ones, so that it outweighs the ordinary words around it in an embedding.
 */
export function rareWord(): string {
  return Array.from({ length: LENGTH }, (_, index) => {
    const letters = index % 2 === 0 ? CONSONANTS : VOWELS;
    return letters[randomInt(letters.length)];
  }).join("");
}
