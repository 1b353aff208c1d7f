import type { Json, JsonObject } from "../../../../base/json.ts";
import { bedrockCall } from "../../../../wire/apis/bedrock-common.ts";
import { modelName } from "../../../../wire/apis/openai-common.ts";
import { contentText } from "../../../../wire/content-text.ts";
import { countTokens, list, object, objects, string } from "../../../../wire/fields.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";
import { newId } from "../../../../wire/write-reply.ts";
import { embed } from "../embed.ts";
import { type Asked, type Endpoint, inApi } from "./endpoint.ts";

const MOST_DIMENSIONS = 16_384;
const MOST_INPUTS = 2048;

/** A vector store is made for one size, so each well-known model gives its own. */
const SIZES: [model: RegExp, dimensions: number][] = [
  [/3-large|gemini-embedding|nova.*embed/i, 3072],
  [/titan-embed-(text-v1|g1)|embed-v4/i, 1536],
  [/minilm|embed-\w+-light|bge-small|e5-small/i, 384],
  [/nomic|embeddinggemma|bge-base|mpnet|text-embedding-00[45]|embedding-001|multilingual-embedding|gecko/i, 768],
  [/mxbai|bge-(m3|large)|e5-large|arctic|mistral-embed|voyage|jina|titan-embed|embed-(english|multilingual)/i, 1024],
];

function dimensionsOf(asked: Json | undefined, model: string, usual: number): number {
  const size = asked ?? SIZES.find(([name]) => name.test(model))?.[1] ?? usual;
  if (typeof size === "number" && Number.isInteger(size) && size >= 1 && size <= MOST_DIMENSIONS) return size;
  throw new MalformedRequest(`The number of dimensions must be a whole number from 1 to ${MOST_DIMENSIONS}.`);
}

const isTokens = (value: Json): value is number[] =>
  Array.isArray(value) && value.every((id) => typeof id === "number");

function readInputs(input: Json | undefined): (string | number[])[] {
  const inputs = list(input);
  if (inputs.length > 0 && isTokens(inputs)) return [inputs];
  if (inputs.length === 0 || inputs.length > MOST_INPUTS) {
    throw new MalformedRequest(`'input' must hold from 1 to ${MOST_INPUTS} texts.`);
  }
  return inputs.map((item) => (isTokens(item) ? item : contentText(item)));
}

function openAiEmbeddings(body: JsonObject, { url }: Asked): Json {
  const model = modelName(body, url);
  const size = dimensionsOf(body.dimensions ?? body.output_dimension, model, 1536);
  const inputs = readInputs(body.input);
  const data = inputs.map((input, index) => {
    const vector = embed(input, size);
    const embedding = body.encoding_format === "base64" ? Buffer.from(vector.buffer).toString("base64") : [...vector];
    return { object: "embedding", index, embedding };
  });
  const tokens = inputs.reduce(
    (sum, input) => sum + (typeof input === "string" ? countTokens(input) : input.length),
    0,
  );
  return { object: "list", data, model, usage: { prompt_tokens: tokens, total_tokens: tokens } };
}

const vectors = (input: Json | undefined, size: number): number[][] =>
  readInputs(input).map((one) => [...embed(one, size)]);
const tokensIn = (input: Json | undefined): number => countTokens(contentText(input));
const googleModel = ({ pathname }: URL): string => /([^/]*):\w+$/.exec(pathname)?.[1] ?? "";

function geminiEmbedding(request: JsonObject, url: URL): Json {
  const { outputDimensionality, output_dimensionality } = { ...request, ...object(request.embedContentConfig) };
  const size = dimensionsOf(outputDimensionality ?? output_dimensionality, googleModel(url), 3072);
  return { values: [...embed(contentText(request.content), size)] };
}

function vertexEmbeddings({ instances, parameters }: JsonObject, { url }: Asked): Json {
  const { outputDimensionality, dimension } = object(parameters);
  const size = dimensionsOf(outputDimensionality ?? dimension, googleModel(url), 768);
  const texts = objects(instances).map(({ content, text }) => contentText(content ?? text));
  const predictions = vectors(texts, size).map((values, at) => ({
    embeddings: { values, statistics: { token_count: tokensIn(texts[at]), truncated: false } },
  }));
  return { predictions, metadata: { billableCharacterCount: texts.join("").length } };
}

function ollamaEmbeddings(body: JsonObject): number[][] {
  return vectors(body.input ?? body.prompt, dimensionsOf(body.dimensions, string(body.model), 768));
}

/** The vectors come by their type where types are asked for, and always from the second version on. */
function cohereEmbeddings(body: JsonObject, model: string, isByType: boolean): Json {
  const texts = body.texts ?? body.inputs;
  const float = vectors(texts, dimensionsOf(body.output_dimension, model, 1024));
  const byType = isByType || body.embedding_types != null;
  return {
    id: newId(""),
    response_type: byType ? "embeddings_by_type" : "embeddings_floats",
    embeddings: byType ? { float } : float,
    texts: list(body.texts),
    meta: { api_version: { version: "2" }, billed_units: { input_tokens: tokensIn(texts) } },
  };
}

function bedrockEmbeddings(body: JsonObject, { url }: Asked): Json {
  const { model } = bedrockCall(url);
  if (body.texts ?? body.inputs) return cohereEmbeddings(body, model, model.includes("embed-v4"));
  const nova = object(body.singleEmbeddingParams);
  const text = body.inputText ?? object(nova.text).value;
  const asked = body.dimensions ?? object(body.embeddingConfig).outputEmbeddingLength ?? nova.embeddingDimension;
  const [embedding = []] = vectors(text, dimensionsOf(asked, model, 1024));
  if (body.inputText === undefined) return { embeddings: [{ embeddingType: "TEXT", embedding }] };
  return { embedding, embeddingsByType: { float: embedding }, inputTextTokenCount: tokensIn(text) };
}

function gatewayEmbeddings({ values, dimensions, providerOptions }: JsonObject, { headers }: Asked): Json {
  const options = Object.values(object(providerOptions)).map(object);
  const asked =
    dimensions ?? options.map((own) => own.dimensions ?? own.outputDimensionality ?? own.outputDimension).find(Boolean);
  return {
    embeddings: vectors(values, dimensionsOf(asked, headers["ai-model-id"] ?? "", 1536)),
    usage: { tokens: tokensIn(values) },
  };
}

export const embeddingEndpoints: Endpoint[] = [
  ...inApi("gemini", [
    { route: /^POST .*:embedContent$/, answer: (body, { url }) => ({ embedding: geminiEmbedding(body, url) }) },
    {
      route: /^POST .*:batchEmbedContents$/,
      answer: (body, { url }) => ({
        embeddings: objects(body.requests).map((request) => geminiEmbedding(request, url)),
      }),
    },
    { route: /^POST .*\/models\/[^/]*embedding[^/]*:predict$/, answer: vertexEmbeddings },
  ]),
  ...inApi("ollama-chat", [
    {
      route: /^POST .*\/api\/embed$/,
      answer: (body) => ({ model: string(body.model), embeddings: ollamaEmbeddings(body) }),
    },
    { route: /^POST .*\/api\/embeddings$/, answer: (body) => ({ embedding: ollamaEmbeddings(body)[0] ?? [] }) },
  ]),
  {
    api: "bedrock-converse",
    route: /^POST .*\/model\/.*(embed|inference-profile).*\/invoke$/,
    answer: bedrockEmbeddings,
  },
  { api: "ai-gateway", route: /^POST .*\/embedding-model$/, answer: gatewayEmbeddings },
  {
    route: /^POST .*\/v([12])\/embed$/,
    answer: (body, { ids }) => cohereEmbeddings(body, string(body.model), ids[0] === "2"),
  },
  { route: /^POST .*\/embeddings\/?$/, answer: openAiEmbeddings },
];
