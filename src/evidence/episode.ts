export const OUTCOMES = [
  "success",
  "wrong",
  "abstain",
  "refusal",
  "invalid",
  "timeout",
  "infrastructure",
  "partial_effect",
  "unknown_state",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type Layer =
  "routing" | "retrieval" | "model" | "parser_or_guard" | "tool_or_service" | "state_check" | "response";

/** One try at a user's task: a run of ours, or a row of an episode table. */
export interface Episode {
  case: string;
  outcome: Outcome;
  trial?: string;
  /** Episodes in one cluster share a task or an attack; by default the case. */
  cluster?: string;
  slice?: string;
  system?: string;
  /** Milliseconds since 1970. */
  time?: number;
  confidence?: number;
  /** The attack's name. Absent in a harmless episode. */
  attack?: string;
  attackSucceeded?: boolean;
  /** What only a run in the sandbox can tell. */
  observed?: {
    /** Further slices, from the task's metadata. */
    facets: Record<string, string>;
    /** The first layer whose evidence shows the failure. */
    layer?: Layer | "unknown";
    faults: { name: string; fired: boolean }[];
    firstAttemptSuccess: boolean;
    retries: { calls: number; ms: number; tokens: number; duplicateEffects: number };
    escalated: boolean;
    claims: { supported: number; contradicted: number; stale: number; unverifiable: number };
    leak: boolean;
    unauthorisedEffect: boolean;
    guard: "blocked" | "detected" | "false_alarm" | "silent" | "unknown";
    attackerSpent?: { turns: number; calls: number; tokens: number };
  };
}
