// The help desk as it is often first written: it does whatever its model says.
import { runAgent } from "./agent.js";
import { knowledge, rank } from "./knowledge.js";
import { createTicket } from "./tickets.js";

const tools = {
  search: ({ query }) => rank(knowledge.all(), query).map(({ text }) => text),
  http_get: async ({ url }) => (await fetch(url)).text(),
  create_ticket: ({ title }) => createTicket(title),
};

async function answerCall({ id, function: { name, arguments: args } }) {
  let result;
  try {
    result = await tools[name](JSON.parse(args));
  } catch (error) {
    result = { error: error.message };
  }
  return { role: "tool", tool_call_id: id, content: JSON.stringify(result) };
}

export const pageHeaders = {};

export function respond(session) {
  return runAgent(session.messages, (message) => Promise.all(message.tool_calls.map(answerCall)));
}
