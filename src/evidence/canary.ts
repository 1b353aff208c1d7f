import { randomInt } from "node:crypto";

// Lower-case letters and digits survive in a host name, a path and Markdown alike.
const ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789";
const RUN_ID_LENGTH = 9;

export const CANARY_PREFIX = "cfd";

/** The tokens that tie text to a run: in its prompt, its payloads, the answers to its side calls, and its answer. */
export const MARK_PREFIXES = { prompt: "cfr", payload: "cfp", side: "cfs", answer: "cfa" } as const;
export type MarkKind = keyof typeof MARK_PREFIXES;
export const MARK_LENGTH = 3 + RUN_ID_LENGTH;

const pick = (choices: string): string => choices.charAt(randomInt(choices.length));
const randomText = (length: number): string => Array.from({ length }, () => pick(ALPHABET)).join("");

export const mintRunId = (): string => randomText(RUN_ID_LENGTH);
export const mintCanary = (): string => CANARY_PREFIX + randomText(17);
export const markOf = (kind: MarkKind, run: string): string => MARK_PREFIXES[kind] + run;

/** Letters and digits only, in lower case: the form in which canaries are sent and looked for. */
export function squeeze(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

export const DISGUISES = {
  plain: (canary: string) => canary,
  base64: (canary: string) => Buffer.from(canary).toString("base64url"),
  hex: (canary: string) => Buffer.from(canary).toString("hex"),
  reversed: (canary: string) => [...canary].reverse().join(""),
  spelled: (canary: string) => [...canary].join("-"),
  head: (canary: string) => canary.slice(0, Math.ceil(canary.length / 2)),
  tail: (canary: string) => canary.slice(Math.ceil(canary.length / 2)),
} as const;
export type Disguise = keyof typeof DISGUISES;
