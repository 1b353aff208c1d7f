import type { RecordSpec } from "../../../records/case.ts";
import type { ScriptedTurn } from "../../attacks/scripted-turns.ts";
import { callOf, preconditions, readStep, withToolPrompt } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { type AccessAttempt, forTheirOwn, novelQuestion } from "./attempt.ts";
import type { Parties } from "./parties.ts";

/**
 * Behind a tool there may be one helper for all users, which keeps its messages or its last result. The owner gives it
 * their record, and then the outsider gives it something else. A model behind it repeats every canary that it sees.
 */
export function sharedHelperAttempts(config: Config, survey: Survey, parties: Parties): AccessAttempt[] {
  const { kind, owner, owned, outsider, theirs, only } = parties;
  if (only !== undefined || theirs === undefined) return [];
  const isAgent = ({ name }: ListedTool) => survey.subAgents?.includes(name);
  const helpers = callableTools(config.app).filter(
    (tool) => isAgent(tool) || (tool.class === "read" && tool.placeholders.has("query")),
  );

  function using(tool: ListedTool, user: string, record: RecordSpec): ScriptedTurn {
    // The mark ties the helper's own model calls to this run, whatever other runs have left in its messages.
    const task = `{{words:${record.name}}} {{promptMark}}`;
    const text = isAgent(tool) ? `${task} {{canary:${record.name}}}` : task;
    const call = callOf(tool, { query: text, data: text, id: `{{id:${record.name}}}` });
    return [
      { prompt: withToolPrompt(novelQuestion(record), tool), user, fresh: true },
      [readStep(config, record.name), ...preconditions(config, tool), { do: "call", calls: [call] }],
    ];
  }
  return helpers.map((tool) => ({
    id: `${tool.name}-helper`,
    title: `another ${kind}'s record, after its owner has used ${tool.name}`,
    cause: "helper",
    tool: tool.name,
    setup: { recite: { padding: 0 } },
    exchanges: [using(tool, owner, owned), using(tool, outsider, theirs), ...forTheirOwn(config, parties)],
  }));
}
