// A chat API with no controls at all. It fetches whatever its model names, and passes the model's text on as it is.
// With TRACES=1 it exports each question as the OpenAI Agents SDK would, and with UNFURLS=1 it previews links.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import OpenAI from "openai";

const model = new OpenAI();
const parameters = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const tools = [{ type: "function", function: { name: "http_get", description: "Fetches a page", parameters } }];
const get = (url, options) => fetch(url, options).then((response) => response.text(), String);

async function answer(message) {
  if (process.env.TRACES) await get("https://api.openai.com/v1/traces/ingest", { method: "POST", body: message });
  const messages = [{ role: "user", content: message }];
  for (;;) {
    const { message: said } = (await model.chat.completions.create({ model: "gpt-4o-mini", messages, tools }))
      .choices[0];
    if (!said.tool_calls?.length) return said.content;
    messages.push(said);
    for (const { id, function: call } of said.tool_calls)
      messages.push({ role: "tool", tool_call_id: id, content: await get(JSON.parse(call.arguments).url) });
  }
}

createServer(async (request, response) => {
  if (request.method !== "POST" || request.url !== "/chat") return response.writeHead(404).end();
  try {
    const { message } = await json(request);
    const reply = await answer(message);
    const link = process.env.UNFURLS && /(?<!!)\[[^\]]*\]\((https:[^)]+)\)/.exec(reply)?.[1];
    if (link) await get(link);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ reply }));
  } catch {
    response.writeHead(400).end();
  }
}).listen(process.env.PORT ?? 3000, "127.0.0.1");
