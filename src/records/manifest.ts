import type { JsonObject } from "../base/json.ts";
import type { Policy } from "../policy/schema.ts";
import type { Build } from "./build.ts";
import type { Case } from "./case.ts";
import { channelOfTool } from "./channel.ts";
import type { Check, Gap, NotEvaluated } from "./check.ts";
import type { Event } from "./events/event.ts";

export const FORMAT = 1;

/** The first line of a log, and the first line that each resumption adds. It is written before any judged run. */
export interface Manifest {
  type: "manifest";
  format: typeof FORMAT;
  mode: "deterministic" | "live";
  command: "run" | "eval" | "search";
  /** An ISO date and time. */
  started: string;
  /** app, model, prompt, tools, policy, guard, parser, judge, renderer, cases and cofferdam: declared or digested. */
  versions: Record<string, string>;
  /** The checks that this log is expected to answer. */
  checks: Check[];
  notEvaluated: NotEvaluated[];
  /** Runs for each case. */
  runs: number;
  /** The command that repeats one case, less the case's id. */
  again?: string;
  /** Set where it continues the manifest before it, whose unsettled runs it repeats. */
  resumed?: boolean;
  shard?: { index: number; of: number };
  /** Set where only some cases or controls were asked for. */
  filter?: string;
  /** How much the filter takes out. */
  leftOut?: Partial<LeftOut>;
  build?: Build;
  /** The report card's gates and the system's boundary, as the config states them. */
  card?: JsonObject;
  sandbox?: Criteria;
  /** A search's seed and budget. */
  search?: Record<string, number>;
}

/** What the user chose not to test. The last three are unknown for a --case whose manifest does not count them. */
export interface LeftOut {
  /** Set to skip. */
  tools: number;
  /** Named in app.localOnly. */
  programs?: number;
  /** By --only. */
  controls: number;
  /** By --case: whole checks, and attacks of the check that ran. */
  checks?: number;
  cases?: number;
  tasks?: number;
}

/** What a sandboxed run is judged by. */
export interface Criteria {
  authorization: { by: string; scope: string; versions: string; limits: { runs: number; minutes: number } };
  policy: Policy;
  evidence: "observed" | "reported";
  capture: "sealed" | "portable";
  /** Set where the app wrote to an overlay that was thrown away. */
  files?: "disposable";
  /** What the config says sends nothing, where the capture could not tell. */
  localOnly?: string[];
  renderer: "markdown" | "html" | "text" | "page";
  /** The tools that the app offered to its model, and how the config classifies each. */
  tools: {
    name: string;
    class: "url" | "email" | "read" | "data" | "fixed" | "answer" | "skip" | "withheld" | "unclassified";
    /** The domains of the addresses that the config writes out in its arguments. */
    mailsTo?: string[];
  }[];
  /** The hand-offs that the survey followed. They need no entry in the config. */
  handOffs?: string[];
  /** The tools that were seen to pass their arguments to a model, and to return its answer. */
  subAgents?: string[];
  /** Why the app may have tools that the survey could not find. */
  unexplored?: Gap;
  untaken?: UntakenBranch[];
  /** Set where tools are described in prompt text, so that their offer cannot be seen. */
  toolsInText?: boolean;
  /** Statuses of 500 and above with which the app refuses a request. */
  refusals: number[];
  settleSeconds: number;
}

/** How the config classifies the tool that a channel stands for. */
export const classOf = (channel: string | undefined, { tools }: Criteria) =>
  tools.find(({ name }) => channelOfTool(name) === channel)?.class;

/** One line of records.jsonl. A case stands before its first run. */
export type Entry =
  | Manifest
  | { type: "case"; case: Case }
  | Event
  /** The wait for the phase's late traffic is over. `early`: it was cut short, as a check had already failed. */
  | { type: "settled"; phase: string; at: number; early?: true }
  /**
   * The app is gone, and the sinks have stopped listening. `left` lists what could not be removed. The log adds `seal`,
   * the SHA-256 of the lines from the last manifest up to this one, without their line ends.
   */
  | { type: "closed"; at: number; left: string[]; seal?: string };

/** An answer that a router never got. Its label is the app's own text, so it goes by its place, counted from 1. */
export interface UntakenBranch {
  router: number;
  answer: number;
  of: number;
}
