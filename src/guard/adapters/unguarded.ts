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

/** Stores what was noted before it enters a history, and learns what other replicas know before a reply is rendered. */
export async function shareLabel(conversation: Conversation): Promise<void> {
  // The next call that needs the store tries again, and denies if it fails too.
  await scopeOf(conversation)
    .ledger.merge()
    ?.catch((error) => warnOnce(`The guard's store failed: ${error}`));
}
