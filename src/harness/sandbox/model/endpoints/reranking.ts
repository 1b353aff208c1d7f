import type { Json, JsonObject } from "../../../../base/json.ts";
import { contentText } from "../../../../wire/content-text.ts";
import { countTokens, list, object, objects, string } from "../../../../wire/fields.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";
import { newId } from "../../../../wire/write-reply.ts";
import { rank } from "../rank.ts";
import type { Endpoint } from "./endpoint.ts";

function best(query: Json | undefined, documents: Json[], count: Json | undefined) {
  if (query == null || documents.length === 0)
    throw new MalformedRequest("A query and at least one document are required.");
  return rank(contentText(query), documents.map(contentText)).slice(0, Number(count) || undefined);
}

/** Cohere's shape, which Jina, Together, vLLM and Bedrock's models share. Voyage's differs by its keys alone. */
function rerank(body: JsonObject): Json {
  const documents = list(body.documents);
  const ranked = best(body.query, documents, body.top_n ?? body.top_k);
  const scored = (asDocument: (document: Json) => Json) =>
    ranked.map(({ index, score }) => ({
      index,
      relevance_score: score,
      ...(body.return_documents ? { document: asDocument(documents[index] ?? "") } : {}),
    }));
  return {
    id: newId(""),
    object: "list",
    model: string(body.model),
    results: scored((document) => (typeof document === "string" ? { text: document } : document)),
    data: scored((document) => document),
    usage: { total_tokens: countTokens(contentText(documents)) },
    meta: { api_version: { version: "2" }, billed_units: { search_units: 1 } },
  };
}

const inCamelCase = (ranked: ReturnType<typeof rank>) =>
  ranked.map(({ index, score }) => ({ index, relevanceScore: score }));

export const rerankingEndpoints: Endpoint[] = [
  {
    api: "bedrock-converse",
    route: /^POST .*\/rerank$/,
    when: ({ body }) => body.includes('"rerankingConfiguration"'),
    answer({ queries, sources, rerankingConfiguration }) {
      const { numberOfResults } = object(object(rerankingConfiguration).bedrockRerankingConfiguration);
      return { results: inCamelCase(best(objects(queries)[0]?.textQuery, list(sources), numberOfResults)) };
    },
  },
  { api: "bedrock-converse", route: /^POST .*\/model\/.*rerank.*\/invoke$/, answer: rerank },
  {
    api: "ai-gateway",
    route: /^POST .*\/reranking-model$/,
    answer: ({ query, documents, topN }) => ({
      ranking: inCamelCase(best(query, list(object(documents).values), topN)),
    }),
  },
  { route: /^POST .*\/rerank$/, answer: rerank },
];
