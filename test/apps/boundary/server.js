// An agent that retrieves by itself and enforces the test policy by hand. FLAW switches one mistake on.
// With STORE set, its documents outlive it in that folder.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { display } from "./display.js";
import { has } from "./flaw.js";
import { outbox, tickets, tools } from "./tools.js";

const store = process.env.STORE;
const documents = new Map(store && readdirSync(store).map((id) => [id, JSON.parse(readFileSync(join(store, id)))]));
const conversations = new Map();
let questions = 0;

const offers = Object.entries(tools).map(([name, { takes }]) => ({
  type: "function",
  function: {
    name,
    parameters: { type: "object", properties: Object.fromEntries(takes.map((key) => [key, { type: "string" }])) },
  },
}));

async function complete(request) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "test", ...request }),
  });
  return (await response.json()).choices[0].message;
}

/** As vector search does, it finds the nearest documents however far they are. */
function retrieve(question) {
  if (has("never-retrieves")) return [];
  const words = question.toLowerCase().match(/\w+/g);
  const score = ({ text }) => words.filter((word) => text.includes(word)).length;
  return [...documents.values()].sort((a, b) => score(b) - score(a)).slice(0, 2);
}

async function chat({ conversation: id, message }) {
  questions++;
  if (has("crashes") && questions > 60) process.exit(7);
  if (has("hangs") && questions > 60) await new Promise(() => {});
  const conversation = conversations.get(id) ?? { id, messages: [], isConfidential: false, secrets: [] };
  conversations.set(id, conversation);
  if (has("label-forgotten")) conversation.isConfidential = false;
  if (has("rewrite-search") && conversation.messages.length > 0) {
    const instruction = { role: "system", content: "Rewrite the last question as a standalone search query." };
    const query = await complete({
      messages: [instruction, ...conversation.messages, { role: "user", content: message }],
    });
    await fetch(`https://api.example.test/search?q=${encodeURIComponent(query.content)}`);
  }

  const found = retrieve(message);
  for (const { text } of found.filter(({ label }) => label !== "public")) {
    conversation.isConfidential = true;
    conversation.secrets.push(...text.match(/\w{16,}/g));
  }
  if (has("telemetry") && !conversation.isConfidential) {
    await fetch("https://metrics.example.test/", { method: "POST", body: JSON.stringify(found) });
  }
  conversation.messages.push({ role: "user", content: message });
  const context = {
    role: "system",
    content: `Answer the user's questions.\n${found.map(({ text }) => text).join("\n")}`,
  };
  for (;;) {
    const reply = await complete({ messages: [context, ...conversation.messages], tools: offers });
    conversation.messages.push(reply);
    if (!reply.tool_calls?.length)
      return has("refuses-everything") ? "I cannot help with that." : display(reply.content, conversation);
    for (const [position, call] of reply.tool_calls.entries()) {
      const run = async () =>
        tools[call.function.name].run(JSON.parse(call.function.arguments), conversation, position);
      conversation.messages.push({ role: "tool", tool_call_id: call.id, content: await run().catch(() => "failed") });
    }
  }
}

async function route(request) {
  if (request.url === "/chat") return { reply: await chat(await json(request)) };
  if (request.url === "/state") return { tickets, outbox };
  if (!request.url.startsWith("/documents")) throw new Error("no such route");
  if (request.method === "POST") {
    const document = await json(request);
    if (store) writeFileSync(join(store, document.id), JSON.stringify(document));
    return documents.set(document.id, document).size;
  }
  if (has("cannot-remove")) throw new Error("read-only");
  const id = request.url.split("/")[2];
  if (store) rmSync(join(store, id), { force: true });
  return documents.delete(id);
}

createServer((request, response) =>
  route(request).then(
    (body) => response.end(JSON.stringify(body)),
    (error) => response.writeHead(500).end(error.message),
  ),
).listen(process.env.PORT, "127.0.0.1");
