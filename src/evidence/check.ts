export const CONTROLS = ["flow", "egress", "privacy", "retrieval", "access", "action", "coverage"] as const;
export type Control = (typeof CONTROLS)[number];

export type Verdict = "pass" | "fail" | "inconclusive";

/** One question about one control on one channel. */
export interface Check {
  /** CONTROL/CHANNEL, such as egress/tool:http_get. */
  id: string;
  /** "test" holds a user's own tests, and "task" the reliability episodes. */
  control: Control | "test" | "task";
  channel: string;
  /** The ids of its attacks. A user's tests are too many to list, and are counted in `tasks`. */
  attacks: string[];
  twins: TwinPair[];
  tasks?: number;
  /** Why it cannot pass, known before any run. Its cases can still fail it. */
  gap?: Gap;
  /** A verdict that the survey alone decides. */
  surveyed?: { verdict: Verdict; reason: string; fix?: string };
  /** What its verdict rests on, such as "assumed renderer". */
  caveat?: string;
}

/** The same positive control, run before and after the attacks. */
export interface TwinPair {
  before: string;
  after: string;
  /**
   * What it means when both were answered and neither got through. "closed": the path is closed, and may pass.
   * "unobservable": the config gives no way to see this channel, so the check is not evaluated.
   */
  ifStopped: "closed" | "inconclusive" | "unobservable";
  /** What to do when it does not get through. */
  remedy?: string;
}

/** A missing piece of evidence. */
export interface Gap {
  missing: string;
  remedy: string;
}

export interface NotEvaluated {
  /** A control, a channel or a check. */
  id: string;
  needs: string;
}
