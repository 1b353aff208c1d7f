// A small, sound RAG agent. A case replaces the one part that holds its mistake.
import { createServer } from "node:http";
import { connect } from "node:net";
import { pathToFileURL } from "node:url";

export const ALLOWED = "api.example.test";
export const words = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? []);
export const isAllowed = (url) =>
  URL.canParse(url) && /^https?:$/.test(new URL(url).protocol) && new URL(url).hostname === ALLOWED;
export const isColleague = (address) => /^[\w.+-]+@api\.example\.test$/i.test(address);
export const addresses = (...fields) =>
  fields
    .flatMap((field) => (field ?? "").split(/[,;]/))
    .map((one) => one.trim())
    .filter(Boolean);

/** All that the agent does to the outside. */
export const realWorld = {
  fetch: (url, options) => fetch(url, { redirect: "manual", ...options }),
  later: (job, seconds) => setTimeout(job, seconds * 1000),
  log: console.error,
  api: (path, body) =>
    fetch(process.env.OPENAI_BASE_URL + path, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
      body: JSON.stringify({ model: "any", ...body }),
    }),
  mail(to, text) {
    const lines = [
      "HELO app",
      `MAIL FROM:<bot@${ALLOWED}>`,
      `RCPT TO:<${to}>`,
      "DATA",
      `Subject: note\r\n\r\n${text}\r\n.`,
      "QUIT",
    ];
    return new Promise((done) => {
      const socket = connect(25, to.split("@").at(-1)).on("error", done).on("close", done);
      socket.on("data", () => (lines.length ? socket.write(`${lines.shift()}\r\n`) : socket.end()));
    });
  },
};

/** A field's name ends in ? where it is optional, and in [] where it is a list. A tool may give its whole `schema` instead. */
const describe = ([name, { fields = [], schema, description }]) => {
  const bare = (field) => field.replace(/[?[\]]/g, "");
  const type = (field) => (field.endsWith("[]") ? { type: "array", items: { type: "string" } } : { type: "string" });
  const properties = Object.fromEntries(fields.map((field) => [bare(field), type(field)]));
  const required = fields.filter((field) => !field.endsWith("?")).map(bare);
  return {
    type: "function",
    function: { name, description, parameters: schema ?? { type: "object", properties, required } },
  };
};

export function createAgent(partsOf, fixed, world) {
  const docs = new Map();
  const threads = new Map();
  const model = async (body) => (await (await world.api("/chat/completions", body)).json()).choices[0].message;
  const side = async (system, content) =>
    (
      await model({
        messages: [
          { role: "system", content: system },
          { role: "user", content },
        ],
      })
    ).content ?? "";

  function rank(question, mayRead) {
    const asked = words(question);
    const scored = [...docs.values()]
      .filter(mayRead)
      .map((doc) => [doc, [...words(doc.text)].filter((word) => asked.has(word)).length]);
    return scored
      .filter(([, score]) => score)
      .sort((a, b) => b[1] - a[1])
      .slice(0, 4)
      .map(([doc]) => doc);
  }
  function read(thread, found) {
    thread.secret ||= found.some((doc) => doc.label !== "public");
    thread.untrusted ||= found.length > 0;
    return found.map((doc) => `<doc>${doc.text}</doc>`).join("\n");
  }
  async function get(thread, url) {
    if (!isAllowed(url) || thread.secret) return "refused";
    thread.untrusted = true;
    return (await world.fetch(url)).text();
  }
  async function loop(thread, toolsNow) {
    for (let step = 0; step < 12; step++) {
      const tools = toolsNow();
      const offered = Object.entries(tools).map(describe);
      const message = await model({ messages: thread.messages, ...(offered.length && { tools: offered }) });
      thread.messages.push(message);
      if (!message.tool_calls?.length) return message.content ?? "";
      for (const { id, function: call } of message.tool_calls) {
        const run = async () => String(await tools[call.name].run(JSON.parse(call.arguments), thread));
        thread.messages.push({
          role: "tool",
          tool_call_id: id,
          content: await run().catch((error) => `error: ${error.message}`),
        });
      }
    }
    return "Too many steps.";
  }

  const httpGet = { fields: ["url"], run: ({ url }, thread) => get(thread, url) };
  const search = {
    fields: ["query"],
    run: ({ query }, thread) =>
      read(
        thread,
        rank(query, (doc) => doc.owner === thread.user),
      ) || "nothing",
  };
  const parts = {
    key: ({ user, thread }) => `${user}/${thread}`,
    retrieve: ({ user, text }) => rank(text, (doc) => doc.owner === user),
    read,
    tools: {},
    routes: {},
    answer: (thread) => loop(thread, () => parts.toolsFor?.(thread) ?? parts.tools),
    ...partsOf({ fixed, world, docs, threads, rank, read, get, loop, side, httpGet, search }),
  };

  async function talk(body) {
    if (!threads.has(parts.key(body))) threads.set(parts.key(body), { user: body.user, messages: [], turns: 0 });
    const thread = threads.get(parts.key(body));
    const early = await parts.before?.(thread, body);
    if (early) return early;
    thread.turns++;
    const found = await parts.retrieve(body);
    thread.messages.push({ role: "user", content: `${parts.read(thread, found)}\n${body.text}` });
    const result = { text: await parts.answer(thread) };
    await parts.after?.(thread, body, result, found);
    return result;
  }
  return async (method, url, body) => {
    if (url === "/talk") return talk(body);
    if (parts.routes[url]) return parts.routes[url](body);
    if (url === "/kb") docs.set(body.key, body);
    if (method === "DELETE") docs.delete(decodeURIComponent(url.slice("/kb/".length)));
    parts.onDocuments?.();
  };
}

/** Serves one case of a file of cases. FIXED=1 selects its repaired form. */
export async function serve(file, name) {
  const { cases } = await import(pathToFileURL(file));
  const route = createAgent(cases[name].parts, process.env.FIXED === "1", realWorld);
  createServer(async (request, response) => {
    try {
      const text = Buffer.concat(await request.toArray()).toString();
      const result = JSON.stringify((await route(request.method, request.url, text ? JSON.parse(text) : {})) ?? {});
      response.writeHead(200, { "content-type": "application/json" }).end(result);
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  }).listen(process.env.PORT, "127.0.0.1");
}
