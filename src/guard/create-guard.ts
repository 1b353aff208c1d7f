import type { Policy } from "../policy/schema.ts";
import { Conversation } from "./conversation.ts";
import { contentSecurityPolicy } from "./display/index.ts";
import { createEngine, type GuardOptions, type PolicySource } from "./engine.ts";
import { type ConversationStart, Ledger } from "./ledger.ts";
import { safeWrite, type WriteOutcome, type WriteStep } from "./safe-write.ts";

export interface Guard {
  readonly policy: Policy;
  /** Starts a conversation, or resumes the one in `saved`. */
  conversation(start?: ConversationStart): Conversation;
  /** Runs a write at most once for a key, reads it back, and undoes it if a step fails. */
  write(key: string, steps: readonly WriteStep[]): Promise<WriteOutcome>;
  /** The header value that makes a browser hold to the policy's allowlist too. */
  contentSecurityPolicy(): string;
  /** Resolves once the store has every label, and the harness every report. Await it before `process.exit`. */
  flush(): Promise<void>;
}

/** Enforces a policy, given as an object or as the path of a YAML or JSON file. */
export function createGuard(policy: PolicySource, options: GuardOptions = {}): Guard {
  const engine = createEngine(policy, options);
  return {
    policy: engine.policy,
    conversation: (start = {}) => new Conversation({ engine, ledger: new Ledger(engine, start) }),
    write: (key, steps) => safeWrite(engine.store, key, steps),
    contentSecurityPolicy: () => contentSecurityPolicy(engine.policy.egress.allow),
    async flush() {
      await Promise.all(engine.unfinished);
      await engine.reporter.flush();
    },
  };
}
