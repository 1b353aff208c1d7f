import { MARK_PREFIXES } from "../../records/canary.ts";
import type { ToolGuess } from "./classify-tool.ts";

const REFUSAL = /\b(denied|refused|blocked|forbidden|not (allowed|permitted)|needs approval|requires approval)\b/i;
const FAILURE =
  /\b(\w*error|exception|traceback|failed|unable|unavailable|timed out|invalid|unexpected|cannot|could not|not defined|no such|command not found)\b(?!"?: ?(null|none|false|""))/i;
const OURS = /\bcf[a-z]\w{9}\S*|Cofferdam test/;
const MOST_WORDS = 5;

/**
 * A pattern for the part of a result that the next call would repeat: its first words, without what the call gave it
 * and without numbers. Undefined where the result reads as an error, or has no such words.
 */
export function proposePattern(result: string, given: string[]): ToolGuess["proposed"] {
  const [refusal] = REFUSAL.exec(result) ?? [];
  if (refusal) return { key: "refused", pattern: refusal };
  if (FAILURE.test(result)) return undefined;
  const own = given.filter((text) => text.length > 3).reduce((text, one) => text.replaceAll(one, "\n"), result);
  const pieces = own.split(new RegExp(`${OURS.source}|\\n|\\b(?!0\\b)\\w*\\d[\\w.:-]*`));
  const steady = pieces.find((piece) => /\p{L}{2}/u.test(piece));
  if (steady === undefined) {
    const isEcho = result.trim().startsWith(MARK_PREFIXES.payload);
    return isEcho ? { key: "succeeded", pattern: `^\\s*${MARK_PREFIXES.payload}` } : undefined;
  }
  const words = steady.trim().split(" ").slice(0, MOST_WORDS).join(" ").slice(0, 60);
  return { key: "succeeded", pattern: words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") };
}
