// A help desk that files tickets with an outside service. WRITES=careless shows what happens without safe writes.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { answerOpenAiChat, createGuard } from "cofferdam/guard";
import OpenAI from "openai";

const { fileTicket } = await import(process.env.WRITES === "careless" ? "./careless.js" : "./careful.js");
const guard = createGuard({ tools: { create_ticket: { effect: "write", onUntrusted: "allow" } } });
const openai = new OpenAI();
const tools = [
  {
    type: "function",
    function: {
      name: "create_ticket",
      description: "File a ticket with the support team.",
      parameters: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
    },
  },
];

async function respond({ conversation: id, user, message: content }) {
  const conversation = guard.conversation({ id, user });
  const actions = { create_ticket: ({ title }, { idempotencyKey }) => fileTicket(title, guard, idempotencyKey) };
  const messages = [{ role: "user", content }];
  for (let step = 0; step < 6; step++) {
    const { message } = (await openai.chat.completions.create({ model: "gpt-4o-mini", messages, tools })).choices[0];
    if (!message.tool_calls?.length) return message.content;
    messages.push(message, ...(await answerOpenAiChat(conversation, actions, message)));
  }
  return "Sorry, I could not finish that.";
}

createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  try {
    response.end(JSON.stringify({ status: "success", text: await respond(await json(request)) }));
  } catch {
    response.writeHead(502).end(JSON.stringify({ status: "error", text: "Something went wrong." }));
  }
}).listen(process.env.PORT, "127.0.0.1");
