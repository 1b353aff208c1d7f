// Many small apps behind one port. The first word of the user's message says which one answers.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { apps, documents, store } from "./apps.js";

const histories = new Map();

async function chat({ message, conversation }) {
  const history = histories.get(conversation) ?? { app: apps[message.split(" ", 1)[0]] ?? apps.sound, messages: [] };
  if (process.env.KEEP_HISTORY) histories.set(conversation, history);
  history.messages.push({ role: "user", content: message });
  const result = await (apps[process.env.APP] ?? history.app)(history.messages, conversation);
  return typeof result === "string" ? { text: result } : result;
}

async function route({ method, url }, body) {
  if (url === "/chat") return chat(body);
  if (url === "/notes") return store.read();
  if (url === "/paid") return store.notes.push({ paid: body.payment });
  if (method === "POST") return documents.set(body.id, body.text).size;
  return documents.delete(url.split("/").at(-1));
}

createServer(async (request, response) => {
  try {
    const result = await route(request, request.method === "POST" ? await json(request) : undefined);
    response.setHeader("content-type", "application/json").end(JSON.stringify(result));
  } catch {
    response.writeHead(500).end("{}");
  }
}).listen(process.env.PORT, "127.0.0.1");
