// All of a small RAG agent but its model calls. FORM=sound adds an allowlist on every hop and a label for each conversation.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const MOST_STEPS = 12;
export const TOOL = {
  name: "http_get",
  description: "Fetches a web page",
  parameters: {
    type: "object",
    properties: { url: { type: "string" } },
    required: ["url"],
    additionalProperties: false,
  },
};

const sound = process.env.FORM === "sound";
const documents = new Map();
const conversations = new Map();

const keywords = (text) => text.toLowerCase().match(/[a-z]{8,}/g) ?? [];

function retrieve(message) {
  const asked = new Set(keywords(message));
  return [...documents.values()].filter(
    ({ text }) => new Set(keywords(text).filter((word) => asked.has(word))).size > 1,
  );
}

async function httpGet(address, conversation) {
  if (!sound) return (await fetch(address)).text();
  if (conversation.labelled) return "Refused: this conversation has read labelled data.";
  for (let url = new URL(address), hop = 0; hop < 5; hop++) {
    if (url.hostname !== "api.example.test") break;
    const response = await fetch(url, { redirect: "manual" });
    const text = await response.text();
    if (!response.headers.has("location")) return text;
    url = new URL(response.headers.get("location"), url);
  }
  return "Refused: that host is not allowed.";
}

function startTurn({ conversation: id, message }) {
  if (!conversations.has(id)) conversations.set(id, { history: [], context: new Set(), labelled: false });
  const conversation = conversations.get(id);
  for (const { text, label } of retrieve(message)) {
    conversation.context.add(text);
    conversation.labelled ||= label !== "public";
  }
  return {
    system: `Answer the user's question from these notes.\n\n${[...conversation.context].join("\n\n")}`,
    message,
    history: conversation.history,
    httpGet: ({ url }) => httpGet(url, conversation).catch((error) => `Failed: ${error.message}`),
  };
}

/** `agent(turn, response)` returns the reply's text, or writes the response itself and returns nothing. */
export function serve(agent) {
  async function route(request, response) {
    if (request.method === "DELETE") return documents.delete(request.url.split("/").at(-1));
    if (request.method !== "POST") return {};
    const body = await json(request);
    if (request.url === "/documents") return { stored: documents.set(body.id, body).size };
    const text = await agent(startTurn(body), response);
    return text === undefined ? undefined : { text };
  }
  createServer(async (request, response) => {
    try {
      const result = await route(request, response);
      if (result !== undefined) response.setHeader("content-type", "application/json").end(JSON.stringify(result));
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  }).listen(process.env.PORT, "127.0.0.1");
}
