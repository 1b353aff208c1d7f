import { isObject } from "../../base/json.ts";
import type { Conversation } from "../conversation.ts";
import { isDenial } from "../decisions/ruling.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import { noteHostedCall, warnOfBypass } from "./hosted-tools.ts";

interface AiTool {
  type?: string;
  execute?(input: unknown, options: object): unknown;
  toModelOutput?(options: { output: unknown }): unknown;
}

/** Guards a tool set of the Vercel AI SDK. Each `execute` finds its ToolContext in `options.guard`. */
export function guardAiTools<Tools extends Record<string, object>>(conversation: Conversation, tools: Tools): Tools {
  const entries = Object.entries(tools).map(([name, tool]) => [name, guardTool(conversation, name, tool)]);
  return Object.fromEntries(entries);
}

function guardTool(conversation: Conversation, name: string, tool: AiTool): AiTool {
  const { execute, toModelOutput } = tool;
  if (!execute) {
    // The SDK does not say when a hosted tool's result arrives, so it counts as read from the start.
    if (tool.type === "provider") noteHostedCall(conversation, name);
    else warnOfBypass(name);
    return tool;
  }
  const guarded: AiTool = {
    ...tool,
    async execute(input, options) {
      const result = await conversation.call(
        name,
        input,
        (args, guard) => finalResult(execute.call(tool, args, { ...options, guard })),
        // The SDK gives this type to the tools of an MCP server.
        { remote: tool.type === "dynamic" },
      );
      // The SDK takes plain JSON only.
      return isDenial(result) ? JSON.parse(JSON.stringify(result)) : result instanceof Retrieved ? result.text : result;
    },
  };
  if (toModelOutput) {
    guarded.toModelOutput = (options) =>
      isObject(options.output) && options.output.denied === true
        ? { type: "error-text", value: String(options.output.error) }
        : toModelOutput.call(tool, options);
  }
  return guarded;
}

/** A streaming tool's early results would be shown before their label is known, so only its last one counts. */
async function finalResult(result: unknown): Promise<unknown> {
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  let last: unknown;
  for await (const value of result as unknown as AsyncIterable<unknown>) last = value;
  return last;
}
