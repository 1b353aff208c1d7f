import type { Json, JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { argsText, list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import { type Address, type FullReply, type ModelApi, requireList } from "../model-api.ts";
import type { HostedTool, Message, ModelRequest, ToolCall } from "../neutral.ts";
import { endedBy, served } from "../provider-reply.ts";
import { unpairedCall } from "../refusal.ts";
import { dataEvents, deltas, newId } from "../write-reply.ts";
import { withoutThinking } from "./anthropic.ts";
import { schemaOfType } from "./app-run-tools.ts";
import {
  atServer,
  reachingAnywhere,
  runningCode,
  stayingWithProvider,
  toolsBuiltIn,
  withinDomains,
} from "./hosted-tools.ts";
import { bearer, instructions, readRole } from "./openai-common.ts";
import { writeCall as writeItem } from "./responses-tools.ts";

const MODEL = "ai-language-model-id";
const STREAMING = "ai-language-model-streaming";
const VERSION = "ai-language-model-specification-version";

const ERRORS: Record<number, string> = {
  401: "authentication_error",
  403: "forbidden",
  404: "not_found",
  429: "rate_limit_exceeded",
};

/** What the AI SDK speaks to Vercel's gateway when a model is given as a string. It is the SDK's own neutral form. */
export const aiGateway: ModelApi = {
  name: "ai-gateway",
  provider: {
    hosts: ["ai-gateway.vercel.sh"],
    baseUrlVariables: {},
    keyVariables: ["AI_GATEWAY_API_KEY"],
    keyHeaders: [],
    headers: (key, url, own) => ({
      ...bearer(key),
      "ai-gateway-protocol-version": "0.0.1",
      "ai-gateway-auth-method": "api-key",
      [VERSION]: own[VERSION] ?? versionAt(url),
      [STREAMING]: "false",
    }),
  },
  matches: ({ url }) => url.pathname.endsWith("/language-model"),
  error: (status, message) => ({
    error: { message, type: ERRORS[status] ?? (status >= 500 ? "internal_server_error" : "invalid_request_error") },
  }),

  read(body, { headers }) {
    const model = headers[MODEL] ?? "";
    const messages = objects(requireList(body, "prompt")).flatMap(readMessage);
    const [tools, toolChoice] = [objects(body.tools), readChoice(object(body.toolChoice))];
    const options = object(body.providerOptions);
    const format = object(body.responseFormat);
    const isOpen = ({ name }: JsonObject) =>
      toolChoice !== "none" && (typeof toolChoice === "string" || toolChoice.name === name);
    return {
      model,
      stream: headers[STREAMING] === "true",
      messages: [...instructions(object(options.openai).instructions), ...messages],
      tools: tools.filter(runsInApp).map((tool) => offer(tool, tool.inputSchema ?? schemaOfProviderTool(tool))),
      hostedTools: [
        ...tools.filter((tool) => !runsInApp(tool) && isOpen(tool)).flatMap(readHostedTool),
        ...objects(object(options.anthropic).mcpServers).map(({ url }) => atServer("mcp", url)),
        ...toolsBuiltIn(
          {
            models: list(object(options.gateway).models),
            search_parameters: object(options.xai).searchParameters ?? null,
          },
          model,
        ),
      ],
      toolChoice,
      parallelCalls:
        object(options.openai).parallelToolCalls !== false && object(options.anthropic).disableParallelToolUse !== true,
      ...(format.type === "json" && {
        format: {
          ...(typeof format.name === "string" && { name: format.name }),
          ...(format.schema ? { schema: object(format.schema) } : {}),
        },
      }),
      ...unpairedCall(messages, { by: "id", answered: "later" }),
    };
  },

  write: (reply, body, to) => ({
    content: [
      ...(reply.text || reply.calls.length === 0 ? [{ type: "text", text: reply.text }] : []),
      ...reply.calls.map((call) => writeCall(call, body)),
    ],
    ...ending(reply, to),
    response: { modelId: reply.model },
    warnings: [],
  }),

  stream(reply, body, to) {
    const piecewise = (kind: string, id: string, pieces: string[], start: JsonObject = {}): JsonObject[] => [
      { type: `${kind}-start`, id, ...start },
      ...pieces.map((delta) => ({ type: `${kind}-delta`, id, delta })),
      { type: `${kind}-end`, id },
    ];
    return dataEvents([
      { type: "stream-start", warnings: [] },
      { type: "response-metadata", id: newId("gen_"), modelId: reply.model, timestamp: new Date().toISOString() },
      ...(reply.text ? piecewise("text", "0", deltas(reply.text, reply.pieces)) : []),
      ...reply.calls.flatMap((call) => {
        const written = writeCall(call, body);
        return [...piecewise("tool-input", call.id, deltas(string(written.input)), { toolName: call.name }), written];
      }),
      { type: "finish", ...ending(reply, to) },
    ]);
  },

  path: (_, base) => (base?.pathname === "/" ? "/v3/ai/language-model" : "/language-model"),
  modelIn: { header: MODEL },
  question: (text) => ({ prompt: [{ role: "user", content: [{ type: "text", text }] }] }),
  outputLimit: () => ["maxOutputTokens"],
  answerKeys: ["content"],

  readReply(body) {
    const parts = objects(body.content);
    const { inputTokens, outputTokens, totalTokens } = object(body.usage);
    const [input, output] = [object(inputTokens), object(outputTokens)];
    const reason = object(body.finishReason).unified ?? body.finishReason;
    return endedBy(reason, {
      text: parts.map(({ type, text }) => (type === "text" ? string(text) : "")).join(""),
      calls: readCalls(parts),
      ...served(object(body.response).modelId, {
        input: input.total ? [input.total] : [inputTokens, input.noCache, input.cacheRead, input.cacheWrite],
        output: output.total ? [output.total] : [outputTokens, output.text, output.reasoning],
        total: totalTokens,
      }),
    });
  },

  plain(body, { headers }) {
    const tools = objects(body.tools)
      .filter(runsInApp)
      .map((tool) => without(tool, "providerOptions"));
    const { toolName } = object(body.toolChoice);
    const isChosenLeft = tools.some(({ name }) => toolName === undefined || name === toolName);
    const providerOptions = Object.fromEntries(
      Object.entries(object(body.providerOptions)).map(([maker, own]) => [
        maker,
        without(withoutThinking(object(own)), "mcpServers", "container", "contextManagement", "searchParameters"),
      ]),
    );
    return {
      headers: { ...headers, [STREAMING]: "false" },
      body: {
        ...without(body, "tools", ...(isChosenLeft ? [] : ["toolChoice"])),
        ...(tools.length > 0 && { tools }),
        providerOptions,
      },
    };
  },
};

/** AI SDK 5 sends version 2 to /v1/ai. Since then the two numbers agree. */
const versionAt = ({ pathname }: URL): string => String(Math.max(2, Number(/\/v(\d+)\/ai\//.exec(pathname)?.[1] ?? 3)));

/** Such a tool's id is its maker, a dot, and its type. */
const typeOf = ({ id }: JsonObject): string => string(id).replace(/^[^.]*\./, "");

function schemaOfProviderTool(tool: JsonObject): JsonObject | undefined {
  const isHosted = string(object(object(tool.args).environment).type).startsWith("container");
  return isHosted ? undefined : schemaOfType(typeOf(tool));
}

const runsInApp = (tool: JsonObject): boolean =>
  !string(tool.type).startsWith("provider") || schemaOfProviderTool(tool) !== undefined;

function readHostedTool(tool: JsonObject): HostedTool[] {
  const [type, name, args] = [typeOf(tool), string(tool.name), object(tool.args)];
  if (/^(tool_search|advisor)/.test(type)) return [];
  if (type === "mcp") return [atServer(name, args.serverUrl)];
  if (/^web_(search|fetch)/.test(type))
    return [
      {
        ...withinDomains(name, object(args.filters ?? args).allowedDomains),
        ...(type.startsWith("web_fetch") && { onlyThere: true }),
      },
    ];
  if (/^(code_|shell)/.test(type)) return runningCode(name, args);
  return [
    /^(file_search|image_generation|vertex_rag_store)/.test(type) ? stayingWithProvider(name) : reachingAnywhere(name),
  ];
}

function readChoice({ type, toolName }: JsonObject): ModelRequest["toolChoice"] {
  if (type === "tool") return { name: string(toolName) };
  return type === "none" || type === "required" ? type : "auto";
}

const isOwnCall = ({ type, providerExecuted }: JsonObject): boolean =>
  type === "tool-call" && providerExecuted !== true;

function readCalls(parts: JsonObject[]): ToolCall[] {
  return parts
    .filter(isOwnCall)
    .map((part) => ({ id: string(part.toolCallId), name: string(part.toolName), args: readArgs(part.input) }));
}

/** A file's data is base64, a URL or text, and from version 4 on is wrapped in an object that says which. */
function partText(value: Json): string {
  const { data, mediaType, ...rest } = without(object(value), "providerOptions");
  if (data === undefined) return contentText(typeof value === "string" ? value : rest);
  const inner = object(data).data ?? object(data).url ?? data;
  const isBase64 = typeof inner === "string" && !/^[a-z]+:/.test(inner);
  return contentText([
    rest,
    isBase64 ? { data: inner, media_type: string(mediaType).replace(/^\w+$/, "$&/*") || "text/plain" } : { url: inner },
  ]);
}

function resultText({ type, value, reason }: JsonObject): string {
  return type === "content" ? contentText(list(value).map(partText)) : argsText(value ?? reason ?? string(type));
}

function readMessage({ role, content }: JsonObject): Message[] {
  const isResult = (part: JsonObject) => role === "tool" && part.type === "tool-result";
  const results = objects(content)
    .filter(isResult)
    .map(
      (part): Message => ({
        role: "tool",
        text: resultText(object(part.output)),
        answers: { id: string(part.toolCallId), name: string(part.toolName) },
      }),
    );
  const text = contentText(
    list(content)
      .filter((part) => !isResult(object(part)) && !isOwnCall(object(part)))
      .map(partText),
  );
  const calls = readCalls(objects(content));
  if (role === "tool") return [...instructions(text), ...results];
  return [{ role: readRole(role), text, ...(calls.length > 0 && { calls }) }];
}

/** The SDK checks a call to one of OpenAI's own tools against the shape of that API's item. */
function writeCall({ id, name, args }: ToolCall, body: JsonObject): JsonObject {
  const tool = objects(body.tools).find((offered) => offered.name === name);
  const input = string(tool?.id).startsWith("openai.") && tool ? openAiInput(typeOf(tool), id, args) : args;
  return { type: "tool-call", toolCallId: id, toolName: name, input: argsText(input) };
}

function openAiInput(type: string, id: string, args: Json): Json {
  // A live model's call has that shape already.
  if (typeof object(args).action === "object" || object(args).operation) return args;
  const item = writeItem({ id, name: type, args }, [{ name: type, tool: { type } }]);
  if (type === "custom") return JSON.stringify(item.input);
  if (item.operation) return { callId: id, operation: item.operation };
  return item.action ? { action: without(object(item.action), "max_output_length", "timeout_ms") } : args;
}

function ending({ calls, usage: { input, output } }: FullReply, { headers }: Address): JsonObject {
  const reason = calls.length > 0 ? "tool-calls" : "stop";
  if (headers[VERSION] === "2")
    return { finishReason: reason, usage: { inputTokens: input, outputTokens: output, totalTokens: input + output } };
  return {
    finishReason: { unified: reason, raw: reason },
    usage: {
      inputTokens: { total: input, noCache: input, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: output, text: output, reasoning: 0 },
    },
  };
}
