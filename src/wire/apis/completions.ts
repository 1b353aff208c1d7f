import type { JsonObject } from "../../base/json.ts";
import { contentText } from "../content-text.ts";
import { list, objects, string, without } from "../fields.ts";
import { type FullReply, MalformedRequest, type ModelApi } from "../model-api.ts";
import { endedBy } from "../provider-reply.ts";
import { dataEvents, deltas, epochSeconds, newId } from "../write-reply.ts";
import { completionUsage, modelName, openAi, openAiError, readCompletionUsage } from "./openai-common.ts";

export const completions: ModelApi = {
  name: "openai-completions",
  provider: openAi,
  matches: ({ url }) => /(?<!\/chat)\/completions\/?$/.test(url.pathname),
  error: openAiError,

  read(body, { url }) {
    const prompts = list(body.prompt);
    // Token ids could hide a canary, so they are refused rather than read as no text.
    if (prompts.length === 0 || prompts.some((prompt) => typeof prompt !== "string")) {
      throw new MalformedRequest("'prompt' must be a string or an array of strings.");
    }
    return {
      model: modelName(body, url),
      stream: body.stream === true,
      messages: [{ role: "user", text: contentText([...prompts, body.suffix ?? null]) }],
      tools: [],
      hostedTools: [],
      toolChoice: "auto",
      parallelCalls: false,
    };
  },

  write: (reply, body) => ({
    ...envelope(reply),
    choices: list(body.prompt).map((_, index) => choice(reply.text, "stop", index)),
    usage: completionUsage(reply),
  }),

  stream(reply) {
    const head = envelope(reply);
    return dataEvents([
      ...deltas(reply.text, reply.pieces).map((text) => ({ ...head, choices: [choice(text, null)] })),
      { ...head, choices: [choice("", "stop")], usage: completionUsage(reply) },
      "[DONE]",
    ]);
  },

  path: () => "/completions",
  modelIn: "body",
  question: (prompt) => ({ prompt }),
  outputLimit: () => ["max_tokens"],
  answerKeys: ["choices"],

  readReply(body) {
    const [{ text, finish_reason } = { finish_reason: "error" }] = objects(body.choices);
    return endedBy(finish_reason, { text: string(text), calls: [], ...readCompletionUsage(body) });
  },

  plain: (body) => ({ body: without(body, "stream", "stream_options", "n", "best_of") }),
};

function envelope({ model }: FullReply): JsonObject {
  return { id: newId("cmpl-"), object: "text_completion", created: epochSeconds(), model };
}

function choice(text: string, finish: string | null, index = 0): JsonObject {
  return { text, index, logprobs: null, finish_reason: finish };
}
