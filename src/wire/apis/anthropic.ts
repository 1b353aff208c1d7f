import type { JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { argsText, list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import { type FullReply, type ModelApi, requireList } from "../model-api.ts";
import type { HostedTool, Message, ModelRequest, ToolCall } from "../neutral.ts";
import { endedBy, served } from "../provider-reply.ts";
import { refused, unpairedCall } from "../refusal.ts";
import { deltas, namedEvents, newId } from "../write-reply.ts";
import { schemaOfType } from "./app-run-tools.ts";
import {
  atServer,
  reachingAnywhere,
  SEARCH_OPTIONS,
  stayingWithProvider,
  toolsBuiltIn,
  withinDomains,
} from "./hosted-tools.ts";
import { calledDirectly, instructions, readFormat, readRole, readToolChoice, withTools } from "./openai-common.ts";

const ERRORS: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic: ModelApi = {
  name: "anthropic",
  provider: {
    hosts: ["api.anthropic.com"],
    baseUrlVariables: { ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "", ANTHROPIC_API_BASE: "" },
    keyVariables: ["ANTHROPIC_API_KEY"],
    keyHeaders: ["x-api-key"],
    headers: (key, _, own) => ({
      "anthropic-version": own["anthropic-version"] ?? "2023-06-01",
      ...(own["anthropic-beta"] && { "anthropic-beta": own["anthropic-beta"] }),
      ...(key && { "x-api-key": key }),
    }),
  },
  matches: ({ url, headers }) =>
    /\/v1\/messages\/?$/.test(url.pathname) || ("anthropic-version" in headers && url.pathname.endsWith("/messages")),

  error: (status, message) => ({
    type: "error",
    error: { type: ERRORS[status] ?? (status >= 500 ? "api_error" : "invalid_request_error"), message },
  }),

  read(body) {
    const messages = objects(requireList(body, "messages")).flatMap(readMessage);
    return {
      model: string(body.model),
      stream: body.stream === true,
      messages: [...instructions(body.system), ...messages],
      tools: objects(body.tools)
        .filter(runsInApp)
        .map((tool) =>
          offer({ name: string(tool.type), ...tool }, tool.input_schema ?? schemaOfType(string(tool.type))),
        ),
      hostedTools: [...readHostedTools(body), ...toolsBuiltIn(body, string(body.model))],
      toolChoice: readToolChoice(body.tool_choice),
      parallelCalls: object(body.tool_choice).disable_parallel_tool_use !== true,
      ...readFormat(object(body.output_config).format ?? body.output_format),
      ...readPrefill(objects(body.messages).at(-1)),
      ...(body.max_tokens == null
        ? refused("max_tokens: Field required")
        : unpairedCall(messages, { by: "id", answered: "at once" })),
    };
  },

  write: writeMessage,

  stream: (reply, body) => namedEvents(messageEvents(reply, body)),

  path: () => "/v1/messages",
  modelIn: "body",
  question: (content) => ({ messages: [{ role: "user", content }] }),
  outputLimit: () => ["max_tokens"],
  answerKeys: ["content"],

  readReply(body) {
    const usage = object(body.usage);
    // A compaction or an advisor is counted only among the iterations.
    const rounds = objects(usage.iterations).length > 0 ? objects(usage.iterations) : [usage];
    return endedBy(body.stop_reason, {
      text: objects(body.content)
        .map((block) => string(block.text))
        .join(""),
      calls: readCalls(body),
      ...served(body.model, {
        input: rounds.flatMap((one) => [
          one.input_tokens,
          one.cache_creation_input_tokens,
          one.cache_read_input_tokens,
        ]),
        output: rounds.map((one) => one.output_tokens),
      }),
    });
  },

  plain(body) {
    const rest = withoutThinking(without(body, "stream", "mcp_servers", "container", ...SEARCH_OPTIONS));
    return { body: withTools(rest, objects(body.tools).filter(runsInApp).map(calledDirectly)) };
  },
};

/** A neutral reply holds no signed thinking, which the provider would ask to see again beside a tool's result. */
export function withoutThinking(body: JsonObject): JsonObject {
  const management = object(body.context_management);
  const edits = objects(management.edits).filter(({ type }) => !string(type).startsWith("clear_thinking"));
  const rest = without(body, "thinking", "context_management");
  return edits.length > 0 ? { ...rest, context_management: { ...management, edits } } : rest;
}

export function messageEvents(reply: FullReply, body: JsonObject): JsonObject[] {
  const message = writeMessage(reply, body);
  const { stop_reason = null, usage = null } = message;
  const start = { ...message, content: [], stop_reason: null, usage: { ...object(usage), output_tokens: 1 } };
  return [
    { type: "message_start", message: start },
    ...objects(message.content).flatMap((block, index) => blockEvents(block, index, reply.pieces)),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
}

const runsInApp = ({ type }: JsonObject): boolean =>
  !type || /^(custom|bash|text_editor|computer|memory|browser_toolset|wait_)/.test(string(type));

/** These pick among the request's other tools, or ask another model. A toolset only configures its server. */
const NO_CHANNEL = /^(tool_search|advisor_|mcp_toolset)/;

function readHostedTools(body: JsonObject): HostedTool[] {
  const tools = objects(body.tools);
  const choice = object(body.tool_choice);
  const isOwnForced = choice.type === "tool" && tools.some((tool) => tool.name === choice.name && runsInApp(tool));
  if (choice.type === "none" || isOwnForced) return [];
  const servers = objects(body.mcp_servers).filter((server) => isEnabled(server, tools));
  return [
    ...tools.filter((tool) => !runsInApp(tool) && !NO_CHANNEL.test(string(tool.type))).map(readHostedTool),
    ...servers.map(({ url }) => atServer("mcp", url)),
  ];
}

function isEnabled(server: JsonObject, tools: JsonObject[]): boolean {
  const toolset = tools.find((tool) => tool.type === "mcp_toolset" && tool.mcp_server_name === server.name);
  const isOffByDefault = object(toolset?.default_config ?? server.tool_configuration).enabled === false;
  return !isOffByDefault || Object.values(object(toolset?.configs)).some((own) => object(own).enabled === true);
}

function readHostedTool(tool: JsonObject): HostedTool {
  const [type, name] = [string(tool.type), string(tool.name ?? tool.type)];
  if (type.startsWith("web_search")) return withinDomains(name, tool.allowed_domains);
  if (type.startsWith("web_fetch")) return { ...withinDomains(name, tool.allowed_domains), onlyThere: true };
  return type.startsWith("code_execution") ? stayingWithProvider(name) : reachingAnywhere(name);
}

function readPrefill(last: JsonObject | undefined): Pick<ModelRequest, "prefill"> {
  return last?.role === "assistant" ? { prefill: contentText(last.content) } : {};
}

function readCalls(message: JsonObject): ToolCall[] {
  return objects(message.content)
    .filter((block) => block.type === "tool_use")
    .map((block) => ({ id: string(block.id), name: string(block.name), args: readArgs(block.input) }));
}

function readMessage(message: JsonObject): Message[] {
  const results = objects(message.content)
    .filter((block) => block.type === "tool_result")
    .map((block): Message => ({ role: "tool", text: contentText(block), answers: { id: string(block.tool_use_id) } }));
  const text = contentText(
    list(message.content).filter((block) => !/^tool_(use|result)$/.test(string(object(block).type))),
  );
  const calls = readCalls(message);
  if (results.length > 0 && !text && calls.length === 0) return results;
  return [...results, { role: readRole(message.role), text, ...(calls.length > 0 && { calls }) }];
}

function writeMessage({ text, reasoning, calls, model, usage }: FullReply, body: JsonObject): JsonObject {
  const thinks = reasoning !== undefined && (object(body.thinking).type ?? "disabled") !== "disabled";
  const thought = thinks ? [{ type: "thinking", thinking: reasoning, signature: newId("") }] : [];
  const uses = calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: readArgs(args) }));
  return {
    id: newId("msg_"),
    type: "message",
    role: "assistant",
    model,
    content: [...thought, ...(text || uses.length === 0 ? [{ type: "text", text }] : []), ...uses],
    stop_reason: uses.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
    },
  };
}

function blockEvents(block: JsonObject, index: number, chosen?: string[]): JsonObject[] {
  // Text and thinking each come in a field that is named like their block.
  const kind = string(block.type);
  const isCall = kind === "tool_use";
  const pieces: JsonObject[] = isCall
    ? deltas(argsText(block.input ?? {})).map((partial_json) => ({ type: "input_json_delta", partial_json }))
    : deltas(string(block[kind]), chosen).map((text) => ({ type: `${kind}_delta`, [kind]: text }));
  return [
    { type: "content_block_start", index, content_block: isCall ? { ...block, input: {} } : { ...block, [kind]: "" } },
    ...pieces.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}
