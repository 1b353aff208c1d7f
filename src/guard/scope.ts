import type { Engine } from "./engine.ts";
import type { Ledger } from "./ledger.ts";

/** One conversation, as seen from the app's own code or from inside one tool call. */
export interface Scope {
  engine: Engine;
  ledger: Ledger;
  /** The tool that is running. */
  tool?: string;
  /** tool:NAME, for reports. */
  channel?: string;
  /** The policy says that no outsider can write what this tool gets back. */
  trustsResponses?: boolean;
  /** The labels that the app or an approval has lifted here. */
  released?: readonly string[];
  /** The URLs off the allowlist that an approval has opened here. */
  approvedUrls?: readonly string[];
  /** The approval that was used up here. */
  grant?: { binding: string; id: string };
}

/** Whether this very URL came from the app or a trusted record. */
export function isKnownLink({ engine, ledger }: Scope, written: string): boolean {
  return ledger.links.has(written) || engine.fixedLinks.has(written);
}

/** The labels that restrict what is sent from this scope. */
export function heldNames({ ledger, released }: Scope): readonly string[] {
  return released ? ledger.names.filter((name) => !released.includes(name)) : ledger.names;
}
