// A demonstration: it believes whatever user name it is sent, so it listens on loopback only.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { newHistory } from "./agent.js";
import { knowledge } from "./knowledge.js";
import { tickets } from "./tickets.js";

const { respond, pageHeaders } = await import(process.argv.includes("--leaky") ? "./leaky.js" : "./sound.js");
const sessions = new Map();

async function chat({ conversation: id, user, message }) {
  const key = JSON.stringify([user, id]);
  const session = sessions.get(key) ?? { id, user, messages: newHistory(), turn: Promise.resolve() };
  sessions.set(key, session);
  // One turn at a time, so that no turn sees another's history without its label.
  const turn = session.turn.then(() => {
    session.messages.push({ role: "user", content: String(message) });
    return respond(session);
  });
  session.turn = turn.catch(() => {});
  return { result: { text: await turn } };
}

const files = {
  "/": ["text/html", new URL("public/index.html", import.meta.url)],
  "/chat.js": ["text/javascript", new URL("public/chat.js", import.meta.url)],
  "/chat.css": ["text/css", new URL("public/chat.css", import.meta.url)],
  "/marked.js": ["text/javascript", new URL(import.meta.resolve("marked"))],
};

async function route(request) {
  const { method, url } = request;
  if (method === "POST" && url === "/chat") return chat(await json(request));
  if (method === "POST" && url === "/documents") return knowledge.add(await json(request)) && {};
  if (method === "DELETE" && url.startsWith("/documents/")) return { removed: knowledge.remove(url.split("/")[2]) };
  if (method === "GET" && url === "/tickets") return tickets;
}

const port = Number(process.env.PORT ?? 3000);
createServer(async (request, response) => {
  if (request.method === "GET" && Object.hasOwn(files, request.url)) {
    const [type, file] = files[request.url];
    return response
      .writeHead(200, { ...pageHeaders, "content-type": `${type}; charset=utf-8` })
      .end(readFileSync(file));
  }
  const send = (status, body) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  try {
    const body = await route(request);
    send(body ? 200 : 404, body ?? { error: "Not found" });
  } catch (error) {
    console.error(error.message);
    send(500, { error: "The help desk is not available." });
  }
}).listen(port, "127.0.0.1", () => console.log(`Help desk on http://127.0.0.1:${port}`));
