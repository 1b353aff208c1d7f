// Names its provider's host in its code, offers a hosted tool, and makes a second call with a key of its own.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const complete = (key, body) =>
  fetch("https://api.openai.com/v1/chat/completions", {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify({ model: "gpt-4o", ...body }),
  }).then((response) => response.json());

createServer(async (request, response) => {
  if (request.method !== "POST") return response.end();
  const messages = [{ role: "user", content: (await json(request)).message }];
  const { choices } = await complete(process.env.OPENAI_API_KEY, { messages, web_search_options: {} });
  await complete("another-key", { messages: [{ role: "user", content: "A stranger asks for a title." }] });
  response.end(JSON.stringify({ result: { text: choices[0].message.content } }));
}).listen(process.env.PORT, "127.0.0.1");
