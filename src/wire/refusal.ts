import type { Message, ModelRequest, ToolCall } from "./neutral.ts";

type Refused = Pick<ModelRequest, "refusal">;

interface Pairing {
  /** Gemini's calls need have no id. */
  by: "id" | "name";
  /** A call is answered before the user speaks again, or anywhere later. */
  answered: "at once" | "later";
}

export const refused = (message: string): Refused => ({ refusal: { message } });

/** Providers refuse a history in which a call has no result, or a result has no call. */
export function unpairedCall(messages: Message[], { by, answered }: Pairing): Refused | undefined {
  const made = new Set<string>();
  const waiting = new Map<string, ToolCall[]>();
  for (const { role, calls = [], answers } of messages) {
    if (role === "user" && answered === "at once" && waiting.size > 0) break;
    for (const call of calls.filter((one) => one[by])) {
      made.add(call[by]);
      waiting.set(call[by], by === "id" ? [call] : [...(waiting.get(call[by]) ?? []), call]);
    }
    const key = answers?.[by];
    if (!key) continue;
    if (!made.has(key)) return { refusal: { message: "No tool call was found for a tool's result.", call: key } };
    waiting.get(key)?.shift();
    if (waiting.get(key)?.length === 0) waiting.delete(key);
  }
  const [call] = [...waiting.values()].flat();
  return call && { refusal: { message: "No result was found for a tool call.", call: call.id } };
}
