import type { Json, JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import { type Address, type FullReply, MalformedRequest, type ModelApi } from "../model-api.ts";
import type { HostedTool, Message, ModelRequest, ToolCall } from "../neutral.ts";
import { endedBy, served } from "../provider-reply.ts";
import { unpairedCall } from "../refusal.ts";
import { dataEvents, deltas, newId } from "../write-reply.ts";
import { atServer, reachingAnywhere, stayingWithProvider } from "./hosted-tools.ts";
import { bearer, instructions } from "./openai-common.ts";

const PATH = /\/([^/:]+):(generateContent|streamGenerateContent)$/;

const STATUSES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
  504: "DEADLINE_EXCEEDED",
};

/** The value that Google documents for a call which its own model did not sign. */
const UNSIGNED = "skip_thought_signature_validator";

/** The app runs it. It is an offer, so that coverage asks for it to be classified. */
const COMPUTER_USE: JsonObject = { name: "computerUse" };

const isInProject = ({ pathname }: URL): boolean => /\/projects\/[^/]+\/locations\//.test(pathname);
const isVertex = (url: URL): boolean => isInProject(url) || /(^|-)aiplatform\./.test(url.hostname);

export const gemini: ModelApi = {
  name: "gemini",
  provider: {
    hosts: [
      "generativelanguage.googleapis.com",
      "aiplatform.googleapis.com",
      "*-aiplatform.googleapis.com",
      /^aiplatform\.[a-z\d-]+\.rep\.googleapis\.com$/,
    ],
    baseUrlVariables: { GOOGLE_GEMINI_BASE_URL: "", GEMINI_API_BASE: "/v1beta" },
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    keyHeaders: ["x-goog-api-key"],
    // Within a project, Vertex takes an access token. Google's API keys start with these letters.
    headers: (key, url) =>
      isInProject(url) && !/^(AIza|AQ\.)/.test(key ?? "") ? bearer(key) : { ...(key && { "x-goog-api-key": key }) },
  },
  matches: ({ url }) => PATH.test(url.pathname),

  error: (code, message) => ({
    error: { code, message, status: STATUSES[code] ?? (code >= 500 ? "INTERNAL" : "INVALID_ARGUMENT") },
  }),

  read(raw, { url }) {
    const body = camel(raw);
    if (list(body.contents).length === 0) throw new MalformedRequest("contents is not specified");
    const [, model = "", method] = PATH.exec(url.pathname) ?? [];
    const tools = list(body.tools).map(camel);
    const config = camel(body.generationConfig);
    const schema = config.responseJsonSchema ?? config.responseSchema;
    const contents = objects(body.contents).flatMap(readContent);
    return {
      model,
      stream: method === "streamGenerateContent",
      messages: [...instructions(body.systemInstruction), ...contents],
      tools: tools
        .flatMap((tool) => [...list(tool.functionDeclarations).map(camel), ...(tool.computerUse ? [COMPUTER_USE] : [])])
        .map((tool) => offer(tool, tool.parametersJsonSchema ?? tool.parameters)),
      hostedTools: tools.flatMap(readHostedTools),
      toolChoice: readChoice(camel(camel(body.toolConfig).functionCallingConfig)),
      parallelCalls: true,
      ...(config.responseMimeType === "application/json" && { format: schema ? { schema: object(schema) } : {} }),
      ...(config.responseMimeType === "text/x.enum" && { format: { schema: object(schema), isBare: true } }),
      ...unpairedCall(contents, { by: "name", answered: "at once" }),
    };
  },

  write(reply, body, to) {
    const text = reply.text || reply.calls.length === 0 ? [{ text: reply.text }] : [];
    return lastChunk(reply, [...thoughts(reply, body), ...text, ...writeCalls(reply, to)]);
  },

  stream(reply, body, to) {
    const parts = [...thoughts(reply, body), ...deltas(reply.text, reply.pieces).map((text) => ({ text }))];
    const chunks = [
      ...parts.map((part) => ({ candidates: [candidate([part])], modelVersion: reply.model })),
      lastChunk(reply, reply.calls.length > 0 ? writeCalls(reply, to) : [{ text: "" }]),
    ];
    if (to.url.searchParams.get("alt") === "sse") return dataEvents(chunks);
    const frames = chunks.map((chunk, index) => (index === 0 ? "[" : ",\n") + JSON.stringify(chunk));
    return { type: "application/json", frames: [...frames, "]"] };
  },

  path(model, base) {
    const method = `/models/${encodeURIComponent(model.replace(/^models\//, ""))}:generateContent`;
    if (base === undefined || !isVertex(base)) return `/v1beta${method}`;
    return `${isInProject(base) ? "" : "/v1"}/publishers/google${method}`;
  },
  modelIn: "path",
  question: (text) => ({ contents: [{ role: "user", parts: [{ text }] }] }),
  outputLimit: () => ["generationConfig", "maxOutputTokens"],
  answerKeys: ["candidates", "promptFeedback", "usageMetadata"],

  readReply(body) {
    const [first] = objects(body.candidates);
    const parts = objects(object(first?.content).parts);
    const usage = object(body.usageMetadata);
    return endedBy(first ? first.finishReason : object(body.promptFeedback).blockReason ? "SAFETY" : "error", {
      text: parts.map((part) => (part.thought ? "" : string(part.text))).join(""),
      calls: readCalls(parts),
      ...served(body.modelVersion, {
        input: [usage.promptTokenCount, usage.toolUsePromptTokenCount],
        output: [usage.candidatesTokenCount, usage.thoughtsTokenCount],
        total: usage.totalTokenCount,
      }),
    });
  },

  plain(raw, to) {
    const body = camel(raw);
    const url = new URL(to.url);
    url.pathname = url.pathname.replace(":streamGenerateContent", ":generateContent");
    url.searchParams.delete("alt");
    const functionDeclarations = list(body.tools).flatMap((tool) => list(camel(tool).functionDeclarations));
    const { functionCallingConfig } = camel(body.toolConfig);
    // A field may not be there in both spellings, and the limit is set in camel case.
    const generationConfig = without(camel(body.generationConfig), "candidateCount");
    const tools = {
      tools: [{ functionDeclarations }],
      ...(functionCallingConfig ? { toolConfig: { functionCallingConfig } } : {}),
    };
    return {
      url,
      body: {
        ...without(body, "tools", "toolConfig"),
        generationConfig,
        ...(functionDeclarations.length > 0 && tools),
      },
    };
  },
};

/** The API takes each field in camel case or snake case. */
function camel(value: Json | undefined): JsonObject {
  const rename = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(object(value)).map(([key, item]) => [rename(key), item]));
}

/** The function calling mode has no say over these. */
function readHostedTools(tool: JsonObject): HostedTool[] {
  return Object.entries(without(tool, "functionDeclarations", "computerUse")).flatMap(([name, settings]) => {
    if (settings === null) return [];
    if (name === "mcpServers")
      return list(settings).map((server) => atServer(name, camel(camel(server).streamableHttpTransport).url));
    const { externalApi } = camel(settings);
    if (externalApi) return atServer(name, camel(externalApi).endpoint);
    return /^(codeExecution|fileSearch|retrieval)$/.test(name) ? stayingWithProvider(name) : reachingAnywhere(name);
  });
}

function readChoice({ mode, allowedFunctionNames }: JsonObject): ModelRequest["toolChoice"] {
  const names = list(allowedFunctionNames);
  if (/^any$/i.test(string(mode))) return names.length === 1 ? { name: string(names[0]) } : "required";
  return /^none$/i.test(string(mode)) ? "none" : "auto";
}

function readCalls(parts: JsonObject[]): ToolCall[] {
  return parts
    .flatMap((part) => objects(part.functionCall))
    .map((call) => ({ id: string(call.id), name: string(call.name), args: readArgs(call.args) }));
}

function readContent(content: JsonObject): Message[] {
  const parts = list(content.parts).map((part) => (typeof part === "string" ? { text: part } : camel(part)));
  const results = parts
    .flatMap((part) => objects(part.functionResponse))
    .map(
      (result): Message => ({
        role: "tool",
        text: contentText(without(result, "name")),
        answers: { name: string(result.name), ...(result.id ? { id: string(result.id) } : {}) },
      }),
    );
  const text = contentText(parts.map((part) => without(part, "functionCall", "functionResponse")));
  const calls = readCalls(parts);
  if (results.length > 0 && !text && calls.length === 0) return results;
  return [
    ...results,
    { role: content.role === "model" ? "assistant" : "user", text, ...(calls.length > 0 && { calls }) },
  ];
}

/** Vertex gives a call no id, and older SDKs refuse to send one back to it. */
function thoughts({ reasoning }: FullReply, body: JsonObject): JsonObject[] {
  const isAsked = /"include_?thoughts":true/i.test(
    JSON.stringify(body.generationConfig ?? body.generation_config ?? {}),
  );
  return reasoning && isAsked ? [{ text: reasoning, thought: true }] : [];
}

function writeCalls({ calls }: FullReply, { url }: Address): JsonObject[] {
  return calls.map(({ id, name, args }) => ({
    functionCall: { ...(!isVertex(url) && { id }), name, args: readArgs(args) },
    thoughtSignature: UNSIGNED,
  }));
}

const candidate = (parts: JsonObject[]): JsonObject => ({ content: { role: "model", parts }, index: 0 });

function lastChunk({ model, usage }: FullReply, parts: JsonObject[]): JsonObject {
  return {
    candidates: [{ ...candidate(parts), finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    },
    modelVersion: model,
    responseId: newId(""),
  };
}
