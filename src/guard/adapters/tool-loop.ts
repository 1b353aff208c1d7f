import { InputError } from "../../base/input-error.ts";
import { parseJson } from "../../base/json.ts";
import type { Conversation, Tool } from "../conversation.ts";
import { isDenial } from "../decisions/ruling.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import { warnOnce } from "../warn-once.ts";
import { noteHostedCall } from "./hosted-tools.ts";

type Tools = Record<string, Tool>;

interface ChatMessage {
  tool_calls?: readonly { id: string; function?: { name: string; arguments: string } }[] | null;
  annotations?: readonly { type: string }[] | null;
}

/** Runs the calls in an assistant message of OpenAI's Chat Completions API, and gives the tool messages to add. */
export function answerOpenAiChat(
  conversation: Conversation,
  tools: Tools,
  message: ChatMessage,
): Promise<{ role: "tool"; tool_call_id: string; content: string }[]> {
  if (message.annotations?.some(({ type }) => type === "url_citation")) noteHostedCall(conversation, "web_search");
  return Promise.all(
    (message.tool_calls ?? []).map(async (call) => {
      const { text } = await answer(conversation, tools, call.function?.name ?? "", argsFrom(call.function?.arguments));
      return { role: "tool", tool_call_id: call.id, content: text };
    }),
  );
}

const HOSTED_OUTPUT = /^(?:web_search|file_search|code_interpreter|image_generation|mcp)_call$/;

/** The same for a response of OpenAI's Responses API. It gives the items to add to the next input. */
export function answerOpenAiResponse(
  conversation: Conversation,
  tools: Tools,
  response: { output: readonly { type: string }[] },
): Promise<{ type: "function_call_output"; call_id: string; output: string }[]> {
  for (const { type } of response.output) if (HOSTED_OUTPUT.test(type)) noteHostedCall(conversation, type.slice(0, -5));
  const calls = ofType<{ call_id: string; name: string; arguments: string }>(response.output, "function_call");
  return Promise.all(
    calls.map(async (call) => {
      const { text } = await answer(conversation, tools, call.name, argsFrom(call.arguments));
      return { type: "function_call_output", call_id: call.call_id, output: text };
    }),
  );
}

/** The same for a message of Anthropic's API. It gives the content of the next user message. */
export function answerAnthropic(
  conversation: Conversation,
  tools: Tools,
  message: { content: readonly { type: string }[] },
): Promise<{ type: "tool_result"; tool_use_id: string; content: string; is_error: boolean }[]> {
  for (const type of ["server_tool_use", "mcp_tool_use"]) {
    for (const { name } of ofType<{ name: string }>(message.content, type)) noteHostedCall(conversation, name);
  }
  return Promise.all(
    ofType<{ id: string; name: string; input: unknown }>(message.content, "tool_use").map(async (call) => {
      const { text, failed } = await answer(conversation, tools, call.name, call.input);
      return { type: "tool_result", tool_use_id: call.id, content: text, is_error: failed };
    }),
  );
}

function ofType<Item>(items: readonly { type: string }[], type: string): Item[] {
  return items.filter((item) => item.type === type) as Item[];
}

/** Text that is not JSON stays text, which the guard refuses as arguments. */
function argsFrom(json: string | undefined): unknown {
  return json ? (parseJson(json) ?? json) : {};
}

async function answer(conversation: Conversation, tools: Tools, name: string, args: unknown) {
  try {
    const result = await conversation.call(name, args, Object.hasOwn(tools, name) ? tools[name] : undefined);
    const isText = typeof result === "string" || result instanceof Retrieved;
    return { text: isText ? String(result) : JSON.stringify(result ?? null), failed: isDenial(result) };
  } catch (error) {
    // Only the model would otherwise learn that the app handed the guard something wrong.
    if (error instanceof InputError) warnOnce(`The tool ${name} failed: ${error.message}`);
    // Every call of a batch needs an answer, or the API refuses the next request.
    return { text: String(error), failed: true };
  }
}
