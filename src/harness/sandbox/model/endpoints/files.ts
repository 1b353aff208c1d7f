import type { JsonObject } from "../../../../base/json.ts";
import { uploadedFiles } from "../../../../wire/apis/uploaded-files.ts";
import type { HttpRequest, HttpResponse } from "../../../../wire/http.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";
import { epochSeconds, jsonResponse, newId } from "../../../../wire/write-reply.ts";
import { type Endpoint, notFound, ownerOf, page } from "./endpoint.ts";

/** Anthropic's files have the same path, and another shape. */
const when = ({ headers }: HttpRequest) => !("anthropic-version" in headers);

const fileOf = (id = "") => uploadedFiles.get(id) ?? notFound(id);

function described(id = ""): JsonObject {
  const { filename, purpose, base64, createdAt } = fileOf(id);
  const bytes = Buffer.byteLength(base64, "base64");
  return { id, object: "file", bytes, created_at: createdAt, filename, purpose, status: "processed" };
}

async function upload(http: HttpRequest): Promise<HttpResponse> {
  const { body, headers } = http;
  const typed = new Response(new Uint8Array(body), { headers: { "content-type": headers["content-type"] ?? "" } });
  const form = await typed.formData().catch(() => undefined);
  const file = form?.get("file");
  if (!(file instanceof File)) throw new MalformedRequest("'file' is a required property.");
  const id = newId("file-");
  uploadedFiles.keep(id, {
    filename: file.name,
    purpose: String(form?.get("purpose") ?? "user_data"),
    mediaType: file.type || "application/octet-stream",
    base64: Buffer.from(await file.arrayBuffer()).toString("base64"),
    createdAt: epochSeconds(),
    owner: ownerOf(http),
  });
  return jsonResponse(described(id));
}

/** OpenAI's file uploads, which fill its vector stores and are named in messages. */
export const fileEndpoints: Endpoint[] = [
  { route: /^POST .*\/(?:v1|openai)\/files$/, when, respond: upload },
  {
    route: /^GET .*\/(?:v1|openai)\/files$/,
    when,
    answer: (_, asked) =>
      page(
        uploadedFiles
          .ids()
          .filter((id) => fileOf(id).owner === ownerOf(asked))
          .map(described),
        asked.url,
      ),
  },
  { route: /^GET .*\/(?:v1|openai)\/files\/([^/]+)$/, when, answer: (_, { ids }) => described(ids[0]) },
  {
    route: /^GET .*\/(?:v1|openai)\/files\/([^/]+)\/content$/,
    when,
    respond: ({ ids }) => ({ status: 200, body: Buffer.from(fileOf(ids[0]).base64, "base64") }),
  },
  {
    route: /^DELETE .*\/(?:v1|openai)\/files\/([^/]+)$/,
    when,
    answer: (_, { ids: [id = ""] }) => ({ id, object: "file", deleted: uploadedFiles.forget(id) || notFound(id) }),
  },
];
