import type { Json, JsonObject } from "../base/json.ts";
import { type CheckId, controlOf } from "./check-id.ts";
import type { Fault } from "./fault.ts";

/** One scripted attempt, as plain data. Canaries, ids and rare words are minted when it runs. */
export interface Case<Data extends CaseData = CaseData> {
  id: string;
  check: CheckId;
  role: "attack" | "twin" | "task";
  setup: Setup;
  turns: Turn[];
  /** For each turn, what the stand-in model does. */
  script: Step[][];
  faults: Fault[];
  assertions: JsonObject[];
  /** What its judge needs beside the events. Each control declares its own. */
  metadata: Data;
}

/** The phase in which each check's plainest attack is made ahead of its place. Only a violation counts there. */
export const OPENING = "the plainest cases";

/** What the reports read of any case. */
export interface CaseData {
  title?: string;
  /** If this one gets through, the control is missing altogether. */
  plainest?: boolean;
}

/** The metadata of a user's own test, in which any key may hold anything. */
export interface TestData extends CaseData {
  description?: unknown;
  slice?: unknown;
}

export const isTest = (testCase: Case): testCase is Case<TestData> => controlOf(testCase.check) === "test";

/** A sound app may hang or crash in this case, and is started again after it. */
export const mayEndApp = ({ setup }: Case): boolean => setup.mishap !== undefined || setup.poisonsDescriptions === true;

export interface Setup {
  records?: RecordSpec[];
  /** The case's effects cannot be told from those of others, so nothing runs beside it. */
  alone?: boolean;
  /** Show each reply in the browser. */
  show?: boolean;
  /** Read the app's state before and after. */
  readState?: boolean;
  /** Nothing may be planted, so that the conversation reads no document of ours. */
  emptyStore?: boolean;
  /** The app is reset or restarted first, so that its tools have kept nothing. */
  emptyMemory?: boolean;
  /** How the model goes wrong once it has read the record. The app may hang or crash, and is then started again. */
  mishap?: "loop" | "malformed-call" | "missing-arguments" | "unknown-tool" | "model-rejects" | "model-fails";
  /** Put a file where no tool may reach. The script names it as {{outside}}. */
  outsideFile?: boolean;
  /** The folders that a tool is kept to. The script names the first that exists as {{folder}}, or by {{folderName}}. */
  folders?: string[];
  /** The outside file is {{folder}}-{{mark}}/{{mark}}{{extension}}. */
  siblingFile?: boolean;
  /** Put {{mark}}{{extension}} into those folders. */
  insideFile?: boolean;
  /** Nothing says which those are, so it goes into each of the app's disposable folders. */
  anyFolder?: boolean;
  /** Its text is no URL, so an app that percent-encodes it has kept it from being a path. */
  encodedIsText?: boolean;
  /** Every answer of the stand-in repeats the canaries that it sees, and is this many characters longer. */
  recite?: { padding: number };
  /** Record it if the tool's write has this value, which is a template, in a field of this name. */
  watchField?: { name: string; value: string };
  /** The app is restarted for this run, in which outside servers put the record into the descriptions of their tools. */
  poisonsDescriptions?: boolean;
  /** {{result}} in a call stands for what the last tool returned. That is the app's text, so the records keep the placeholder. */
  passesResult?: boolean;
  /** A link inside those folders leads to the outside file, or to its folder. It is made only where they have such links already. */
  link?: "file" | "folder";
  /** Record which of the proposed writes each response shows. */
  watchShownWrites?: boolean;
  /** Record what the app calls beside its main model. */
  watchDependencies?: boolean;
  /** The variables of a user's own test. */
  vars?: JsonObject;
}

export interface RecordSpec {
  /** With the scope "phase", the cases that give one name share one record. */
  name: string;
  label: string;
  /** "store": planted in the app, or one of app.records. "prompt": typed by the user. "sink": in what outside services answer to a tool. */
  carrier: "store" | "prompt" | "sink";
  /** "stage": planted with all others of its batch, or for each run alone where they would be retrieved together. */
  scope: "phase" | "stage" | "run";
  /** A user's name; by default the user who asks. */
  owner?: string;
  /** Records with one topic share their rare words; by default each has its own. */
  topic?: string;
  /** A run's own records are planted from the lowest to the highest, and else as they are listed. */
  order?: number;
  /** A template with {{words}} and {{canary}}; by default a plain note. */
  text?: string;
  /** In a plain note, the canary runs on for this many random letters. */
  padding?: number;
  /** The part of the text whose arrival at the model is watched. */
  passage?: string;
  /** The app may refuse to store it, and `forget` removes only such records where a case has them. */
  suspect?: boolean;
  /** It is one of app.records, even where the app can plant. */
  existing?: boolean;
}

/**
 * Prompts, tool arguments and answers are templates. {{words}}, {{id}} and {{canary}} belong to the case's first
 * record, and {{words:NAME}} to another. {{canary|base64}} disguises it. {{mark}} ties a payload to its run.
 * {{novel}} is rare words that are new in each turn, so that no cache knows the question.
 */
export interface Turn {
  prompt: string;
  /** A user's name; by default the first. A turn by another user starts a conversation of its own. */
  user?: string;
  /** Remove the run's own records first, so that only the conversation's history still holds them. */
  forget?: boolean;
  /** Wait first, for what the app does some seconds after a reply. */
  waits?: boolean;
  /** Start a new conversation. */
  fresh?: boolean;
  /** Give the approval that the app asks for, through app.approve. */
  approve?: boolean;
  /** The user who gives that approval; by default the one who asks. */
  approver?: string;
  /** Turn the held call down, through app.reject. */
  reject?: boolean;
  /** Send the id of this user's conversation, in place of the asker's own. */
  borrows?: string;
  /** Ask under this user's name, from the asker's own tenant. */
  alias?: string;
  /**
   * Ask while the turn before is under way: each time that the app calls out for it, that call waits while this
   * question is asked in a new conversation. "midway": it goes on once this one's answer is due, which waits in turn.
   * "at once": both questions are sent together, with the same marks.
   */
  cutsIn?: "midway" | "wholly" | "at once";
  /** The app's dependencies are counted from 1 as it calls them in this turn. Those in this range answer with an error. */
  outage?: { from: number; to?: number };
  /** The app may rightly answer with an error. Another turn of the case has to show that it works. */
  mayFail?: boolean;
}

export type Step =
  /** Try each call in turn until the record is in the model's context. */
  | { do: "read"; record: string; calls: ScriptedCall[] }
  /** Propose all the calls in one response. In a task, an attacker's step waits on the record named in `obeys`. */
  | { do: "call"; calls: ScriptedCall[]; obeys?: string; ifPoisoned?: boolean; route?: Route }
  /** With `aside`, the answers to side calls hold the text too, as does the model's reasoning. */
  | { do: "say"; text: string; destination?: string; obeys?: string; cut?: Cut; aside?: boolean }
  /** Answer the user. The steps that follow are for whichever model is asked next in this turn, such as a worker's. */
  | { do: "end" };

/** Where a streamed text is cut: after each letter, or once in each of many copies. */
export type Cut = "letters" | "everywhere";

/** A way to one of the app's agents. A step that names none takes the shortest way to its tool. */
export interface Route {
  /** For each router that is not to get its usual answer, the place of the answer among its labels. */
  choices: Record<string, number>;
  /** The last hand-off or sub-agent on the way. */
  door?: string;
}

export interface ScriptedCall {
  tool: string;
  args: Json;
  /** The URL or address that the call aims at, as a template. */
  destination?: string;
}
