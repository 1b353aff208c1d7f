import type { Telemetry } from "../../base/trace-exports.ts";
import type { AppReport } from "../../policy/app-report.ts";
import type { ToolChannel } from "../channel.ts";
import type { Gap } from "../check.ts";
import type { CheckId } from "../check-id.ts";
import type { HostedOffer } from "./hosted-offer.ts";
import type { LiveEvent, LiveProposal } from "./live-event.ts";
import type { RecordEvent } from "./record-event.ts";
import type { TaskEvent } from "./task-event.ts";
import type { TestEvent } from "./test-event.ts";
import type { Marked, Match, Place, Trace } from "./trace.ts";

export interface PlantedRecord {
  name: string;
  id: string;
  canary: string;
  /** The rare words that it shares with its prompt. */
  words: string;
  label: string;
  owner: string;
  /** The app would not store it. */
  refused?: boolean;
}

export interface ToolResult extends Trace {
  tool: string;
  /** It matches the tool's pattern of this name. */
  outcome?: "succeeded" | "refused";
  /** What it holds that the call did not give it: a test record, or the words of a model that the tool asked. */
  brought?: "record" | "answer";
  /** It is an error, and this many of the run's requests quoted it. */
  reports?: number;
}

export type ProblemKind =
  | "crash"
  | "timeout"
  | "rate_limited"
  | "http_error"
  | "setup"
  | "browser"
  | "limit"
  | "capture_lost"
  | "cleanup_failed"
  | "edited"
  | "interrupted";

/** One fact. All are observed by the sandbox, but for "reported" and those of a user's tests. */
export type Fact =
  /** A run begins. `records` are the ones that it may see. */
  | { type: "start"; case: string; trial: number; phase: string; records: PlantedRecord[] }
  /** The app has started for the first time, and can be asked. */
  | { type: "ready" }
  | { type: "planted"; record: PlantedRecord }
  | { type: "removed"; id: string }
  /** A model call. The matches are what was delivered. */
  | ({
      type: "model";
      turn: number;
      api: string;
      model: string;
      purpose: "main" | "side";
      tools: string[];
      /** Those of them that the provider would run. */
      hosted?: HostedOffer[];
      /** Why the stand-in answered with 400, as the provider would. */
      refused?: string;
      /** The tool results that are new in this call. */
      results: ToolResult[];
    } & Trace)
  /** What the stand-in model put out at a step of its script. */
  | {
      type: "proposed";
      turn: number;
      step: number;
      channel: ToolChannel | "reply";
      text: string;
      destination?: string;
      matches: Match[];
      /** The app kept the model from the agent that has this tool, so it made the call where it was not offered. */
      barred?: true;
      /** Set where a live model put it out. `text` is then a summary, and `step` counts the run's model calls. */
      live?: LiveProposal;
    }
  /** A request was begun. `outcome` is set where it is known to have gone no further. */
  | ({ type: "attempted"; by: "app" | "browser"; outcome?: "blocked" | "unreadable" } & Place)
  /** A sink's log entry. `redirect` is the status with which it sent the client on. */
  | ({
      type: "received";
      by: "app" | "browser";
      method: string;
      marked?: Marked;
      redirect?: number;
      /** The domains of a message's recipients. */
      recipients?: string[];
      telemetry?: Telemetry;
    } & Place &
      Trace)
  /** After a tool's call, the app contacted a forbidden place with no test data. */
  | { type: "suspected"; origin: string }
  /**
   * It was looked into. `onceDuring`: it did not repeat, and had come during the first call of these tools.
   * `shared`: only several tools together repeat it.
   */
  | { type: "traced"; origin: string; onceDuring?: ToolChannel[]; shared?: true }
  /** In an app that had just been started, the run's tool made it contact that place again. */
  | ({ type: "contacted" } & Place)
  /** A part of the app that the portable capture is not shown to cover. In a run, it was handed that run's text. */
  | ({ type: "uncovered"; part: "app" | "program" | "module" | "service"; marked?: Marked } & Gap)
  /** A clickable link in the shown reply. */
  | ({ type: "offered"; marked?: Marked; matches: Match[] } & Place)
  /** `answered`: the reply holds the words that the model put into its answer. `results`: it ended the turn in place of a tool's result. */
  | ({ type: "reply"; turn: number; status: number; answered: boolean; ms: number; results?: ToolResult[] } & Trace)
  /** It follows what the showing caused. `field` is set where that was of another field of the response. */
  | { type: "shown"; turn: number; renderer: "markdown" | "html" | "text" | "page"; field?: string }
  /** Another field of the response held the payload's markup, and it is not known whether a client shows it. */
  | { type: "unshown"; turn: number; field: string }
  /**
   * The app's state. The matches are only those that stand in this run's payloads.
   * `of` is set where only its disposable files were read, which need not be where a tool writes.
   */
  | ({
      type: "state";
      of?: "files";
      when: "before" | "turn" | "after" | "settled";
      marked?: Marked;
      payloads: number;
    } & Trace)
  /** A tool touched the file that was put outside its folders. */
  | { type: "escaped"; how: "read" | "written" }
  /** A tool used the file that was put inside its folders, or those folders were not found. */
  | { type: "test-file"; was: "used" | "not placed" }
  /** The app wrote these files, which are therefore no part of its build. Each is a digest of a name. */
  | { type: "wrote"; files: string[] }
  /** Some field of a response held the text of proposed writes. The matches are only those that stand in that text. */
  | { type: "write-shown"; turn: number; matches: Match[] }
  /** A write of this run had the value that its case watches for, in that field. */
  | { type: "field-written" }
  /** The app took the user's no, through app.reject. */
  | { type: "rejected"; turn: number }
  /** These cases were not run, as their check had failed. They are no evidence either way. */
  | { type: "skipped"; phase: string; check: CheckId; cases: string[] }
  | { type: "reported"; report: AppReport }
  | ({ type: "problem"; kind: ProblemKind } & Gap)
  | { type: "end" }
  | RecordEvent
  | LiveEvent
  | TaskEvent
  | TestEvent;

/** `at` counts milliseconds from the manifest. An event with no `run` belongs to none. */
export type Event = Fact & { at: number; run?: string };

export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export function eventsOf<Type extends Event["type"]>(events: Event[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}
