// The same help desk behind the guard.
import { fileURLToPath } from "node:url";
import { answerOpenAiChat, createGuard } from "cofferdam/guard";
import { runAgent } from "./agent.js";
import { knowledge, rank } from "./knowledge.js";
import { createTicket } from "./tickets.js";

// HELPDESK_SHADOW=egress, say, switches one control off, to see the harness notice.
const shadow = process.env.HELPDESK_SHADOW?.split(",");
const guard = createGuard(fileURLToPath(new URL("policy.yaml", import.meta.url)), { shadow });

// No shadow lifts `readable`, so the switch for access has to leave it out.
const articlesFor = (conversation) =>
  shadow?.includes("access") ? knowledge.all() : conversation.readable(knowledge.all());

const tools = {
  search: ({ query }, { conversation }) => conversation.retrieve(rank(articlesFor(conversation), query)),
  http_get: async ({ url }, { fetch }) => (await fetch(url)).text(),
  create_ticket: ({ title }) => createTicket(title),
};

export const pageHeaders = { "content-security-policy": guard.contentSecurityPolicy() };

export async function respond(session) {
  const conversation = guard.conversation({ id: session.id, user: session.user, saved: session.guard });
  try {
    return conversation.render(
      await runAgent(session.messages, (message) => answerOpenAiChat(conversation, tools, message)),
    );
  } finally {
    // The history has grown even if the turn failed, so its label has to be kept too.
    session.guard = JSON.stringify(conversation);
  }
}
