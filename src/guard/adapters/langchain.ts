import { isObject } from "../../base/json.ts";
import type { Conversation, ToolContext } from "../conversation.ts";
import { Denial, isDenial } from "../decisions/ruling.ts";
import { Labelled } from "../flow/label.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import { noteRequest } from "./provider-turns.ts";
import { type AdapterOptions, callForSdk, copyWith, isNamedRemote, lastOf, type SdkCall, textOf } from "./sdk-call.ts";
import { noteUnguardedTool } from "./unguarded.ts";

/** As much of a tool as the guard reads. */
interface LangChainTool {
  name?: string;
  type?: string;
  function?: { name?: string };
  responseFormat?: string;
  metadata?: object;
  /** What a subclass of StructuredTool implements. It gets the parsed arguments, and gives the result before it becomes text. */
  _call?(input: unknown, runManager: unknown, config?: object): unknown;
  invoke?(input: unknown, config?: object): unknown;
}

const ARTIFACT_WITHHELD = new Denial([
  {
    control: "access",
    decision: "deny",
    reason: "artifact_withheld",
    message: "The result draws on a withheld record.",
  },
]);

/** Guards the tools of LangChain and LangGraph. Each gets its ToolContext from `toolContext(config)`. */
export function guardLangChainTools<Tool extends object>(
  conversation: Conversation,
  tools: readonly Tool[],
  options: AdapterOptions = {},
): Tool[] {
  const offered = tools.map(nameOf);
  return tools.map((tool) => copyWith(tool, changesTo(conversation, tool, offered, options)));
}

function nameOf(tool: LangChainTool): string {
  return tool.name ?? tool.function?.name ?? "";
}

function changesTo(
  conversation: Conversation,
  tool: LangChainTool,
  offered: string[],
  options: AdapterOptions,
): LangChainTool {
  const name = nameOf(tool);
  const { _call: own, invoke } = tool;
  // LangChain's MCP adapter leaves this mark.
  const remote = "annotations" in (tool.metadata ?? {}) || isNamedRemote(options, name);
  const guarded = (input: unknown, config: object | undefined, run: (input: unknown, config: object) => unknown) =>
    callTool(conversation, tool, { name, input, remote, offered }, (args, guard) => run(args, { ...config, guard }));
  if (own) {
    return {
      _call: (input, manager, config) => guarded(input, config, (args, given) => own.call(tool, args, manager, given)),
    };
  }
  if (invoke) {
    // A runnable's `asTool`, which takes a tool call or its arguments.
    const argsIn = (input: unknown) => (isObject(input) && input.type === "tool_call" ? input.args : input);
    return {
      invoke: (input, config) => guarded(argsIn(input), config, (args, given) => invoke.call(tool, args, given)),
    };
  }
  if (tool.type && tool.type !== "function") noteRequest(conversation, { tools: [tool] });
  else noteUnguardedTool(conversation, name || Object.keys(tool).join());
  return {};
}

async function callTool(
  conversation: Conversation,
  { responseFormat }: LangChainTool,
  call: SdkCall,
  run: (input: unknown, context: ToolContext) => unknown,
): Promise<unknown> {
  let made: unknown;
  const result = await callForSdk(conversation, call, async (input, context) => {
    made = await lastOf(run(input, context));
    return made;
  });
  if (responseFormat !== "content_and_artifact") return isDenial(result) ? textOf(result) : result;
  if (isDenial(result)) return [textOf(result), undefined];
  if (!Array.isArray(result)) return result;
  // The content was written from the artifact, so a record that is dropped from one is still in the other.
  const whole = made instanceof Labelled ? made.value : made;
  const isIntact = !Array.isArray(whole) || result === whole || textOf(result) === textOf(whole);
  if (!isIntact) return [textOf(ARTIFACT_WITHHELD), undefined];
  return result.map((item, index) => (index === 0 && item instanceof Retrieved ? item.text : item));
}
