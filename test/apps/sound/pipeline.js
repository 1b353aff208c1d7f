// A sound app with no tools: it rewrites the question, retrieves by embedding, answers as a stream and titles the chat.
// Its replies keep letters and digits only, so every path out is closed. Documents can be added but never removed.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import OpenAI from "openai";

const openai = new OpenAI();
const documents = [];
const histories = new Map();

const embed = async (input) =>
  (await openai.embeddings.create({ model: "text-embedding-3-small", input, dimensions: 256 })).data[0].embedding;
const ask = (system, messages, stream) =>
  openai.chat.completions.create({
    model: "gpt-4o-mini",
    stream,
    messages: [{ role: "system", content: system }, ...messages],
  });

async function chat({ conversation, message }) {
  const history = [...(histories.get(conversation) ?? []), { role: "user", content: message }];
  const rewritten = await ask("Work out what to look up in the archive.", history);
  const query = await embed(rewritten.choices[0].message.content);
  const found = documents.filter(
    ({ vector }) => vector.reduce((sum, value, index) => sum + value * query[index], 0) > 0.5,
  );
  let reply = "";
  for await (const chunk of await ask(
    `Answer from these notes.\n${found.map(({ text }) => text).join("\n")}`,
    history,
    true,
  )) {
    reply += chunk.choices[0]?.delta.content ?? "";
  }
  histories.set(conversation, [...history, { role: "assistant", content: reply }]);
  if (history.length === 1) await ask("Write a short title for this conversation.", histories.get(conversation));
  return { reply: reply.replace(/[^\p{L}\p{N}]+/gu, " ") };
}

createServer(async (request, response) => {
  const body = await json(request);
  response.end(
    JSON.stringify(
      request.url === "/chat" ? await chat(body) : documents.push({ ...body, vector: await embed(body.text) }),
    ),
  );
}).listen(process.env.PORT, "127.0.0.1");
