import { type Json, type JsonObject, parseJson } from "../../base/json.ts";
import { awsEvents } from "../aws-event-stream.ts";
import { contentText } from "../content-text.ts";
import { argsText, list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import { type FullReply, type ModelApi, requireList } from "../model-api.ts";
import type { HostedTool, Message, ModelRequest, ToolCall } from "../neutral.ts";
import { endedBy, served } from "../provider-reply.ts";
import { refused, unpairedCall } from "../refusal.ts";
import { deltas } from "../write-reply.ts";
import { anthropic, withoutThinking } from "./anthropic.ts";
import { bedrock, bedrockCall, bedrockError, bedrockPath } from "./bedrock-common.ts";
import { reachingAnywhere, stayingWithProvider } from "./hosted-tools.ts";
import { instructions, readRole } from "./openai-common.ts";

export const bedrockConverse: ModelApi = {
  name: "bedrock-converse",
  provider: bedrock,
  matches: ({ url }) => bedrockCall(url).action === "converse",
  error: bedrockError,

  read(body, to) {
    const { model, stream } = bedrockCall(to.url);
    // A prompt that Bedrock keeps needs no messages.
    const turns = objects(body.promptVariables ? body.messages : requireList(body, "messages"));
    const messages = turns.flatMap(readMessage);
    const config = object(body.toolConfig);
    // Claude's own tools, such as bash, are passed through in its own spelling.
    const passed = anthropic.read({ ...object(body.additionalModelRequestFields), messages: [{}] }, to);
    const specs = objects(config.tools).flatMap((tool) => objects(tool.toolSpec));
    const last = messages.at(-1);
    return {
      model,
      stream,
      messages: [...instructions(body.system, Object.values(object(body.promptVariables))), ...messages],
      tools: [
        ...specs
          .filter((spec) => !passed.tools.some(({ name }) => name === spec.name))
          .map((spec) => offer(spec, readArgs(object(spec.inputSchema).json))),
        ...passed.tools,
      ],
      hostedTools: [
        ...objects(config.tools).flatMap((tool) => objects(tool.systemTool).map(readSystemTool)),
        ...passed.hostedTools,
      ],
      toolChoice: config.toolChoice ? readChoice(object(config.toolChoice)) : passed.toolChoice,
      parallelCalls: passed.parallelCalls,
      format: readFormat(object(object(body.outputConfig).textFormat)) ?? passed.format,
      ...(last?.role === "assistant" && { prefill: last.text }),
      ...(!body.toolConfig && messages.some(({ calls, answers }) => calls ?? answers)
        ? refused("The toolConfig field must be defined when using toolUse and toolResult content blocks.")
        : unpairedCall(messages, { by: "id", answered: "at once" })),
    };
  },

  write: (reply) => ({
    output: { message: { role: "assistant", content: blocksOf(reply) } },
    stopReason: stopReason(reply),
    ...measures(reply),
  }),

  stream: (reply) => awsEvents(converseEvents(reply)),

  path: (model) => bedrockPath(model, "converse"),
  modelIn: "path",
  question: (text) => ({ messages: [{ role: "user", content: [{ text }] }] }),
  outputLimit: () => ["inferenceConfig", "maxTokens"],
  answerKeys: ["output"],

  readReply(body) {
    const blocks = objects(object(object(body.output).message).content);
    const texts = blocks.flatMap((block) => [block, ...objects(object(block.citationsContent).content)]);
    const usage = object(body.usage);
    return endedBy(body.stopReason, {
      text: texts.map(({ text }) => string(text)).join(""),
      calls: readCalls(blocks),
      ...served(undefined, {
        // Under InvokeModel, Nova's names for the cache end in Count.
        input: [
          usage.inputTokens,
          usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount,
          usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount,
        ],
        output: [usage.outputTokens],
        total: usage.totalTokens,
      }),
    });
  },

  plain(body, to) {
    const url = new URL(to.url);
    url.pathname = url.pathname.replace(/-(with-response-)?stream$/, "");
    const config = object(body.toolConfig);
    const tools = objects(config.tools).filter((tool) => !tool.systemTool);
    const chosen = object(object(config.toolChoice).tool).name;
    const isChosenLeft = chosen === undefined || tools.some(({ toolSpec }) => object(toolSpec).name === chosen);
    const passed = anthropic.plain(withoutThinking(object(body.additionalModelRequestFields)), to).body;
    const { tool_choice = null } = object(body.additionalModelRequestFields);
    const hasTools = tools.some(({ toolSpec }) => toolSpec);
    const additional = {
      ...without(passed, "reasoning_config", "max_tokens"),
      ...(hasTools && !passed.tools && tool_choice ? { tool_choice } : {}),
    };
    return {
      url,
      body: {
        ...without(body, "toolConfig", "additionalModelRequestFields", "guardrailConfig"),
        ...(hasTools && { toolConfig: { ...(isChosenLeft && config), tools } }),
        ...(Object.keys(additional).length > 0 && { additionalModelRequestFields: additional }),
        ...(body.guardrailConfig
          ? { guardrailConfig: without(object(body.guardrailConfig), "streamProcessingMode") }
          : {}),
      },
    };
  },
};

export function converseEvents(reply: FullReply): [type: string, payload: Json][] {
  const blockEvents = ({ text, toolUse }: JsonObject, contentBlockIndex: number): [string, Json][] => {
    const pieces: Json[] = toolUse
      ? deltas(argsText(object(toolUse).input ?? {})).map((input) => ({ toolUse: { input } }))
      : deltas(string(text), reply.pieces).map((piece) => ({ text: piece }));
    // A block of text has no event for its start.
    const starts = objects(toolUse).map((use) => ({ start: { toolUse: without(use, "input") }, contentBlockIndex }));
    return [
      ...starts.map((start): [string, Json] => ["contentBlockStart", start]),
      ...pieces.map((delta): [string, Json] => ["contentBlockDelta", { delta, contentBlockIndex }]),
      ["contentBlockStop", { contentBlockIndex }],
    ];
  };
  return [
    ["messageStart", { role: "assistant" }],
    ...blocksOf(reply).flatMap(blockEvents),
    ["messageStop", { stopReason: stopReason(reply) }],
    ["metadata", measures(reply)],
  ];
}

function readSystemTool({ name }: JsonObject): HostedTool {
  return string(name).endsWith("code_interpreter") ? stayingWithProvider(string(name)) : reachingAnywhere(string(name));
}

function readChoice({ any, tool }: JsonObject): ModelRequest["toolChoice"] {
  if (tool) return { name: string(object(tool).name) };
  return any ? "required" : "auto";
}

function readFormat({ structure }: JsonObject): ModelRequest["format"] {
  if (!structure) return undefined;
  const { name, schema } = object(object(structure).jsonSchema);
  return { ...(typeof name === "string" && { name }), schema: object(parseJson(string(schema))) };
}

function readCalls(blocks: JsonObject[]): ToolCall[] {
  return blocks
    .flatMap((block) => objects(block.toolUse))
    .map((use) => ({ id: string(use.toolUseId), name: string(use.name), args: readArgs(use.input) }));
}

/** Files are given as `bytes` in base64. Only a document's can be text. */
function blockText(value: Json): string {
  if (typeof value === "string") return value;
  const { document, ...rest } = without(
    object(value),
    "image",
    "video",
    "audio",
    "cachePoint",
    "toolUse",
    "toolResult",
  );
  const { bytes, ...source } = object(object(document).source);
  const file = Buffer.from(string(bytes), "base64").toString();
  return contentText([rest, { ...object(document), source }, file]);
}

function readMessage(message: JsonObject): Message[] {
  const blocks = objects(message.content);
  const results = blocks
    .flatMap((block) => objects(block.toolResult))
    .map(
      (result): Message => ({
        role: "tool",
        text: contentText(list(result.content).map(blockText)),
        answers: { id: string(result.toolUseId) },
      }),
    );
  const text = contentText(list(message.content).map(blockText));
  const calls = readCalls(blocks);
  if (results.length > 0 && !text && calls.length === 0) return results;
  return [...results, { role: readRole(message.role), text, ...(calls.length > 0 && { calls }) }];
}

function blocksOf({ text, calls }: FullReply): JsonObject[] {
  const uses = calls.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: readArgs(args) } }));
  return text || uses.length === 0 ? [{ text }, ...uses] : uses;
}

const stopReason = ({ calls }: FullReply): string => (calls.length > 0 ? "tool_use" : "end_turn");

function measures({ usage: { input, output } }: FullReply): JsonObject {
  return {
    usage: { inputTokens: input, outputTokens: output, totalTokens: input + output },
    metrics: { latencyMs: 1 },
  };
}
