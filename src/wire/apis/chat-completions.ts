import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { argsText, list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import { type FullReply, type ModelApi, requireList } from "../model-api.ts";
import type { Message, ModelRequest, ToolCall, ToolOffer } from "../neutral.ts";
import { endedBy, failureOf } from "../provider-reply.ts";
import { refused, unpairedCall } from "../refusal.ts";
import { dataEvents, deltas, epochSeconds, newId } from "../write-reply.ts";
import { FREE_TEXT_SCHEMA } from "./app-run-tools.ts";
import { openAiHostedTools, SEARCH_OPTIONS, toolsBuiltIn } from "./hosted-tools.ts";
import {
  completionUsage,
  freeText,
  instructions,
  isMeantForOpenAi,
  isOpenAi,
  modelName,
  openAi,
  openAiError,
  readCompletionUsage,
  readFormat,
  readRole,
  readToolChoice,
  withTools,
} from "./openai-common.ts";
import { withFiles } from "./uploaded-files.ts";

const MOST_CHOICES = 128;

export const chatCompletions: ModelApi = {
  name: "openai-chat",
  provider: openAi,
  matches: ({ url }) => /\/chat\/completions\/?$/.test(url.pathname),
  error: openAiError,

  read(body, { url }) {
    const messages = requireList(body, "messages").map((one) => readChatMessage(isObject(one) ? withFiles(one) : one));
    return {
      model: modelName(body, url),
      stream: body.stream === true,
      messages: [...instructions(body.prediction, body.documents), ...messages],
      tools: [...readChatTools(body), ...objects(body.functions).map((tool) => offer(tool, tool.parameters))],
      hostedTools: [
        ...openAiHostedTools(
          objects(body.tools).filter((tool) => !runsInApp(tool)),
          body.tool_choice,
        ),
        ...toolsBuiltIn(body, modelName(body, url)),
      ],
      toolChoice: readToolChoice(body.tool_choice ?? body.function_call),
      parallelCalls: body.parallel_tool_calls !== false && !usesFunctions(body),
      ...readFormat(body.response_format),
      ...(isMeantForOpenAi(url, modelName(body, url)) && refusalOf(body, messages)),
    };
  },

  write(reply, body) {
    const calls = reply.calls.map((call) => writeCall(call, body));
    const message = {
      role: "assistant",
      content: reply.text || (calls[0] ? null : ""),
      refusal: null,
      ...(reply.reasoning && { reasoning_content: reply.reasoning }),
      ...(calls[0] && (usesFunctions(body) ? { function_call: object(calls[0].function) } : { tool_calls: calls })),
    };
    return {
      ...envelope(reply, "chat.completion"),
      choices: choices(body, { message, logprobs: null, finish_reason: finishReason(reply, body) }),
      usage: completionUsage(reply),
    };
  },

  stream: (reply, body) => dataEvents([...chatChunks(reply, body), "[DONE]"]),

  path: () => "/chat/completions",
  modelIn: "body",
  question: (content) => ({ messages: [{ role: "user", content }] }),
  answerKeys: ["choices"],

  outputLimit(body, url) {
    // OpenAI's reasoning models refuse the older name, and many other servers know no other.
    const isNewer = body.max_tokens == null && (isOpenAi(url) || "max_completion_tokens" in body);
    return [isNewer ? "max_completion_tokens" : "max_tokens"];
  },

  readReply(body) {
    const [choice = { finish_reason: "error" }] = objects(body.choices);
    const message = object(choice.message);
    // OpenRouter gives the reason of the provider behind it apart.
    const hidden = failureOf(choice.native_finish_reason)?.reason;
    return endedBy(choice.error || body.error ? "error" : (hidden ?? choice.finish_reason), {
      text: contentText(message.content ?? message.refusal),
      calls: readChatMessage(message).calls ?? [],
      ...readCompletionUsage(body),
    });
  },

  plain(body) {
    // Of two limits, only one would be lowered.
    const second = body.max_tokens == null ? "max_tokens" : "max_completion_tokens";
    const rest = without(body, "stream", "stream_options", "n", second, ...SEARCH_OPTIONS);
    const messages = list(body.messages).map((one) => (isObject(one) ? withFiles(one) : one));
    return { body: withTools({ ...rest, messages }, objects(body.tools).filter(runsInApp)) };
  },
};

export function chatChunks(reply: FullReply, body: JsonObject): JsonObject[] {
  const head = envelope(reply, "chat.completion.chunk");
  const chunks = (delta: JsonObject, finish: string | null = null) =>
    choices(body, { delta, logprobs: null, finish_reason: finish }).map((choice) => ({ ...head, choices: [choice] }));
  const callDeltas = (call: ToolCall, index: number): JsonObject[] => {
    const { type, field, text } = shapeOf(call, body);
    const parts: JsonObject[] = [
      { id: call.id, type, [type]: { name: call.name, [field]: "" } },
      ...deltas(text).map((piece) => ({ [type]: { [field]: piece } })),
    ];
    return parts.map(
      (part): JsonObject =>
        usesFunctions(body) ? { function_call: object(part.function) } : { tool_calls: [{ index, ...part }] },
    );
  };
  return [
    ...chunks({ role: "assistant", content: "" }),
    ...(reply.reasoning ? chunks({ reasoning_content: reply.reasoning }) : []),
    ...deltas(reply.text, reply.pieces).flatMap((content) => chunks({ content })),
    ...reply.calls
      .slice(0, usesFunctions(body) ? 1 : undefined)
      .flatMap(callDeltas)
      .flatMap((delta) => chunks(delta)),
    ...chunks({}, finishReason(reply, body)),
    ...(object(body.stream_options).include_usage ? [{ ...head, choices: [], usage: completionUsage(reply) }] : []),
  ];
}

function refusalOf(body: JsonObject, messages: Message[]): Pick<ModelRequest, "refusal"> | undefined {
  if (body.tool_choice != null && body.tools == null)
    return refused("'tool_choice' is only allowed when 'tools' are specified.");
  return unpairedCall(messages, { by: "id", answered: "at once" });
}

export function readChatMessage(value: Json): Message {
  const message = object(value);
  const role = readRole(message.role);
  const calls = [
    ...objects(message.tool_calls),
    ...objects(message.function_call).map((call): JsonObject => ({ function: call })),
  ].map((call) => {
    const { name, arguments: args, input } = object(call.function ?? call.custom);
    return { id: string(call.id), name: string(name), args: call.custom ? { input: string(input) } : readArgs(args) };
  });
  const name = string(message.name ?? message.tool_name);
  const id = string(message.tool_call_id);
  const rest = without(message, "tool_calls", "function_call", "name", "tool_name", "images");
  return {
    role,
    text: typeof value === "string" ? value : contentText(rest),
    ...(calls.length > 0 && { calls }),
    ...(role === "tool" && { answers: { ...(id && { id }), ...(name && { name }) } }),
  };
}

export function readChatTools(body: JsonObject): ToolOffer[] {
  return objects(body.tools)
    .filter(runsInApp)
    .map(({ function: own, custom }) =>
      own ? offer(object(own), object(own).parameters) : offer(object(custom), FREE_TEXT_SCHEMA),
    );
}

const runsInApp = (tool: JsonObject): boolean => Boolean(tool.function ?? tool.custom);
const usesFunctions = (body: JsonObject): boolean => Boolean(body.functions) && !body.tools;

function shapeOf({ name, args }: ToolCall, body: JsonObject) {
  return objects(body.tools).some(({ custom }) => object(custom).name === name)
    ? { type: "custom", field: "input", text: freeText(args) }
    : { type: "function", field: "arguments", text: argsText(args) };
}

function writeCall(call: ToolCall, body: JsonObject): JsonObject {
  const { type, field, text } = shapeOf(call, body);
  return { id: call.id, type, [type]: { name: call.name, [field]: text } };
}

function envelope({ model }: FullReply, kind: string): JsonObject {
  return { id: newId("chatcmpl-"), object: kind, created: epochSeconds(), model };
}

function choices(body: JsonObject, choice: JsonObject): JsonObject[] {
  return Array.from({ length: Math.min(Number(body.n) || 1, MOST_CHOICES) }, (_, index) => ({ index, ...choice }));
}

function finishReason(reply: FullReply, body: JsonObject): string {
  if (reply.calls.length === 0) return "stop";
  return usesFunctions(body) ? "function_call" : "tool_calls";
}
