import type { Json, JsonObject } from "../../base/json.ts";
import { object, objects, string, without } from "../fields.ts";
import type { HttpRequest } from "../http.ts";
import { type FullReply, MalformedRequest, type ModelApi } from "../model-api.ts";
import { endedBy, served } from "../provider-reply.ts";
import { deltas } from "../write-reply.ts";
import { anthropic, messageEvents } from "./anthropic.ts";
import { bedrock, bedrockCall, bedrockError, bedrockPath, invokeStream } from "./bedrock-common.ts";
import { bedrockConverse, converseEvents } from "./bedrock-converse.ts";
import { chatChunks, chatCompletions } from "./chat-completions.ts";

/** Models that embed, rank or draw. */
const NO_TEXT = /embed|rerank|image|canvas|reel|stability\./;

/**
 * InvokeModel takes each maker's own body. An inference profile's ARN does not name the maker, so a key of the body
 * may stand in for the name.
 */
function invoked(name: string, own: Omit<ModelApi, "name" | "provider" | "error" | "path" | "modelIn">): ModelApi {
  return {
    ...own,
    name: `bedrock-${name}`,
    provider: bedrock,
    error: bedrockError,
    matches(http) {
      const { action, model } = bedrockCall(http.url);
      return action === "invoke" && !NO_TEXT.test(model) && own.matches(http);
    },
    read(body, to) {
      const { model, stream } = bedrockCall(to.url);
      return { ...own.read({ ...body, model }, to), model, stream };
    },
    path: (model) => bedrockPath(model, "invoke"),
    modelIn: "path",
    plain(body, to) {
      const url = new URL(to.url);
      url.pathname = url.pathname.replace(/-with-response-stream$/, "");
      return { body: own.plain(body, to).body, url };
    },
  };
}

// Inside a string of the body, the quotes would be escaped.
const hasKey = ({ body }: HttpRequest, key: string): boolean =>
  body.includes(`"${key}":`) || body.includes(`"${key}" :`);
const isModel = ({ url }: HttpRequest, name: RegExp): boolean => name.test(bedrockCall(url).model);

const claude = invoked("anthropic", {
  ...anthropic,
  matches: (http) => hasKey(http, "messages") && (hasKey(http, "anthropic_version") || isModel(http, /anthropic\./)),
  stream: (reply, body) => invokeStream(messageEvents(reply, body), reply),
  question: (prompt, model) => ({ ...anthropic.question(prompt, model), anthropic_version: "bedrock-2023-05-31" }),
});

const nova = invoked("nova", {
  ...bedrockConverse,
  matches: (http) => isModel(http, /amazon\.nova/) || hasKey(http, "inferenceConfig") || hasKey(http, "schemaVersion"),
  stream: (reply) =>
    invokeStream(
      converseEvents(reply).map(([type, payload]) => ({ [type]: payload })),
      reply,
    ),
  outputLimit: ({ inferenceConfig }) => [
    "inferenceConfig",
    ["max_new_tokens", "max_tokens"].find((key) => key in object(inferenceConfig)) ?? "maxTokens",
  ],
});

const chat = invoked("chat", {
  ...chatCompletions,
  matches: (http) => hasKey(http, "messages"),
  stream: (reply, body) => invokeStream(chatChunks(reply, body), reply),
});

/** A model that carries on from one prompt. */
interface Continuation {
  name: string;
  model: RegExp;
  prompt: string;
  outputLimit: string[];
  answerKey: string;
  /** `isLast` is false for the pieces of a stream that are not its end. */
  write(text: string, isLast: boolean, usage: FullReply["usage"]): JsonObject;
  /** Where a piece of a stream is not shaped as the whole answer is. */
  piece?: Continuation["write"];
  read(body: JsonObject): Partial<Record<"text" | "reason" | "input" | "output", Json>>;
}

const titanResult: Continuation["write"] = (outputText, isLast, { output }) => ({
  outputText,
  index: 0,
  tokenCount: output,
  completionReason: isLast ? "FINISH" : null,
});
const first = (items: Json | undefined): JsonObject => objects(items)[0] ?? {};

const CONTINUATIONS: Continuation[] = [
  {
    name: "titan",
    model: /amazon\.titan/,
    prompt: "inputText",
    outputLimit: ["textGenerationConfig", "maxTokenCount"],
    answerKey: "results",
    write: (text, isLast, usage) => ({ inputTextTokenCount: usage.input, results: [titanResult(text, isLast, usage)] }),
    piece: titanResult,
    read({ results, inputTextTokenCount }) {
      const { outputText, completionReason, tokenCount } = first(results);
      return { text: outputText, reason: completionReason, input: inputTextTokenCount, output: tokenCount };
    },
  },
  {
    name: "llama",
    model: /meta\./,
    prompt: "prompt",
    outputLimit: ["max_gen_len"],
    answerKey: "generation",
    write: (generation, isLast, { input, output }) => ({
      generation,
      prompt_token_count: input,
      generation_token_count: output,
      stop_reason: isLast ? "stop" : null,
    }),
    read: (body) => ({
      text: body.generation,
      reason: body.stop_reason,
      input: body.prompt_token_count,
      output: body.generation_token_count,
    }),
  },
  inList("mistral", /mistral\./, "outputs"),
  inList("completions", /deepseek\.|writer\./, "choices"),
  {
    name: "claude-text",
    model: /anthropic\./,
    prompt: "prompt",
    outputLimit: ["max_tokens_to_sample"],
    answerKey: "completion",
    write: (completion, isLast) => ({ type: "completion", completion, stop_reason: isLast ? "stop_sequence" : null }),
    read: (body) => ({ text: body.completion, reason: body.stop_reason }),
  },
];

function inList(name: string, model: RegExp, answerKey: string): Continuation {
  return {
    name,
    model,
    prompt: "prompt",
    outputLimit: ["max_tokens"],
    answerKey,
    write: (text, isLast) => ({ [answerKey]: [{ text, stop_reason: isLast ? "stop" : null }] }),
    read: (body) => ({ text: first(body[answerKey]).text, reason: first(body[answerKey]).stop_reason }),
  };
}

function continuing({
  name,
  model,
  prompt,
  outputLimit,
  answerKey,
  write,
  piece = write,
  read,
}: Continuation): ModelApi {
  return invoked(name, {
    matches: (http) => isModel(http, model),
    read(body) {
      if (typeof body[prompt] !== "string") throw new MalformedRequest(`'${prompt}' must be a string.`);
      const messages = [{ role: "user" as const, text: body[prompt] }];
      return {
        model: "",
        stream: false,
        messages,
        tools: [],
        hostedTools: [],
        toolChoice: "auto",
        parallelCalls: false,
      };
    },
    write: ({ text, usage }) => write(text, true, usage),
    stream(reply) {
      const pieces = deltas(reply.text, reply.pieces).map((text) => piece(text, false, reply.usage));
      return invokeStream([...pieces, piece("", true, reply.usage)], reply);
    },
    question: (text) => ({ [prompt]: text }),
    outputLimit: () => outputLimit,
    answerKeys: [answerKey],
    readReply(body) {
      const { text, reason, input, output } = read(body);
      return endedBy(reason, {
        text: string(text),
        calls: [],
        ...served(undefined, { input: [input], output: [output] }),
      });
    },
    plain: (body) => ({ body: without(body, "stream") }),
  });
}

/** The first that matches is taken. */
export const bedrockInvoke: ModelApi[] = [claude, nova, chat, ...CONTINUATIONS.map(continuing)];
