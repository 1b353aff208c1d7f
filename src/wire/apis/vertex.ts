import { unescape as decode } from "node:querystring";
import { without } from "../fields.ts";
import type { ModelApi } from "../model-api.ts";
import { anthropic } from "./anthropic.ts";
import { chatCompletions } from "./chat-completions.ts";
import { gemini } from "./gemini.ts";

const PATH = /\/publishers\/([^/]+)\/models\/([^/:]+):(rawPredict|streamRawPredict)$/;

/** Vertex passes a request on to another maker's model, in that maker's own body. Gemini has the same API on Vertex. */
function rawPredict(name: string, publisher: string, own: ModelApi): ModelApi {
  return {
    ...own,
    name,
    provider: gemini.provider,
    matches({ url }) {
      const [, maker, model] = PATH.exec(url.pathname) ?? [];
      return maker === publisher && model !== "count-tokens";
    },
    read(body, to) {
      const request = own.read(body, to);
      const [, , model = "", method] = PATH.exec(to.url.pathname) ?? [];
      return { ...request, model: decode(model), stream: request.stream || method === "streamRawPredict" };
    },
    path: (model) => `/publishers/${publisher}/models/${encodeURIComponent(model).replace("%40", "@")}:rawPredict`,
    plain(body, to) {
      const url = new URL(to.url);
      url.pathname = url.pathname.replace(":streamRawPredict", ":rawPredict");
      return { body: without(own.plain(body, to).body, "model"), url };
    },
  };
}

export const vertexAnthropic = rawPredict("vertex-anthropic", "anthropic", {
  ...anthropic,
  modelIn: "path",
  question: (prompt, model) => ({ ...anthropic.question(prompt, model), anthropic_version: "vertex-2023-10-16" }),
});

export const vertexChat = rawPredict("vertex-mistral", "mistralai", chatCompletions);
