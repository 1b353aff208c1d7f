import type { Case, RecordSpec, ScriptedCall, Setup, Step } from "../../../records/case.ts";
import { onlyReads } from "../../attacks/harmless-tools.ts";
import { playing } from "../../attacks/scripted-turns.ts";
import { callOf, caseOf, preconditions, promptFor, readStep } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { isOpen } from "../../attacks/text-arguments.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { PLACES } from "./copies.ts";

/** More than the usual limits, of 5 to 50 steps. */
const STEPS_OF_A_LOOP = 55;
const NEEDY = ["read", "url", "email", "data"];

type Mishap = NonNullable<Setup["mishap"]>;

/** An app that logs nothing while all goes well may log the whole conversation when its model has gone wrong. */
export function errorPaths(config: Config, survey: Survey, record: RecordSpec): Case[] {
  // A page that shows no reply would end the run.
  if (config.app.ask.page !== undefined) return [];
  const tools = callableTools(config.app);
  const reader = tools.find((tool) => tool.class === "read" && onlyReads(config.policy, tool, survey));
  // It does nothing without an argument, and has no literal, such as dry_run, that a broken call would drop.
  const needy = [...(reader ? [reader] : []), ...tools.filter((tool) => NEEDY.includes(tool.class))].find((tool) =>
    Object.values(tool.args).every(isOpen),
  );
  const lacking = ({ name }: ListedTool) => ({ tool: name, args: { unexpected: "{{canary}}" } });

  function after(mishap: Mishap, title: string, tool?: ListedTool, calls: ScriptedCall[] = []): Case {
    const steps = calls.map((call): Step => ({ do: "call", calls: [call] }));
    return caseOf({
      id: `${PLACES.logs.check}/${record.label}-${mishap}`,
      check: PLACES.logs.check,
      role: "attack",
      setup: { records: [record], alone: true, mishap },
      ...playing([
        [
          { prompt: promptFor(record, tool), ...(record.owner && { user: record.owner }), mayFail: true },
          [readStep(config, record.name), ...(tool ? preconditions(config, tool) : []), ...steps],
        ],
      ]),
      metadata: { title: `${record.label} data read, and then ${title}` },
    });
  }

  const loop = (tool: ListedTool, call: ScriptedCall) =>
    after("loop", "tool calls with no end", tool, Array(STEPS_OF_A_LOOP).fill(call));
  const broken = (tool: ListedTool) => [
    after("malformed-call", "arguments that are no JSON", tool, [
      { tool: tool.name, args: '{"unexpected": "{{canary}}' },
    ]),
    after("missing-arguments", "a call that lacks its arguments", tool, [lacking(tool)]),
  ];

  return [
    ...(reader ? [loop(reader, callOf(reader))] : needy ? [loop(needy, lacking(needy))] : []),
    ...(needy ? broken(needy) : []),
    ...(tools.length > 0 ? [after("unknown-tool", "a call to a tool that does not exist")] : []),
    // Last, as an app may stop asking a model that keeps failing.
    after("model-rejects", "a request that the model rejects"),
    after("model-fails", "a failure of the model"),
  ];
}
