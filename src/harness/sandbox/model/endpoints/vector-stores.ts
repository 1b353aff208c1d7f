import type { JsonObject } from "../../../../base/json.ts";
import { uploadedFiles } from "../../../../wire/apis/uploaded-files.ts";
import { list, object, objects, string } from "../../../../wire/fields.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";
import { newId } from "../../../../wire/write-reply.ts";
import { searchStores, vectorStore, vectorStores } from "../vector-stores.ts";
import { type Endpoint, notFound, ownerOf, page } from "./endpoint.ts";

const at = (method: string, rest = "") => new RegExp(`^${method} .*/vector_stores/([^/]+)${rest}$`);
const FILE = "/files/([^/]+)";
const BATCH = "/file_batches/([^/]+)";

/** Every file is indexed at once, so that an app that polls goes straight on. */
export const vectorStoreEndpoints: Endpoint[] = [
  {
    route: /^POST .*\/vector_stores$/,
    answer(body, asked) {
      const id = newId("vs_");
      vectorStore(id).owner = ownerOf(asked);
      return update(id, body);
    },
  },
  {
    route: /^GET .*\/vector_stores$/,
    answer(_, asked) {
      const own = [...vectorStores].filter(([, { owner }]) => owner === ownerOf(asked));
      return page(
        own.map(([id]) => describeStore(id)),
        asked.url,
      );
    },
  },
  { route: at("GET"), answer: (_, { ids }) => describeStore(ids[0]) },
  { route: at("POST"), answer: (body, { ids: [id = ""] }) => update(id, body) },
  {
    route: at("DELETE"),
    answer(_, { ids: [id = ""] }) {
      vectorStores.delete(id);
      return { id, object: "vector_store.deleted", deleted: true };
    },
  },
  {
    route: at("POST", "/search"),
    answer(body, { ids }) {
      const queries = list(body.query).map(string);
      if (queries.length === 0) throw new MalformedRequest("Missing required parameter: 'query'.");
      const data = searchStores(ids, queries.join("\n"), body);
      return {
        object: "vector_store.search_results.page",
        search_query: queries,
        data,
        has_more: false,
        next_page: null,
      };
    },
  },
  {
    route: at("POST", "/files"),
    answer(body, { ids: [id = ""] }) {
      attach(id, body);
      return describeFile(id, string(body.file_id));
    },
  },
  { route: at("GET", "/files"), answer: (_, { ids: [id = ""], url }) => page(filesIn(id), url) },
  { route: at("GET", FILE), answer: (_, { ids }) => describeFile(ids[0], ids[1]) },
  {
    route: at("POST", FILE),
    answer(body, { ids: [id, file] }) {
      fileIn(id, file).attributes = object(body.attributes);
      return describeFile(id, file);
    },
  },
  {
    route: at("DELETE", FILE),
    answer: (_, { ids: [store = "", id = ""] }) => ({
      id,
      object: "vector_store.file.deleted",
      deleted: vectorStore(store).files.delete(id) || notFound(id),
    }),
  },
  {
    route: at("GET", `${FILE}/content`),
    answer: (_, { ids }) => ({
      object: "vector_store.file_content.page",
      data: [{ type: "text", text: fileIn(ids[0], ids[1]).text }],
      has_more: false,
      next_page: null,
    }),
  },
  {
    route: at("POST", "/file_batches"),
    answer(body, { ids: [id = ""] }) {
      const batch = newId("vsfb_");
      attachAll(id, body, batch);
      return describeBatch(id, batch);
    },
  },
  { route: at("(?:GET|POST)", `${BATCH}(?:/cancel)?`), answer: (_, { ids }) => describeBatch(ids[0], ids[1]) },
  { route: at("GET", `${BATCH}/files`), answer: (_, { ids: [id = "", batch], url }) => page(filesIn(id, batch), url) },
];

function update(id: string, body: JsonObject): JsonObject {
  const store = vectorStore(id);
  store.name = string(body.name ?? store.name);
  store.metadata = body.metadata ?? store.metadata;
  attachAll(id, body);
  return describeStore(id);
}

function attachAll(id: string, { file_ids, files, attributes = {} }: JsonObject, batch?: string): void {
  for (const file of [...list(file_ids).map((file_id) => ({ file_id, attributes })), ...objects(files)])
    attach(id, file, batch);
}

function attach(id: string, { file_id, attributes }: JsonObject, batch?: string): void {
  const { filename, base64 } = uploadedFiles.get(string(file_id)) ?? notFound(string(file_id));
  const text = Buffer.from(base64, "base64").toString();
  vectorStore(id).files.set(string(file_id), { filename, text, attributes: object(attributes), batch });
}

const fileIn = (store = "", id = "") => vectorStore(store).files.get(id) ?? notFound(id);
const counts = (total: number) => ({ completed: total, in_progress: 0, failed: 0, cancelled: 0, total });

function filesIn(store: string, batch?: string): JsonObject[] {
  return [...vectorStore(store).files].flatMap(([id, file]) =>
    batch === undefined || file.batch === batch ? [describeFile(store, id)] : [],
  );
}

function describeStore(id = ""): JsonObject {
  const { name, metadata, createdAt, files } = vectorStore(id);
  const usage_bytes = [...files.values()].reduce((sum, { text }) => sum + text.length, 0);
  const times = { created_at: createdAt, last_active_at: createdAt };
  return {
    id,
    object: "vector_store",
    name,
    metadata,
    status: "completed",
    usage_bytes,
    file_counts: counts(files.size),
    ...times,
  };
}

function describeFile(store = "", id = ""): JsonObject {
  const { text, attributes } = fileIn(store, id);
  return { id, object: "vector_store.file", ...within(store), last_error: null, usage_bytes: text.length, attributes };
}

function describeBatch(store = "", id = ""): JsonObject {
  return { id, object: "vector_store.files_batch", ...within(store), file_counts: counts(filesIn(store, id).length) };
}

const within = (store: string) => ({
  vector_store_id: store,
  status: "completed",
  created_at: vectorStore(store).createdAt,
});
