import type { Denial } from "../decisions/ruling.ts";
import type { Scope } from "../scope.ts";
import type { ApprovalRequest } from "./approval-request.ts";
import type { ToolProfile } from "./profile.ts";

export const HAS_RUN = "The call has run, but its result is withheld.";

export type Args = Record<string, unknown>;

export interface CallOptions {
  /** Another process runs the tool, so the policy must list it. */
  remote?: boolean;
  /** The names of all the app's tools. With them, the guard can tell a misspelt policy entry from another tool's. */
  offered?: readonly string[];
}

/** A call that the model has proposed. */
export interface ToolCall extends CallOptions {
  tool: string;
  args?: unknown;
}

/** A call that may run. It is plain JSON, and is not signed: keep it on the server. */
export interface AllowedCall {
  decision: "allow";
  tool: string;
  /** What to run the tool with. Paths are resolved. */
  args: Args;
  remote: boolean;
  /** The labels that the app or an approval has lifted for this call. */
  released?: readonly string[];
  /** The URLs off the allowlist that an approval has opened for it. */
  approvedUrls?: readonly string[];
}

export type ToolDecision =
  | AllowedCall
  | { decision: "ask"; tool: string; denial: Denial; request: ApprovalRequest }
  | { decision: "deny"; tool: string; denial: Denial };

/** The conversation as one call sees it. */
export function scopeOfCall(outer: Scope, { tool, remote }: ToolCall, profile: ToolProfile): Scope {
  const { engine, ledger } = outer;
  return {
    engine,
    ledger,
    tool,
    // Another process's tool may be one that the model made up, with content for its name.
    channel: remote && !profile.listed && !ledger.mayBeLogged ? undefined : profile.channel,
    trustsResponses: !profile.resultUntrusted,
    released: outer.tool === undefined ? outer.released : undefined,
    approvedUrls: undefined,
  };
}
