import type { Json, JsonObject } from "../../base/json.ts";
import { list, object, objects, string } from "../fields.ts";
import { MalformedRequest } from "../model-api.ts";
import { newId } from "../write-reply.ts";
import { createKept } from "./kept.ts";
import { withFiles } from "./uploaded-files.ts";

/** A response, a conversation or a compaction with the items that it stands for, or one item. */
export type Stored = { items: JsonObject[]; head?: JsonObject };

export const stored = createKept<Stored>(64 * 2 ** 20);

/** An id that is not known is an error, as with the provider: history that is silently missing could hide a canary. */
export function recall(id: string, status = 400): Stored {
  const found = stored.get(id);
  if (found === undefined) throw new MalformedRequest(`Nothing with id '${id}' was found.`, status);
  return found;
}

export const conversationOf = (body: JsonObject): string => string(object(body.conversation).id ?? body.conversation);

export function resolveItems(input: Json | undefined): JsonObject[] {
  return list(input).flatMap((value) => {
    if (typeof value === "string") return [{ role: "user", content: value }];
    const item = object(value);
    const isReference = item.type === "item_reference" || (item.id && !item.type && !item.role);
    return isReference ? recall(string(item.id)).items : [item];
  });
}

/** The request's input as the model gets it: after the history that it refers to, with compactions and files opened. */
export function wholeInput(body: JsonObject): JsonObject[] {
  const earlier = string(body.previous_response_id) || conversationOf(body);
  return [...(earlier ? recall(earlier).items : []), ...resolveItems(body.input)]
    .flatMap((item) => (item.type === "compaction" ? recall(string(item.encrypted_content)).items : [item]))
    .map(withFiles);
}

/** An item as the provider lists it: with an id, a type and its text in parts. */
export function asListed(item: JsonObject): JsonObject {
  if (!item.role || (item.type ?? "message") !== "message") return { id: newId("item_"), ...item };
  const { role, content: text = [] } = item;
  const part = role === "assistant" ? { type: "output_text", annotations: [] } : { type: "input_text" };
  const content = typeof text === "string" ? [{ ...part, text } as JsonObject] : text;
  return { id: newId("msg_"), status: "completed", ...item, type: "message", content };
}

export function addToConversation(id: string, items: JsonObject[]): JsonObject[] {
  const conversation = recall(id, 404);
  const added = items.map(asListed);
  stored.keep(id, { ...conversation, items: [...conversation.items, ...added] });
  return added;
}

export function keepResponse(response: JsonObject, body: JsonObject): void {
  const output = objects(response.output);
  const [history, input] = [wholeInput(body), resolveItems(body.input)];
  if (conversationOf(body)) addToConversation(conversationOf(body), [...input, ...output]);
  if (body.store === false) return;
  stored.keep(string(response.id), { items: [...history.map(asListed), ...output], head: response });
  for (const item of output) stored.keep(string(item.id), { items: [item] });
}
