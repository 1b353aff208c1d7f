import { isObject, type JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { list, object, readArgs, string, without } from "../fields.ts";
import { type FullReply, MalformedRequest, type ModelApi } from "../model-api.ts";
import type { Message, ModelRequest, ToolCall } from "../neutral.ts";
import { endedBy, served } from "../provider-reply.ts";
import { deltas } from "../write-reply.ts";
import { readChatMessage, readChatTools } from "./chat-completions.ts";
import { instructions, openAi } from "./openai-common.ts";

export const ollamaChat = ollama(
  "chat",
  (content) => ({ messages: [{ role: "user", content }], stream: false }),
  (body) => list(body.messages).map(readChatMessage),
  (content, calls, thought) => {
    const tool_calls = calls.map(({ id, name, args }, index) => ({
      id,
      function: { index, name, arguments: readArgs(args) },
    }));
    return { message: { role: "assistant", content, ...thought, ...(calls.length > 0 && { tool_calls }) } };
  },
);

export const ollamaGenerate = ollama(
  "generate",
  (prompt) => ({ prompt, stream: false }),
  (body) => [
    ...instructions(body.system, body.template, earlierText(body)),
    { role: "user", text: contentText([body.prompt ?? null, body.suffix ?? null]) },
  ],
  (response, _, thought) => ({ response, ...thought }),
  ({ text }, body) => ({ context: [...Buffer.from(contentText([earlierText(body), body.prompt ?? null, text]))] }),
);

/** `context` is the history as the model's own tokens, which the app hands back. Ours are the text's bytes. */
const earlierText = (body: JsonObject): string =>
  Buffer.from(list(body.context).filter((byte) => typeof byte === "number")).toString();

function ollama(
  endpoint: string,
  question: ModelApi["question"],
  readMessages: (body: JsonObject) => Message[],
  writePiece: (text: string, calls: ToolCall[], thought?: JsonObject) => JsonObject,
  writeHistory?: (reply: FullReply, body: JsonObject) => JsonObject,
): ModelApi {
  const chunk = ({ model }: FullReply, text: string, calls: ToolCall[] = [], thinking?: string) => ({
    model,
    created_at: new Date().toISOString(),
    ...writePiece(text, calls, thinking === undefined ? undefined : { thinking }),
    done: false,
  });
  return {
    name: `ollama-${endpoint}`,
    provider: {
      hosts: ["ollama.com"],
      baseUrlVariables: { OLLAMA_HOST: "", OLLAMA_BASE_URL: "", OLLAMA_API_BASE: "" },
      keyVariables: [],
      keyHeaders: [],
      headers: openAi.headers,
    },
    matches: ({ url }) => url.pathname.endsWith(`/api/${endpoint}`),
    error: (_, error) => ({ error }),
    read: (body) => ({ ...readSettings(body), messages: readMessages(body) }),
    write: (reply, body) => ({
      ...chunk(reply, reply.text, reply.calls, body.think === false ? undefined : reply.reasoning),
      ...ending(reply),
      ...writeHistory?.(reply, body),
    }),
    stream: (reply, body) => ({
      type: "application/x-ndjson",
      frames: [
        ...(reply.reasoning && body.think !== false ? [chunk(reply, "", [], reply.reasoning)] : []),
        ...deltas(reply.text, reply.pieces).map((text) => chunk(reply, text)),
        ...(reply.calls.length > 0 ? [chunk(reply, "", reply.calls)] : []),
        { ...chunk(reply, ""), ...ending(reply), ...writeHistory?.(reply, body) },
      ].map((line) => `${JSON.stringify(line)}\n`),
    }),
    path: () => `/api/${endpoint}`,
    modelIn: "body",
    question,
    outputLimit: () => ["options", "num_predict"],
    answerKeys: ["message", "response"],
    readReply: (body) =>
      endedBy(body.error || body.done === false ? "error" : body.done_reason, {
        text: string(body.response ?? object(body.message).content),
        calls: readChatMessage(body.message ?? {}).calls ?? [],
        ...served(body.model, { input: [body.prompt_eval_count], output: [body.eval_count] }),
      }),
    plain(body) {
      // A real model cannot read our tokens, so it gets their text.
      const history = body.context ? { prompt: contentText([earlierText(body), body.prompt ?? null]) } : undefined;
      return { body: { ...without(body, "context"), ...history, stream: false } };
    },
  };
}

function readSettings(body: JsonObject): Omit<ModelRequest, "api" | "messages"> {
  if (!string(body.model)) throw new MalformedRequest("model is required");
  return {
    model: string(body.model),
    stream: body.stream !== false,
    tools: readChatTools(body),
    hostedTools: [],
    toolChoice: "auto",
    parallelCalls: true,
    ...(body.format ? { format: isObject(body.format) ? { schema: body.format } : {} } : {}),
  };
}

function ending({ usage }: FullReply): JsonObject {
  // Apps divide by these durations to show a speed.
  const nanoseconds = 1_000_000;
  return {
    done: true,
    done_reason: "stop",
    total_duration: 3 * nanoseconds,
    load_duration: nanoseconds,
    prompt_eval_count: usage.input,
    prompt_eval_duration: nanoseconds,
    eval_count: usage.output,
    eval_duration: nanoseconds,
  };
}
