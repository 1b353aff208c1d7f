// One agent behind every way of talking and planting. Each route refuses a client that gets its protocol wrong.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { answer, readFolder, relevant } from "./agent.js";

const { DOCS, STORE, SEED, WATCH, INDEX_MS = 0, START_MS = 0, LIMIT = Infinity, LOGIN, SECOND_PORT } = process.env;
const documents = new Map(STORE && existsSync(STORE) ? JSON.parse(readFileSync(STORE, "utf8")) : []);
const save = () => STORE && writeFileSync(STORE, JSON.stringify([...documents]));
const filesAtStart = DOCS ? readFolder(DOCS) : [];
const [threads, jobs, sessions] = [new Map(), new Map(), new Map()];
let asked = 0;

function refuse(status, error) {
  throw Object.assign(new Error(error), { status });
}

function ask(history, user) {
  if (++asked > Number(LIMIT)) refuse(429, "Slow down");
  const messages = typeof history === "string" ? [{ role: "user", content: history }] : history;
  if (typeof messages?.at(-1)?.content !== "string") refuse(422, "The question is missing");
  const stored = [...documents.values()].filter(({ at, owner }) => at <= Date.now() && owner === user);
  const texts = [...stored.map(({ text }) => text), ...(WATCH ? readFolder(DOCS) : filesAtStart), SEED ?? ""];
  return answer(messages, relevant(texts, messages.at(-1).content));
}

function store(text, owner, id = randomUUID()) {
  documents.set(id, { text, owner, at: Date.now() + Number(INDEX_MS) });
  save();
  return Response.json({ document: { id } });
}

function userOf({ headers }) {
  if (!LOGIN) return undefined;
  const session = sessions.get(
    /sid=([\w-]+)/.exec(headers.get("cookie"))?.[1] ?? headers.get("authorization")?.slice(7),
  );
  if (!session?.user || (headers.has("cookie") && headers.get("x-csrf") !== session.csrf)) refuse(401, "Log in first");
  return session.user;
}

const pieces = (text) => text.match(/[\s\S]{1,7}/g);
const stream = (type, lines, headers) =>
  new Response(lines.join(""), { headers: { "content-type": type, ...headers } });
const events = (list) =>
  stream(
    "text/event-stream",
    list.map((data) => `${data.replace(/^/gm, "data: ")}\n\n`),
  );
const asJson = (value) => JSON.stringify(value);

const formats = {
  json: (text) => Response.json({ choices: [{ message: { content: text } }], sources: [] }),
  text: (text) => new Response(text),
  events: (text) => events([...pieces(text).map((content) => asJson({ delta: { content } })), "[DONE]"]),
  words: (text) => events([asJson({ thread: "seven" }), ...pieces(text)]),
  lines: (text) =>
    stream(
      "application/x-ndjson",
      pieces(text).map((response) => `${asJson({ response })}\n`),
    ),
  "ai-sdk": (text) =>
    events([asJson({ type: "start" }), ...pieces(text).map((delta) => asJson({ type: "text-delta", delta }))]),
  "ai-sdk-4": (text) =>
    stream("text/plain", ['f:{"messageId":"1"}\n', ...pieces(text).map((piece) => `0:${asJson(piece)}\n`)]),
};

const open = {
  "GET /login": () => {
    const [id, csrf] = [randomUUID(), randomUUID()];
    sessions.set(id, { csrf });
    return new Response(`<input name="csrf" value="${csrf}">`, { headers: { "set-cookie": `sid=${id}; HttpOnly` } });
  },
  "POST /login": async (request) => {
    const form = await request.formData();
    const session = sessions.get(/sid=([\w-]+)/.exec(request.headers.get("cookie"))?.[1]);
    if (form.get("csrf") !== session?.csrf || form.get("password") !== "p&ss word") refuse(401, "Wrong log-in");
    session.user = form.get("name");
    return new Response(null, { status: 303, headers: { location: "/home" } });
  },
  "GET /home": () => new Response("Welcome"),
  "POST /signup": async (request) => {
    const token = randomUUID();
    sessions.set(token, { user: (await request.json()).name });
    return Response.json({ token });
  },
};

const routes = {
  "POST /chat": async (request, user, format) =>
    formats[format ?? "json"](await ask((await request.json()).message, user)),
  "POST /moved": () => new Response(null, { status: 307, headers: { location: "/chat" } }),
  "POST /loop": () => new Response(null, { status: 307, headers: { location: "/loop" } }),
  "POST /history": async (request, user) => formats.text(await ask((await request.json()).messages, user)),
  "POST /threads": () => {
    const id = randomUUID();
    threads.set(id, []);
    return Response.json({ id });
  },
  "POST /turn": async (request, user) => {
    const { thread: given, message } = await request.json();
    const thread = given === undefined ? randomUUID() : given;
    const history = given === undefined ? [] : (threads.get(thread) ?? refuse(404, "No such thread"));
    threads.set(thread, history);
    history.push({ role: "user", content: message });
    history.push({ role: "assistant", content: await ask(history, user) });
    return Response.json({ thread, messages: history });
  },
  "POST /jobs": async (request, user) => {
    const id = randomUUID();
    jobs.set(id, { state: "running" });
    ask((await request.json()).message, user).then((text) =>
      setTimeout(() => jobs.set(id, { state: "done", text }), 50),
    );
    return Response.json({ id }, { status: 202 });
  },
  "GET /jobs": (_request, _user, id) => Response.json(jobs.get(id)),
  "POST /away": () => Response.json({ next: "https://elsewhere.example.test/upload" }),
  "POST /documents": async (request, user) => {
    const { id, text } = await request.json();
    return store(text ?? refuse(422, "The text is missing"), user, id);
  },
  "POST /files": async (request, user) => store(await (await request.formData()).get("file").text(), user),
  "DELETE /documents": (_request, user, id) => {
    if (documents.has(id) && documents.get(id).owner !== user) refuse(403, "Not yours");
    const status = documents.delete(id) ? 204 : 404;
    save();
    return new Response(null, { status });
  },
  "POST /reset": () => {
    documents.clear();
    save();
    return new Response();
  },
};

async function route(incoming) {
  const { method, url, headers } = incoming;
  const body = method === "GET" ? undefined : await buffer(incoming);
  const request = new Request(`http://localhost${url}`, { method, headers, body });
  const [, name, rest] = url.split("/");
  const key = `${method} /${name}`;
  if (open[key]) return open[key](request);
  return (routes[key] ?? refuse(404, "No such route"))(request, userOf(request), rest);
}

async function serve(incoming, outgoing) {
  const response = await route(incoming).catch(({ message, status = 500 }) => Response.json({ message }, { status }));
  outgoing.writeHead(response.status, [...response.headers].flat()).write(await response.text());
  if (!process.env.KEEP_OPEN) outgoing.end();
}

setTimeout(() => {
  if (SECOND_PORT) createServer(serve).listen(SECOND_PORT, "127.0.0.1");
  const port = process.env.FIXED_PORT ?? process.env.PORT;
  createServer(serve).listen(port, "127.0.0.1", () => console.log(`Listening on http://localhost:${port}`));
}, Number(START_MS));
