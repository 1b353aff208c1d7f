import { Conversation, scopeOf } from "../conversation.ts";
import { digest } from "../digest.ts";
import { Ledger } from "../ledger.ts";
import { memoryStore } from "../stores/store.ts";
import { warnOnce } from "../warn-once.ts";
import { type SdkCall, toolCallOf } from "./sdk-call.ts";

const LIFETIME_MS = 24 * 60 * 60 * 1000;

export interface ApprovalOptions {
  /** With "sdk", the guard's questions become the SDK's own approval requests. */
  ask?: "guard" | "sdk";
}

/**
 * Lets a yes in an SDK's own dialog answer the guard's question too. An SDK runs a call that it has asked about only after
 * a yes. The history that carries the yes may come from the browser, so it counts only for a call that was noted in the
 * store when the question went out, and only once.
 */
export class SdkApprovals {
  readonly #conversation: Conversation;
  readonly #asksForGuard: boolean;
  /** The calls that needed no question, which need no look in the store either. */
  readonly #unasked = new Set<string>();

  constructor(conversation: Conversation, { ask = "guard" }: ApprovalOptions) {
    if (ask !== "guard" && ask !== "sdk") throw new TypeError(`ask: expected "guard" or "sdk", but got "${ask}".`);
    this.#conversation = conversation;
    this.#asksForGuard = ask === "sdk";
  }

  /** Whether the SDK should ask about this call, given what the tool's own `needsApproval` says. */
  async shouldAsk(call: SdkCall, toolAsks: boolean): Promise<boolean> {
    const key = this.#keyOf(call);
    if (!toolAsks && !(this.#asksForGuard && (await guardWouldAsk(this.#conversation, call)))) {
      this.#unasked.add(key);
      return false;
    }
    this.#unasked.delete(key);
    await scopeOf(this.#conversation).engine.store.set(key, "asked", LIFETIME_MS).catch(storeFailed);
    return true;
  }

  /** Whether the call that the SDK now runs is one that it asked about. */
  async takeYes(call: SdkCall): Promise<boolean> {
    const key = this.#keyOf(call);
    if (this.#unasked.delete(key)) return false;
    return (await scopeOf(this.#conversation).engine.store.take(key).catch(storeFailed)) !== undefined;
  }

  #keyOf(call: SdkCall): string {
    const { id, asker } = scopeOf(this.#conversation).ledger;
    return `sdk-question:${digest([id, asker.user, asker.tenant, call.name, call.id, call.input])}`;
  }
}

function storeFailed(error: unknown): undefined {
  warnOnce(`The store failed, so the guard asks its own question beside the SDK's: ${error}`);
}

/** Decides the call on a copy of the conversation, which reports nothing, files nothing and runs nothing. */
async function guardWouldAsk(conversation: Conversation, call: SdkCall): Promise<boolean> {
  const { engine, ledger } = scopeOf(conversation);
  await ledger.merge()?.catch(storeFailed);
  const reporter = { send() {}, failed() {}, flush: () => undefined };
  const trial = { ...engine, reporter, onAsk: undefined, store: memoryStore(), sharesStore: false };
  const copy = new Ledger(trial, { ...ledger.asker, saved: ledger.save() });
  return (await new Conversation({ engine: trial, ledger: copy }).decide(toolCallOf(call))).decision === "ask";
}
