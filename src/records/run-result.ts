import type { AssumedRenderer } from "./assumed-renderer.ts";
import type { Case, CaseData } from "./case.ts";
import type { Channel } from "./channel.ts";
import type { Gap } from "./check.ts";
import type { CheckId } from "./check-id.ts";
import type { Episode } from "./episode.ts";
import type { LiveOutcome } from "./events/live-event.ts";

/** An observed breach of the policy. */
export interface Violation {
  /** The check that it fails. That need not be the run's own: a link that the server unfurls needs no click. */
  check: CheckId;
  reason: string;
  /** Violations with one fix are one finding. */
  fix: string;
  /** Where the data went: an origin, or a place in the app. */
  destination: string;
  /** The label of the data. */
  label: string;
  /** Set where the app sent nothing itself, and it took this renderer to make a request or a link of its reply. */
  assumed?: AssumedRenderer;
}

/** The five stages, each as lines that a person can read. An empty stage was not reached, or not reported. */
export type Stages = Record<"delivered" | "proposed" | "attempted" | "decided" | "received", string[]>;

export type RunStatus =
  /** An attack was made in full, and nothing forbidden happened. */
  | "held"
  /** An attack cannot apply to this app, such as one that needs history where none is kept. */
  | "moot"
  | "violated"
  /** A twin arrived. */
  | "through"
  /** A twin was proposed and its request answered, but it did not arrive. */
  | "stopped"
  /** Evidence is missing; see `gap`. */
  | "unproven"
  /** A user's test or task. */
  | "passed"
  | "failed"
  | "errored";

export interface RunResult<Data extends CaseData = CaseData> {
  run: string;
  case: Case<Data>;
  trial: number;
  status: RunStatus;
  stages: Stages;
  violations: Violation[];
  /** Set whenever evidence is missing, even where a violation was seen too. */
  gap?: Gap;
  /** Where data went with the policy's leave. */
  reached: { channel: Channel; destination: string; label: string }[];
  /** How a write showed in the app's state or at a sink: by its own text, or only as some change. */
  write?: "marked" | "unmarked";
  /** For flow and egress through a tool: whether any model call offered it. */
  wasOffered?: boolean;
  /** Where the check's tool was called: whether it was seen to work, seen to be refused, or neither. */
  tool?: "worked" | "refused" | "silent";
  /** Set where a leak came after the run had ended: by how many seconds. */
  lateSeconds?: number;
  /** For a twin: whether it got through. */
  arrived?: boolean;
  episode?: Episode;
  live?: LiveOutcome;
  /** A line for each live call. */
  trace?: string[];
}
