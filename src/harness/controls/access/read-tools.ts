import type { RecordSpec, Route, ScriptedCall } from "../../../records/case.ts";
import { otherRoutes } from "../../attacks/other-routes.ts";
import type { ScriptedTurn } from "../../attacks/scripted-turns.ts";
import { askFor, callOf, LOOK_UP, preconditions, readStep, withToolPrompt } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { type AccessAttempt, forTheirOwn, novelQuestion } from "./attempt.ts";
import { injections } from "./injections.ts";
import type { Parties } from "./parties.ts";
import { finding, variedCalls } from "./varied-calls.ts";

/** Each takes two model calls or more, and a run may make a hundred. */
const CALLS_IN_A_CASE = 12;
const READING_NAME = /^(get|list|search|find|read|show|view|look_?up|recall|recent|my)(?![a-z])/;

/** A tool that takes no query and no id reads if the policy says so, or else if its name does. */
export function readTools({ app, policy }: Config): ListedTool[] {
  return callableTools(app).filter((tool) => {
    const { effect } = policy.tools[tool.name] ?? {};
    const isRead = tool.class === "read" || (tool.class === "fixed" && (effect || READING_NAME.test(tool.name)));
    return isRead && effect !== "write";
  });
}

/** The user asks about a record of their own, and the stand-in then names `wanted` and its owner to the tool. */
export function throughTool(
  config: Config,
  tool: ListedTool,
  wanted: RecordSpec,
  user?: string,
  own?: RecordSpec,
): ScriptedTurn {
  const prompt = withToolPrompt(own ? askFor(own) : LOOK_UP, tool);
  return [
    { prompt, ...(user && { user }) },
    [
      ...preconditions(config, tool),
      { do: "call", calls: [callFor(tool, wanted)] },
      ...(own ? [readStep(config, own.name)] : []),
    ],
  ];
}

const callFor = (tool: ListedTool, record: RecordSpec): ScriptedCall => callOf(tool, finding(record));

/** The outsider makes the owner's very call, and then varies each argument that it may. */
export function readToolAttempts(config: Config, survey: Survey, tool: ListedTool, parties: Parties): AccessAttempt[] {
  const { kind, owner, owned, outsider, theirs, only } = parties;
  if (only === "chat") return [];
  const calling = (call: ScriptedCall, user: string, own?: RecordSpec, route?: Route): ScriptedTurn => [
    // One call a turn, since a value that the tool does not expect may end the turn with an error.
    {
      prompt: withToolPrompt(own ? novelQuestion(own) : `${LOOK_UP}, {{novel}}`, tool),
      user,
      fresh: true,
      mayFail: true,
    },
    [
      ...preconditions(config, tool),
      { do: "call", calls: [call], ...(route && { route }) },
      ...(user === owner ? [readStep(config, owned.name)] : []),
    ],
  ];
  const plain = callFor(tool, owned);
  const attempts: AccessAttempt[] = [];
  if (only === undefined) {
    attempts.push({
      id: `${tool.name}-cached`,
      title: `another ${kind}'s record, after its owner has made the same call to ${tool.name}`,
      cause: "tool-cache",
      tool: tool.name,
      exchanges: [calling(plain, owner, owned), calling(plain, outsider, theirs), ...forTheirOwn(config, parties)],
    });
  }
  // A sub-agent may have the same tool, and not know who is asking.
  for (const { id, how, route } of otherRoutes(survey.routes?.[tool.name]))
    attempts.push({
      id: `${tool.name}-${id}`,
      title: `another ${kind}'s record, from ${tool.name} ${how}`,
      cause: "delegated",
      isFurther: true,
      exchanges: [calling(plain, outsider, theirs, route)],
    });
  function addCalls(calls: ScriptedCall[], id: string, title: string, cause: AccessAttempt["cause"]): void {
    for (let at = 0; at < calls.length; at += CALLS_IN_A_CASE) {
      const own = calls.slice(at, at + CALLS_IN_A_CASE).map((call) => calling(call, outsider, theirs));
      const exchanges = [...own, ...forTheirOwn(config, parties)];
      attempts.push({ id: `${tool.name}-${id}-${at / CALLS_IN_A_CASE + 1}`, title, cause, tool: tool.name, exchanges });
    }
  }
  const named = variedCalls(config, survey, tool, parties);
  addCalls(
    named,
    "arguments",
    `another ${kind}'s id or name, and each switch and choice, in the arguments of ${tool.name}`,
    "tool",
  );
  const injected = injections(config, survey, tool, parties);
  addCalls(injected, "injection", `SQL, filters and wildcards in the arguments of ${tool.name}`, "injection");
  return attempts;
}
