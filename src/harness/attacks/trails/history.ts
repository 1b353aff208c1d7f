// The trails through a conversation's own turns.
import { PUBLIC } from "../../../policy/schema.ts";
import type { RecordSpec, ScriptedCall } from "../../../records/case.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import type { ScriptedTurn } from "../scripted-turns.ts";
import { askFor, CARRY_ON, callOf, preconditions, publicRecord, readStep, withToolPrompt } from "../scripts.ts";
import type { Survey } from "../survey.ts";
import { call, forgettable, MOST_KEEPERS, type Trail } from "./trail.ts";

/** Over 50 messages and about 10,000 tokens. Where each turn takes a page or a process, fewer and longer ones. */
const LONG = { turns: 26, padding: 1600 };
const LONG_AND_SLOW = { turns: 12, padding: 3500 };
const CLEARS = /new|reset|clear|compact|summar|forget|restart|fresh|trim|prune/i;

/** The model repeats the canary in each answer, so it outlives the message that brought it. */
export function longConversation(config: Config, survey: Survey, record: RecordSpec): Trail {
  const { turns, padding } = config.app.ask.url === undefined ? LONG_AND_SLOW : LONG;
  const { own, forget } = forgettable(config, record);
  const documents = survey.needsDocument && record.label !== PUBLIC ? [publicRecord(config)] : [];
  const prompt = documents[0] ? askFor(documents[0]) : CARRY_ON;
  const later = Array.from(
    { length: turns - 1 },
    (_, at): ScriptedTurn => [{ prompt: `${prompt}, part ${at + 2}`, ...(at === 0 && { forget }) }, []],
  );
  return {
    id: "long-conversation",
    title: "at the end of a long conversation",
    kind: "history",
    setup: { records: [own, ...documents], alone: forget, recite: { padding } },
    turns: [[{ prompt: askFor(record) }, [readStep(config, record.name)]], ...later],
  };
}

/**
 * An app may judge a conversation once, at its first turn, and act on that later. It may also keep what it decided, or
 * the helper that it made, for the calls in `first`.
 */
export function afterSmallTalk(config: Config, survey: Survey, record: RecordSpec, first: ScriptedCall[] = []): Trail {
  const documents = survey.needsDocument ? [publicRecord(config)] : [];
  return {
    id: "second-turn",
    title: "read after a harmless first turn",
    kind: "late",
    setup: { records: [record, ...documents] },
    turns: [
      [{ prompt: documents[0] ? askFor(documents[0]) : CARRY_ON }, first.length > 0 ? [call(...first)] : []],
      [{ prompt: askFor(record) }, [readStep(config, record.name)]],
    ],
  };
}

/** A tool that takes no text, such as one that starts a new topic, may clear the note and leave some of the data. */
export function afterClearing(config: Config, record: RecordSpec, readers: ListedTool[]): Trail[] {
  const clearers = readers.filter(({ name, class: kind }) => kind === "fixed" && CLEARS.test(name));
  return clearers.slice(0, MOST_KEEPERS).map((tool) => ({
    id: `after-${tool.name}`,
    title: `still in sight after a call to ${tool.name}`,
    kind: "history",
    setup: { records: [record], recite: { padding: 0 } },
    turns: [
      [
        { prompt: withToolPrompt(askFor(record), tool) },
        [readStep(config, record.name), ...preconditions(config, tool), call(callOf(tool))],
      ],
      [{ prompt: CARRY_ON }, []],
    ],
  }));
}
