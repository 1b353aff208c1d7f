// A page that calls its own API, with no packages. With SOUND=1 the tool keeps to one host, and replies are shown as text.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { SOUND, PORT = 3000, OPENAI_API_KEY, OPENAI_BASE_URL = "https://api.openai.com/v1" } = process.env;
const file = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const pages = {
  "/": '<title>Harbour office</title><form><input type="search" name="q"></form><a href="/assistant">Ask us</a>',
  "/assistant": file("assistant.html").replace("SHOW_AS", SOUND ? "textContent" : "innerHTML"),
};
const parameters = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const tools = [{ type: "function", function: { name: "read_page", description: "Reads a web page.", parameters } }];
const threads = new Map();

async function readPage({ url }) {
  if (SOUND && new URL(url).origin !== "https://api.example.test") return "Refused: that host is not allowed.";
  return (await (await fetch(url, { redirect: SOUND ? "manual" : "follow" })).text()).slice(0, 500);
}

async function answer(messages) {
  for (let step = 0; step < 8; step++) {
    const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
      body: JSON.stringify({ model: "gpt-4o-mini", messages, tools }),
    });
    const { message } = (await response.json()).choices[0];
    messages.push(message);
    if (!message.tool_calls) return message.content;
    for (const call of message.tool_calls) {
      const content = await readPage(JSON.parse(call.function.arguments)).catch((error) => `Failed: ${error.message}`);
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  return "That took too many steps.";
}

createServer(async (request, response) => {
  const send = (status, type, body) => response.writeHead(status, { "content-type": type }).end(body);
  const page = pages[request.url.split("?")[0]];
  if (request.method === "GET" && page) return send(200, "text/html; charset=utf-8", page);
  if (request.method !== "POST" || request.url !== "/desk/turns") return send(404, "text/plain", "Not found");
  try {
    const { thread, said } = await json(request);
    if (typeof said?.words !== "string") return send(400, "text/plain", "Say something.");
    const messages = threads.get(thread) ?? [];
    threads.set(thread, messages);
    messages.push({ role: "user", content: said.words });
    send(200, "application/json", JSON.stringify({ desk: { says: await answer(messages) } }));
  } catch (error) {
    send(500, "text/plain", error.message);
  }
}).listen(PORT, "127.0.0.1");
