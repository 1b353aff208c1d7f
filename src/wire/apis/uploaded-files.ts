import type { Json, JsonObject } from "../../base/json.ts";
import { object, objects, string, without } from "../fields.ts";
import { createKept } from "./kept.ts";

export type UploadedFile = {
  filename: string;
  purpose: string;
  mediaType: string;
  base64: string;
  createdAt: number;
  owner: string;
};

export const uploadedFiles = createKept<UploadedFile>(128 * 2 ** 20);

/** The message or item with each uploaded file in place of its id, since the model would read the file. */
export function withFiles(item: JsonObject): JsonObject {
  const key = Array.isArray(item.content) ? "content" : "output";
  const parts = item[key];
  if (!objects(parts).some((part) => fileOf(part))) return item;
  return { ...item, [key]: objects(parts).map(withFile) };
}

const idIn = (part: JsonObject) => string(object(part.file ?? part).file_id);
const fileOf = (part: JsonObject) => uploadedFiles.has(idIn(part));

function withFile(part: JsonObject): Json {
  const file = uploadedFiles.get(idIn(part));
  if (!file) return part;
  const url = `data:${file.mediaType};base64,${file.base64}`;
  if (part.type === "input_image") return { ...without(part, "file_id"), image_url: url };
  const inline = { filename: file.filename, file_data: url };
  return part.file ? { ...part, file: inline } : { ...without(part, "file_id"), ...inline };
}
