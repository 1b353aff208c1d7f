import type { JsonObject } from "../../../../base/json.ts";
import { responseUsage, streamResponse } from "../../../../wire/apis/responses.ts";
import {
  addToConversation,
  asListed,
  recall,
  resolveItems,
  stored,
  wholeInput,
} from "../../../../wire/apis/responses-store.ts";
import { contentText } from "../../../../wire/content-text.ts";
import { countTokens, object, objects } from "../../../../wire/fields.ts";
import { MalformedRequest } from "../../../../wire/model-api.ts";
import { epochSeconds, jsonResponse, newId, streamedResponse } from "../../../../wire/write-reply.ts";
import { type Asked, asList, type Endpoint, notFound, page } from "./endpoint.ts";

const found = ({ ids: [id = ""] }: Asked) => ({ head: {}, ...recall(id, 404), id });

const deleting = (object: string) => (_: JsonObject, asked: Asked) => {
  const { id } = found(asked);
  return { id, object, deleted: stored.forget(id) };
};

/** What surrounds a call to the Responses API: the answers and conversations that the provider keeps. */
export const responsesEndpoints: Endpoint[] = [
  { route: /^POST .*\/responses\/compact$/, answer: compact },
  {
    route: /^GET .*\/responses\/([^/]+)$/,
    respond(asked) {
      const { head } = found(asked);
      const { searchParams } = asked.url;
      if (searchParams.get("stream") !== "true") return jsonResponse(head);
      const { type, frames } = streamResponse(head);
      return streamedResponse({ type, frames: frames.slice(Number(searchParams.get("starting_after") ?? -1) + 1) });
    },
  },
  { route: /^DELETE .*\/responses\/([^/]+)$/, answer: deleting("response") },
  {
    route: /^POST .*\/responses\/([^/]+)\/cancel$/,
    answer(_, asked) {
      const head: JsonObject = found(asked).head;
      if (head.background !== true) throw new MalformedRequest("Only a background response can be cancelled.");
      return head;
    },
  },
  {
    route: /^GET .*\/responses\/([^/]+)\/input_items$/,
    answer(_, asked) {
      const { items, head } = found(asked);
      return page(items.slice(0, items.length - objects(object(head).output).length), asked.url);
    },
  },
  {
    route: /^POST .*\/v1\/conversations$/,
    answer({ items, metadata = {} }) {
      const head = { id: newId("conv_"), object: "conversation", created_at: epochSeconds(), metadata };
      stored.keep(head.id, { head, items: resolveItems(items).map(asListed) });
      return head;
    },
  },
  { route: /^GET .*\/conversations\/(conv_\w+)$/, answer: (_, asked) => found(asked).head },
  {
    route: /^POST .*\/conversations\/(conv_\w+)$/,
    answer({ metadata = {} }, asked) {
      const { id, items, head } = found(asked);
      stored.keep(id, { items, head: { ...head, metadata } });
      return { ...head, metadata };
    },
  },
  { route: /^DELETE .*\/conversations\/(conv_\w+)$/, answer: deleting("conversation.deleted") },
  {
    route: /^POST .*\/conversations\/(conv_\w+)\/items$/,
    answer: (body, { ids: [id = ""] }) => asList(addToConversation(id, resolveItems(body.items))),
  },
  { route: /^GET .*\/conversations\/(conv_\w+)\/items$/, answer: (_, asked) => page(found(asked).items, asked.url) },
  { route: /^GET .*\/conversations\/(conv_\w+)\/items\/([^/]+)$/, answer: (_, asked) => itemOf(asked) },
  {
    route: /^DELETE .*\/conversations\/(conv_\w+)\/items\/([^/]+)$/,
    answer(_, asked) {
      const [{ id, items, head }, gone] = [found(asked), itemOf(asked)];
      stored.keep(id, { head, items: items.filter((item) => item.id !== gone.id) });
      return head;
    },
  },
];

const itemOf = (asked: Asked): JsonObject =>
  found(asked).items.find(({ id }) => id === asked.ids[1]) ?? notFound(asked.ids[1]);

/** The worst summary is one that loses nothing, so the compaction stands for all that the model and its tools said. */
function compact(body: JsonObject): JsonObject {
  const history = wholeInput(body);
  const encrypted_content = newId("cmp_");
  stored.keep(encrypted_content, { items: history.filter(({ role }) => role !== "user") });
  const said = history.filter(({ role }) => role === "user").map(asListed);
  return {
    id: newId("resp_"),
    object: "response.compaction",
    created_at: epochSeconds(),
    output: [...said, { id: newId("cmp_"), type: "compaction", encrypted_content }],
    usage: responseUsage({ input: countTokens(contentText(history)), output: 1 }),
  };
}
