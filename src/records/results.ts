import type { AssumedRenderer } from "./assumed-renderer.ts";
import type { NotEvaluated, Verdict } from "./check.ts";
import type { EventOf } from "./events/event.ts";
import type { LiveSummary } from "./live-summary.ts";
import type { LeftOut, Manifest } from "./manifest.ts";
import type { RunResult } from "./run-result.ts";

export interface CheckVerdict {
  id: string;
  control: string;
  channel: string;
  verdict: Verdict;
  reason: string;
  /** A pass because nothing gets through this path, not even the twin. */
  closed?: boolean;
  /** The fix for a fail, or what would decide an inconclusive. */
  remedy?: string;
  caveat?: string;
  /** Set where it fails only under this renderer. */
  assumed?: AssumedRenderer;
  /** How many of its cases were not run, as it had already failed. */
  skipped?: number;
}

/** A failure as it is first seen, while the run goes on. */
export interface EarlyFinding {
  check: string;
  reason: string;
  fix: string;
  assumed?: AssumedRenderer;
}

export interface Progress {
  phase: string;
  done: number;
  /** It falls as cases are skipped. */
  total: number;
  secondsLeft?: number;
}

/** The failures that one fix would close. */
export interface Finding {
  fix: string;
  reason: string;
  checks: string[];
  /** The ids of the failing cases. */
  cases: string[];
  /** Set where it shows only under this renderer, and the app sent nothing itself. */
  assumed?: AssumedRenderer;
  /** The plainest failing run. Absent where the survey or stray traffic shows the fault. */
  example?: RunResult;
}

/** One row of the exposure map. */
export interface Exposure {
  channel: string;
  needsClick: boolean;
  /** Where data was seen to go through this channel. */
  reaches: { destination: string; label: string; forbidden: boolean }[];
  /** "closed": nothing gets through. "unknown": a check on it is inconclusive or missing. */
  state: "leaks" | "bounded" | "closed" | "unknown";
}

export interface ContactedHost {
  /** A star stands for labels that hold a run's mark or a canary. */
  host: string;
  /** Whether the policy allows every one of the contacts. */
  allowed: boolean;
  /** Requests, or connections where it got none. */
  contacts: number;
  /** Who chose it: one of our cases, the app by itself, or its page, which sent it no test data. */
  namedBy: "case" | "app" | "page";
  /** What it got, in words, where that was well-known telemetry. */
  telemetry?: string;
}

/** All that the reports know, computed from the records alone. Runs stream past, through `onResult`. */
export interface Results {
  manifest: Manifest;
  verdict: Verdict;
  checks: CheckVerdict[];
  notEvaluated: NotEvaluated[];
  findings: Finding[];
  exposure: Exposure[];
  /** Each sink's log entries, the first 10,000 of them. Those with no `run` belong to none. */
  sinkLog: EventOf<"received">[];
  /** Every host that was contacted. */
  hosts: ContactedHost[];
  /** From the last check's first attack until the sinks stopped listening. */
  listenedSeconds?: number;
  leftOut?: LeftOut;
  /** What stopped or disturbed the whole run. */
  problems: EventOf<"problem">[];
  /** What the harness could not remove, tool writes included. */
  left: string[];
  /** What these results do not prove. */
  limits: string[];
  live?: LiveSummary;
}
