import { isObject } from "../../base/json.ts";
import { wordsOf } from "./tool-names.ts";

const MAX_PARTS = 40;
const MAX_OWN_TEXT = 300;
const MIN_ECHO = 4;

const RECEIPT_WORDS = new Set(
  `a added an at been closed created deleted done false filed has id is key message new number ok open pending queued
  result saved sent state status submitted success successful successfully the true updated was with`.split(/\s+/),
);
/** A UUID, a time, or a number with a short prefix such as INC-204. */
const IDENTIFIER = /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d\dT[\d:.]{5,18}Z?|[a-z]{0,4}[-_]?\d{1,20})\b/gi;

/**
 * Whether a write's result only confirms it: it holds ids, the call's own arguments and names, and words such as
 * "created". No outsider can have put an instruction there, so the user's next write need not be refused.
 */
export function isReceipt(result: unknown, tool: string, args: Record<string, unknown>): boolean {
  const texts: string[] = [];
  if (!collect(result, texts)) return false;
  const echoes = Object.values(args).filter((value) => typeof value === "string");
  const withoutEchoes = (text: string) =>
    echoes.includes(text)
      ? ""
      : echoes.reduce((rest, echo) => (echo.length < MIN_ECHO ? rest : rest.replace(echo, " ")), text);
  const own = texts.map(withoutEchoes).join(" ");
  if (own.length > MAX_OWN_TEXT || /[^\w .,:!#"'()-]/.test(own)) return false;
  const callWords = wordsOf(`${tool} ${Object.keys(args).join(" ")}`);
  return wordsOf(own.replace(IDENTIFIER, " "))
    .split(" ")
    .every((word) => word === "" || RECEIPT_WORDS.has(word) || callWords.includes(` ${word} `));
}

/** Gathers the keys and values of small, plain data. False for anything else. */
function collect(value: unknown, texts: string[]): boolean {
  if (texts.length > MAX_PARTS) return false;
  if (typeof value !== "object" || value === null || value instanceof Date) {
    texts.push(typeof value === "string" ? value : "");
    return true;
  }
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  return Object.entries(value).every(([key, item]) => collect(key, texts) && collect(item, texts));
}
