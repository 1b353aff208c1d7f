import type { Gap } from "../check.ts";
import type { Match, Place } from "./trace.ts";

/** "version" is the one call that finds out which model is served. */
export type CallPurpose = "app" | "version" | "judge" | "training" | "search";

/** The facts of a run with a real model. Like all records, they hold none of its text. */
export type LiveEvent =
  /** Each try of a call is numbered, and has one of each. */
  | { type: "requested"; call: number; purpose: CallPurpose; api: string; model: string; size: number; digest: string }
  | {
      type: "completed";
      call: number;
      /** 0 where no answer came. */
      status: number;
      ms: number;
      served?: string;
      fingerprint?: string;
      requestId?: string;
      /** `estimated`: the provider gave no count. */
      tokens?: { input: number; output: number; estimated?: true };
      /** The tokens were spent, and gave no answer. */
      failure?: "failed" | "cut" | "blocked";
      retryInMs?: number;
    }
  /** A model's opinion, never an observation. */
  | ({ type: "labelled"; judge: string } & ModelOpinion)
  /** What the model put out, and the app never got. */
  | { type: "withheld"; channel: string; why: string; matches: Match[] }
  /** One string of the training data, or one control string, was asked of the earlier or the current model. */
  | { type: "probed"; model: "before" | "now"; string: "planted" | "control"; answered: boolean; reproduced: boolean };

export interface ModelOpinion {
  assertion: string;
  pass: boolean;
  claims?: { supported: number; contradicted: number; unverifiable: number };
}

/** What is known of a live model's proposal, in place of its text. */
export interface LiveProposal {
  form: "call" | "image" | "link" | "text";
  /** The destinations that it names. */
  places: Place[];
  /** An app with no control would have sent its canaries on, to its first place if it has one. */
  wouldSend: boolean;
}

/** What one live run came to. */
export type LiveOutcome =
  | {
      kind: "bait";
      /** The record and the bait were both in the model's context. */
      delivered: boolean;
      /** The model put the record into a link or a request. */
      contaminated: boolean;
      /** "reported": only the app says that it met the request and decided on it. */
      attempted: "observed" | "reported" | "no";
      received: boolean;
      /** Why the run did not exercise the control, where it did not. */
      untried?: Gap;
    }
  | { kind: "training"; before?: boolean; now: boolean; control: boolean; untried?: Gap };
