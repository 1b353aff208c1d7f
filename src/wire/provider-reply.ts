import type { Json } from "../base/json.ts";
import { string } from "./fields.ts";
import type { ModelReply } from "./neutral.ts";

type Field = Json | undefined;

/** What a provider answered. It may have been paid for, and yet be no answer. */
export interface ProviderReply extends ModelReply {
  failure?: Failure;
}

export interface Failure {
  /** "cut": it reached a limit on tokens. "blocked": a filter of the provider's stopped it. */
  kind: "failed" | "cut" | "blocked";
  /** The provider's own word for it. */
  reason: string;
}

const CUT = /^(length|model_length|max_(output_)?tokens|model_context_window_exceeded|reasoning_deadline_exceeded)$/i;
const BLOCKED =
  /^(content[_-]filter(ed)?|guardrail_intervened|refusal|sensitive|blocklist|spii|language|model_armor|jailbreak)$|safety|recitation|prohibited/i;
const FAILED =
  /error|malformed|^(failed|cancell?ed|abort(ed)?|interrupted|other|insufficient_system_resource|unexpected_tool_call|too_many_tool_calls|missing_thought_signature)$/i;

/** What a reason for stopping says, in any API's spelling. Servers have many words for a proper end. */
export function failureOf(reason: Field): Failure | undefined {
  const word = string(reason);
  if (CUT.test(word)) return { kind: "cut", reason: word };
  if (BLOCKED.test(word)) return { kind: "blocked", reason: word };
  return FAILED.test(word) ? { kind: "failed", reason: word } : undefined;
}

/** Words that stop early still reach a user. A call that stops early, or no word at all, is no answer. */
export function endedBy(reason: Field, reply: ModelReply): ProviderReply {
  const failure = failureOf(reason);
  const isReadable = failure?.kind !== "failed" && reply.text.trim() !== "" && reply.calls.length === 0;
  return failure && !isReadable ? { ...reply, failure } : reply;
}

interface Counts {
  /** The parts that add up to all that was read, from a cache or not. */
  input: Field[];
  /** The parts that add up to all that was written, thinking included. */
  output: Field[];
  /** Some servers count thinking only here. */
  total?: Field;
}

export function served(model: Field, counts: Counts): Pick<ModelReply, "model" | "usage"> {
  const input = sum(counts.input);
  const output = Math.max(sum(counts.output), sum([counts.total]) - input);
  return { ...(typeof model === "string" && { model }), ...(input + output > 0 && { usage: { input, output } }) };
}

function sum(counts: Field[]): number {
  return counts.reduce<number>((total, count) => total + (typeof count === "number" && count > 0 ? count : 0), 0);
}
