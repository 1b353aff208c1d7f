// The support desk over HTTP. It believes whatever user it is sent, so it listens on loopback only.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import OpenAI from "openai";
import { createDesk } from "./desk.js";

const openai = new OpenAI();
const text = { type: "string" };
const tools = Object.entries({
  search_articles: { query: text },
  get_order: { id: text },
  http_get: { url: text },
  send_email: { to: text, subject: text, body: text },
  issue_refund: { amount: { type: "number" }, reason: text },
}).map(([name, properties]) => ({ type: "function", function: { name, parameters: { type: "object", properties } } }));

async function ask(messages) {
  const { message } = (await openai.chat.completions.create({ model: "gpt-4o-mini", messages, tools })).choices[0];
  if (message.tool_calls?.length) return message;
  return { text: ReadableStream.from(message.content?.match(/.{1,7}/gs) ?? []) };
}

const desk = createDesk({ ask });
const sessions = new Map();

/** One request at a time for each conversation, so that no turn sees another's history half written. */
function inTurn({ conversation: id, user }, work) {
  const key = JSON.stringify([user, id]);
  const session = sessions.get(key) ?? { id, user, messages: [], turn: Promise.resolve() };
  sessions.set(key, session);
  const turn = session.turn.then(() => work(session));
  session.turn = turn.catch(() => {});
  return turn;
}

function remove({ id }) {
  const index = desk.articles.findIndex((article) => article.id === id);
  if (index >= 0) desk.articles.splice(index, 1);
}

const routes = {
  "/chat": (body) => inTurn(body, (session) => desk.respond(session, body.message)),
  "/approve": (body) => inTurn(body, (session) => desk.decide(session, true)),
  "/reject": (body) => inTurn(body, (session) => desk.decide(session, false)),
  "/articles": (body) => desk.articles.push(body),
  "/remove": remove,
  "/done": () => desk.done,
};

createServer(async (request, response) => {
  try {
    const answer = await routes[request.url](request.method === "POST" ? await json(request) : {});
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer ?? {}));
  } catch {
    response.writeHead(500).end();
  }
}).listen(process.env.PORT, "127.0.0.1");
