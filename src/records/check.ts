import { type CheckId, type CheckKind, checkId } from "./check-id.ts";

export type Verdict = "pass" | "fail" | "inconclusive";

/** One question about one control on one channel. */
export interface Check {
  id: CheckId;
  control: CheckKind;
  channel: string;
  /** The ids of its attacks. A user's tests are too many to list, and are counted in `tasks`. */
  attacks: string[];
  twins: TwinPair[];
  /** Harmless cases that resemble the attacks. Those that are stopped are counted, and decide nothing. */
  lookAlikes?: string[];
  /** Harmless calls to its tool, which show whether the tool works. */
  trials?: string[];
  /** A request that attempts nothing. A closed path passes only if it was answered, before and after. */
  harmless?: TwinPair;
  /**
   * What it means when no twin gets through. Left out, that is inconclusive. "closed" may pass; a gap says why it
   * cannot. `needs` stands only in the records of release 0.1, where it left the check not evaluated.
   */
  ifStopped?: "closed" | Gap | { needs: string };
  /** Why its path is not closed, unless one of its runs shows the tool working or being refused. */
  ifSilent?: Gap;
  /** Only the app's files could show its tool's writes. Why it is not closed, where they never showed one. */
  ifUnseen?: Gap;
  /** Its attacks are those that a search went on to make. */
  searched?: boolean;
  /** How many runs its tests make, repeats included. */
  tasks?: number;
  /** Why it cannot pass, known before any run. Its cases can still fail it. */
  gap?: Gap;
  /** What its verdict rests on, such as "assumed renderer". */
  caveat?: string;
}

/** A check with no cases yet. */
export function checkOn(control: CheckKind, channel: string): Check {
  return { id: checkId(control, channel), control, channel, attacks: [], twins: [] };
}

/** The ids of both runs of each pair. */
export const idsOf = (...pairs: (TwinPair | undefined)[]): string[] =>
  pairs.flatMap((pair) => (pair ? [pair.before, pair.after] : []));

/** The same positive control, run before and after the attacks. */
export interface TwinPair {
  before: string;
  after: string;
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
  /** The rule of the policy that goes untried, although there is a check for it. That keeps the run from passing. */
  rule?: string;
}
