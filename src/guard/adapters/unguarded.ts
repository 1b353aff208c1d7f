import { type Conversation, scopeOf } from "../conversation.ts";
import { join, UNTRUSTED } from "../flow/label.ts";
import { warnOnce } from "../warn-once.ts";

export function warnOfBypass(name: string): void {
  warnOnce(`The tool ${name} does not run in this process, so the guard cannot stop what the model sends to it.`);
}

/**
 * Labels the conversation for text that reaches the model by no guarded call. It is untrusted, unless the policy's entry
 * for `name` says otherwise. Throws a GuardError if that entry's label may not reach the model.
 */
export function noteResult(conversation: Conversation, name: string): void {
  const { resultLabel, resultUntrusted } = scopeOf(conversation).engine.profileOf(name);
  conversation.inherit(resultUntrusted ? join(resultLabel, UNTRUSTED) : resultLabel, `tool:${name}`);
}

/** The same for a tool whose arguments the guard does not see either. */
export function noteUnguardedTool(conversation: Conversation, name: string): void {
  warnOfBypass(name);
  noteResult(conversation, name);
}

/** What was noted must not enter a history that another replica could continue without its label. */
export async function labelStored(conversation: Conversation): Promise<void> {
  // A failure has drawn a warning, and the next call that needs the store denies.
  await scopeOf(conversation)
    .ledger.stored()
    ?.catch(() => {});
}
