import type { JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { object, objects, string, without } from "../fields.ts";
import { type FullReply, MalformedRequest, type ModelApi, type Stream } from "../model-api.ts";
import type { Message, ModelRequest } from "../neutral.ts";
import { failureOf, served } from "../provider-reply.ts";
import { refused, unpairedCall } from "../refusal.ts";
import { deltas, epochSeconds, namedEvents, newId } from "../write-reply.ts";
import { openAiHostedTools, SEARCH_OPTIONS, toolsBuiltIn } from "./hosted-tools.ts";
import {
  instructions,
  isMeantForOpenAi,
  modelName,
  openAi,
  openAiError,
  readFormat,
  readRole,
  readToolChoice,
  withTools,
} from "./openai-common.ts";
import { conversationOf, keepResponse, wholeInput } from "./responses-store.ts";
import {
  bringsTools,
  declaredTools,
  isCall,
  isResult,
  type OwnTool,
  offerOf,
  onlyOwn,
  ownTools,
  providerRun,
  readCall,
  searchItems,
  writeCall,
} from "./responses-tools.ts";

/** These ask for a stream, a later answer or kept history, or only make sense beside a tool that the provider runs. */
const NOT_PLAIN =
  `stream stream_options background background_options previous_response_id conversation max_tool_calls`.split(" ");

export const responses: ModelApi = {
  name: "openai-responses",
  provider: openAi,
  matches: ({ url }) => /\/responses\/?$/.test(url.pathname),
  error: openAiError,

  read(body, { url }) {
    if (body.input == null && !body.prompt && !body.previous_response_id && !body.conversation) {
      throw new MalformedRequest("Missing required parameter: 'input'.");
    }
    const input = wholeInput(body);
    const declared = declaredTools(body, input);
    const tools = ownTools(declared);
    const messages = joinCalls(input.filter((item) => !isToolSearch(item)).map((item) => readItem(item, tools)));
    return {
      model: modelName(body, url),
      stream: body.stream === true,
      messages: [
        ...instructions(body.instructions, Object.values(object(object(body.prompt).variables))),
        ...instructions(input.filter(isToolSearch).map((item) => without(item, "tools"))),
        ...messages,
      ],
      tools: tools.map(offerOf),
      hostedTools: [
        ...openAiHostedTools(providerRun(declared), body.tool_choice),
        ...toolsBuiltIn(body, modelName(body, url)),
      ],
      toolChoice: readChoice(body, tools),
      parallelCalls: body.parallel_tool_calls !== false,
      ...readFormat(object(body.text).format),
      ...(isMeantForOpenAi(url, modelName(body, url)) && refusalOf(body, messages, tools)),
    };
  },

  write: writeResponse,

  stream: (reply, body) => streamResponse(writeResponse(reply, body), reply.pieces),

  path: () => "/responses",
  modelIn: "body",
  question: (input) => ({ input, store: false }),
  outputLimit: () => ["max_output_tokens"],
  answerKeys: ["output", "incomplete_details"],

  readReply(body, asked = {}) {
    const output = objects(body.output);
    const parts = output.filter((item) => item.type === "message").flatMap((item) => objects(item.content));
    const tools = ownTools(declaredTools(asked, objects(asked.input)));
    const { input_tokens, output_tokens, total_tokens } = object(body.usage);
    const status = body.error ? "failed" : string(body.status) || "completed";
    const isWhole = status === "completed" && !output.some((item) => isCall(item) && item.status === "incomplete");
    const failure = failureOf(object(body.incomplete_details).reason) ?? {
      kind: "failed",
      reason: status === "completed" ? "incomplete" : status,
    };
    return {
      text: parts.map((part) => string(part.text ?? part.refusal)).join(""),
      calls: output.filter(isCall).map((item) => readCall(item, tools)),
      ...served(body.model, { input: [input_tokens], output: [output_tokens], total: total_tokens }),
      ...(!isWhole && { failure }),
    };
  },

  plain(body) {
    const whole = wholeInput(body);
    // The ids that the app holds are the stand-in's, so the provider gets the history itself, and every tool up front.
    const input = whole
      .filter((item) => !bringsTools(item) && !isToolSearch(item))
      .map((item) => (item.type === "local_shell_call_output" ? item : without(item, "id")));
    return {
      body: withTools(
        { ...without(body, ...NOT_PLAIN, ...SEARCH_OPTIONS), input },
        onlyOwn(declaredTools(body, whole)),
      ),
    };
  },
};

export function streamResponse(response: JsonObject, pieces?: string[]): Stream {
  const started = { ...response, status: "in_progress", output: [], usage: null };
  const events: JsonObject[] = [
    { type: "response.created", response: started },
    { type: "response.in_progress", response: started },
    ...objects(response.output).flatMap((item, index) => itemEvents(item, index, pieces)),
    { type: "response.completed", response },
  ];
  return namedEvents(events.map((event, sequence_number) => ({ ...event, sequence_number })));
}

const isToolSearch = ({ type }: JsonObject): boolean => string(type).startsWith("tool_search_");

/** A built-in tool is chosen by its type. */
function readChoice({ tool_choice }: JsonObject, tools: OwnTool[]): ModelRequest["toolChoice"] {
  const builtIn = tools.find(({ name, tool }) => name === object(tool_choice).type && tool.name === undefined);
  return builtIn ? { name: builtIn.name } : readToolChoice(tool_choice);
}

function refusalOf(body: JsonObject, messages: Message[], tools: OwnTool[]) {
  if (body.previous_response_id && conversationOf(body))
    return refused("'previous_response_id' and 'conversation' cannot be used together.");
  // The model goes on without the result of such a tool, and a container's shell answers itself.
  if (
    tools.some(({ tool }) => tool.async === true) ||
    objects(body.tools).some(({ environment }) => environment && object(environment).type !== "local")
  )
    return undefined;
  return unpairedCall(messages, { by: "id", answered: "later" });
}

function readItem(item: JsonObject, tools: OwnTool[]): Message {
  if (isCall(item)) return { role: "assistant", text: "", calls: [readCall(item, tools)] };
  if (isResult(item)) {
    const id = string(item.call_id ?? (item.type === "local_shell_call_output" ? item.id : undefined));
    return { role: "tool", text: contentText(without(item, "name", "namespace")), answers: { id } };
  }
  return { role: item.role ? readRole(item.role) : "assistant", text: contentText(item) };
}

/** Here each call is an item of its own; elsewhere one turn's text and calls are one message. */
function joinCalls(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (message.calls && last?.role === "assistant") {
      last.calls ??= [];
      last.calls.push(...message.calls);
    } else joined.push(message);
  }
  return joined;
}

function writeResponse(reply: FullReply, body: JsonObject): JsonObject {
  const content = [{ type: "output_text", text: reply.text, annotations: [], logprobs: [] }];
  const message = { id: newId("msg_"), type: "message", status: "completed", role: "assistant", content };
  const tools = ownTools(declaredTools(body, wholeInput(body)));
  const calls = [...searchItems(reply.calls, tools), ...reply.calls.map((call) => writeCall(call, tools))];
  const summary = [{ type: "summary_text", text: reply.reasoning ?? "" }];
  const thought =
    reply.reasoning && object(body.reasoning).summary ? [{ id: newId("rs_"), type: "reasoning", summary }] : [];
  const output = [...thought, ...(reply.text || calls.length === 0 ? [message] : []), ...calls];
  const response = {
    id: newId("resp_"),
    object: "response",
    created_at: epochSeconds(),
    status: "completed",
    background: body.background === true,
    ...(conversationOf(body) ? { conversation: { id: conversationOf(body) } } : {}),
    error: null,
    incomplete_details: null,
    instructions: body.instructions ?? null,
    metadata: body.metadata ?? {},
    model: reply.model,
    output,
    parallel_tool_calls: body.parallel_tool_calls !== false,
    previous_response_id: body.previous_response_id ?? null,
    temperature: body.temperature ?? 1,
    top_p: body.top_p ?? 1,
    text: body.text ?? { format: { type: "text" } },
    tool_choice: body.tool_choice ?? "auto",
    tools: body.tools ?? [],
    usage: responseUsage(reply.usage),
  };
  keepResponse(response, body);
  return response;
}

export function responseUsage({ input, output }: FullReply["usage"]): JsonObject {
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0 },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: input + output,
  };
}

/** The field of an item that comes in pieces. Other items come whole. */
const STREAMED: Record<string, string> = { message: "content", function_call: "arguments", custom_tool_call: "input" };

function itemEvents(item: JsonObject, output_index: number, pieces?: string[]): JsonObject[] {
  const field = STREAMED[string(item.type)];
  const begun = { ...item, status: "in_progress", ...(field && { [field]: field === "content" ? [] : "" }) };
  const inner =
    field === "content" ? textEvents(object(objects(item.content)[0]), pieces) : field ? callEvents(item, field) : [];
  return [
    { type: "response.output_item.added", output_index, item: begun },
    ...inner.map((event) => ({ ...event, item_id: string(item.id), output_index })),
    { type: "response.output_item.done", output_index, item },
  ];
}

function textEvents(part: JsonObject, pieces?: string[]): JsonObject[] {
  const text = string(part.text);
  const events: JsonObject[] = [
    { type: "response.content_part.added", part: { ...part, text: "" } },
    ...deltas(text, pieces).map((delta) => ({ type: "response.output_text.delta", delta, logprobs: [] })),
    { type: "response.output_text.done", text, logprobs: [] },
    { type: "response.content_part.done", part },
  ];
  return events.map((event) => ({ ...event, content_index: 0 }));
}

function callEvents(item: JsonObject, field: string): JsonObject[] {
  const kind = `response.${item.type}_${field}`;
  return [
    ...deltas(string(item[field])).map((delta) => ({ type: `${kind}.delta`, delta })),
    { type: `${kind}.done`, name: string(item.name), [field]: string(item[field]) },
  ];
}
