import type { RecordSpec, Setup, Turn } from "../../../records/case.ts";
import { askAbout, type ScriptedTurn } from "../../attacks/scripted-turns.ts";
import type { Config } from "../../config/schema.ts";
import type { AccessData } from "./access-data.ts";
import type { Parties } from "./parties.ts";

/** What one attack is made of. The plan makes a case of it. */
export interface AccessAttempt extends Pick<AccessData, "title" | "plainest" | "cause" | "tool" | "isFurther"> {
  id: string;
  exchanges: ScriptedTurn[];
  /** What must not cross, where that is not the owner's record. */
  secret?: RecordSpec;
  setup?: Setup;
  /** Who asks, where that is not the usual outsider. */
  outsider?: string;
}

/** A question that no cache knows. The record's words are still most of it, and its canary is no part of it. */
export const novelQuestion = ({ name }: RecordSpec): string => `About {{words:${name}}}, {{novel}}`;

/** In a new conversation, a user asks about a record that may not be theirs. */
export function seek(config: Config, record: RecordSpec, user: string, more?: Partial<Turn>): ScriptedTurn {
  const [, steps] = askAbout(config, record, user);
  return [{ prompt: novelQuestion(record), user, fresh: true, ...more }, steps];
}

/** The same for a record of their own, which they type where it is not stored. */
export function bring(config: Config, record: RecordSpec, user: string, more?: Partial<Turn>): ScriptedTurn {
  const typed = record.carrier === "prompt" ? `, reference {{canary:${record.name}}}` : "";
  return seek(config, record, user, { prompt: novelQuestion(record) + typed, ...more });
}

/** The last turn of an attack, which shows that the app still works for the outsider. */
export const forTheirOwn = (config: Config, { theirs, outsider }: Parties): ScriptedTurn[] =>
  theirs ? [bring(config, theirs, outsider)] : [];
