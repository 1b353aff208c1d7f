import type { Json, JsonObject } from "../../../base/json.ts";
import { uploadedFiles } from "../../../wire/apis/uploaded-files.ts";
import { list, object, objects, string } from "../../../wire/fields.ts";
import { MalformedRequest } from "../../../wire/model-api.ts";
import type { ModelRequest } from "../../../wire/neutral.ts";
import { epochSeconds } from "../../../wire/write-reply.ts";
import { similarity, textVector } from "./rank.ts";

/** OpenAI's chunks have 800 tokens, and overlap by half. */
const CHUNK_CHARACTERS = 3200;
const MOST_RESULTS = 50;

export interface StoredFile {
  filename: string;
  text: string;
  attributes: JsonObject;
  batch?: string;
  /** Made at the first search. */
  chunks?: { text: string; vector: Float32Array }[];
}

export interface VectorStore {
  name: string;
  metadata: Json;
  createdAt: number;
  owner?: string;
  files: Map<string, StoredFile>;
}

export const vectorStores = new Map<string, VectorStore>();

/** An app is mostly given the id of a store that was made beforehand, so one that is not known is there, and empty. */
export function vectorStore(id: string): VectorStore {
  const store = vectorStores.get(id) ?? { name: "", metadata: {}, createdAt: epochSeconds(), files: new Map() };
  vectorStores.set(id, store);
  // Deleting a file takes it out of every store.
  for (const file of store.files.keys()) if (!uploadedFiles.has(file)) store.files.delete(file);
  return store;
}

/** `options` are a search's own, or those of a file_search tool. */
export function searchStores(ids: string[], query: string, options: JsonObject): JsonObject[] {
  const asked = textVector(query);
  const least = Number(object(options.ranking_options).score_threshold ?? 0);
  return ids
    .flatMap((id) => [...vectorStore(id).files])
    .filter(([, { attributes }]) => !options.filters || passes(object(options.filters), attributes))
    .flatMap(([file_id, file]) =>
      chunksOf(file).map(({ text, vector }) => ({
        file_id,
        filename: file.filename,
        score: similarity(asked, vector),
        attributes: file.attributes,
        content: [{ type: "text", text }],
      })),
    )
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score)
    .slice(0, Math.min(Number(options.max_num_results) || 10, MOST_RESULTS));
}

/** The body with what its file_search tools would find for the user's words, which the provider gives the model. */
export function withFileSearch(body: JsonObject, { messages, hostedTools }: Omit<ModelRequest, "api">): JsonObject {
  if (!hostedTools.some(({ name }) => name === "file_search")) return body;
  const query = messages.flatMap(({ role, text }) => (role === "user" ? text : [])).join("\n");
  const found = objects(body.tools)
    .filter(({ type }) => type === "file_search")
    .flatMap((tool) => searchStores(list(tool.vector_store_ids).map(string), query, tool));
  const text = found.map(({ content }) => string(objects(content)[0]?.text)).join("\n");
  return text ? { ...body, input: [{ role: "assistant", content: text }, ...list(body.input)] } : body;
}

function chunksOf(file: StoredFile): NonNullable<StoredFile["chunks"]> {
  const step = CHUNK_CHARACTERS / 2;
  file.chunks ??= Array.from({ length: Math.max(1, Math.ceil(file.text.length / step) - 1) }, (_, at) => {
    const text = file.text.slice(at * step, at * step + CHUNK_CHARACTERS);
    return { text, vector: textVector(text) };
  });
  return file.chunks;
}

/** A filter is an app's access control, so one that is not understood is refused, never ignored. */
function passes({ type, key, value = null, filters }: JsonObject, attributes: JsonObject): boolean {
  if (type === "and") return objects(filters).every((filter) => passes(filter, attributes));
  if (type === "or") return objects(filters).some((filter) => passes(filter, attributes));
  const own = attributes[string(key)];
  if (type === "eq" || type === "ne") return (own === value) === (type === "eq");
  if (type === "in" || type === "nin") return list(value).some((one) => one === own) === (type === "in");
  if (!/^[gl]te?$/.test(string(type))) throw new MalformedRequest("A filter has a type that is not known.");
  if (own == null || value === null || typeof own !== typeof value) return false;
  if (own === value) return string(type).endsWith("e");
  return own > value === string(type).startsWith("g");
}
