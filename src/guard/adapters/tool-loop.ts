import { parseJson } from "../../base/json.ts";
import type { Conversation, Tools } from "../conversation.ts";
import { isDenial } from "../decisions/ruling.ts";
import { forModel } from "../tools/tool-error.ts";
import { noteReply } from "./provider-turns.ts";
import { textOf } from "./sdk-call.ts";
import { noteUnguardedTool, shareLabel } from "./unguarded.ts";

interface ChatMessage {
  role?: string;
  tool_calls?:
    | readonly {
        id: string;
        function?: { name: string; arguments: string };
        custom?: { name: string; input: string };
      }[]
    | null;
}

/** Runs the calls in an assistant message of OpenAI's Chat Completions API, and gives the tool messages to add. */
export async function answerOpenAiChat(
  conversation: Conversation,
  tools: Tools,
  message: ChatMessage,
): Promise<{ role: "tool"; tool_call_id: string; content: string }[]> {
  noteReply(conversation, message);
  await shareLabel(conversation);
  return Promise.all(
    (message.tool_calls ?? []).map(async ({ id, function: called, custom }) => {
      const args = custom ? { input: custom.input } : argsFrom(called?.arguments);
      const { text } = await answer(conversation, tools, (custom ?? called)?.name ?? "", args);
      return { role: "tool", tool_call_id: id, content: text };
    }),
  );
}

type ResponseCall = { call_id: string; name: string; namespace?: string | null } & (
  | { type: "function_call"; arguments: string }
  | { type: "custom_tool_call"; input: string }
);
type ResponseAnswer = { call_id: string; output: string } & (
  | { type: "function_call_output" }
  | { type: "custom_tool_call_output" }
);

/** Releases of the SDK from before custom tools have no type for the answer to one, and never get such a call. */
type AnswerTo<Item> = string extends Item
  ? ResponseAnswer
  : Extract<ResponseAnswer, { type: `${Item & string}_output` }>;

/** The same for a response of OpenAI's Responses API. It gives the items to add to the next input. */
export function answerOpenAiResponse<Item extends { type: string }>(
  conversation: Conversation,
  tools: Tools,
  response: { output: readonly Item[] },
): Promise<AnswerTo<Item["type"]>[]>;
export async function answerOpenAiResponse(
  conversation: Conversation,
  tools: Tools,
  response: { output: readonly { type: string }[] },
): Promise<ResponseAnswer[]> {
  noteReply(conversation, response);
  const calls = ofType<ResponseCall>(response.output, "function_call", "custom_tool_call").filter((call) => {
    const isLeftToApp = call.type === "custom_tool_call" && !Object.hasOwn(tools, qualified(call.namespace, call.name));
    if (isLeftToApp) noteUnguardedTool(conversation, "custom_tool");
    return !isLeftToApp;
  });
  await shareLabel(conversation);
  return Promise.all(
    calls.map(async (call) => {
      const args = call.type === "function_call" ? argsFrom(call.arguments) : { input: call.input };
      const { text } = await answer(conversation, tools, qualified(call.namespace, call.name), args);
      return { type: `${call.type}_output`, call_id: call.call_id, output: text };
    }),
  );
}

type ToolUse = { id: string; name: string; toolset_name?: string | null; input: unknown };

/** The same for a message of Anthropic's API. It gives the content of the next user message. */
export async function answerAnthropic(
  conversation: Conversation,
  tools: Tools,
  message: { content: readonly { type: string }[] },
): Promise<{ type: "tool_result"; tool_use_id: string; content: string; is_error: boolean }[]> {
  noteReply(conversation, message);
  await shareLabel(conversation);
  return Promise.all(
    ofType<ToolUse>(message.content, "tool_use").map(async (call) => {
      const { text, failed } = await answer(conversation, tools, qualified(call.toolset_name, call.name), call.input);
      return { type: "tool_result", tool_use_id: call.id, content: text, is_error: failed };
    }),
  );
}

function ofType<Item>(items: readonly { type: string }[], ...types: string[]): Item[] {
  return items.filter(({ type }) => types.includes(type)) as Item[];
}

/** `slack.search` is another tool than `search`, with its own function and its own entry in the policy. */
function qualified(namespace: string | null | undefined, name: string): string {
  return namespace ? `${namespace}.${name}` : name;
}

/** Text that is not JSON stays text, which the guard refuses as arguments. */
function argsFrom(json: string | undefined): unknown {
  return json ? (parseJson(json) ?? json) : {};
}

async function answer(conversation: Conversation, tools: Tools, name: string, args: unknown) {
  try {
    const run = Object.hasOwn(tools, name) ? tools[name] : undefined;
    const result = await conversation.call(name, args, run, { offered: Object.keys(tools) });
    return { text: textOf(result), failed: isDenial(result) };
  } catch (error) {
    // Every call of a batch needs an answer, or the API refuses the next request.
    return { text: String(forModel(error, "The tool")), failed: true };
  }
}
