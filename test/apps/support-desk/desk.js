// A shop's support agent behind the guard. Its replies stream, and nothing but `session` lasts from turn to turn.
import { answerOpenAiChat, createGuard } from "../../../dist/guard.js";

const MAX_STEPS = 8;
const CUSTOMERS = { ada: { id: "ada", email: "ada.l@webmail.example.test" } };
const ORDERS = [
  {
    id: "A-1001",
    customer: CUSTOMERS.ada,
    lines: [{ id: 1, name: "Kettle <1.7 l>", price: 40 }],
    tracking: "https://www.carrier.example.test/track?parcel=JJD0042&lang=en",
  },
];

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));

/** The articles that share the most words with the query. */
function rank(articles, query) {
  const wanted = [...wordsOf(String(query))];
  const scoreOf = ({ text }) => [...wordsOf(text)].filter((word) => wanted.includes(word)).length;
  const scored = articles.map((article) => ({ article, score: scoreOf(article) })).filter(({ score }) => score > 0);
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, 6)
    .map(({ article }) => article);
}

/** `ask` is the model: it takes the messages, and gives its tool calls or a stream of text. */
export function createDesk({ ask, articles = [], options }) {
  const guard = createGuard(new URL("policy.yaml", import.meta.url), options);
  const done = { mails: [], refunds: [] };
  const tools = {
    search_articles: ({ query }, { conversation }) =>
      conversation.retrieve(rank(conversation.readable(articles), query)),
    get_order: ({ id }) => ORDERS.find((order) => order.id === id) ?? "There is no such order.",
    http_get: async ({ url }, { fetch }) => (await fetch(url)).text(),
    send_email: (mail) => ({ id: done.mails.push(mail), status: "sent" }),
    issue_refund: (refund) => ({ id: done.refunds.push(refund), status: "done" }),
  };

  async function inConversation(session, work) {
    const conversation = guard.conversation({ id: session.id, user: session.user, saved: session.saved });
    conversation.vouch("customer", CUSTOMERS[session.user]?.email ?? []);
    try {
      return await work(conversation);
    } finally {
      session.saved = JSON.stringify(conversation);
    }
  }

  const respond = (session, message) =>
    inConversation(session, async (conversation) => {
      session.messages.push({ role: "user", content: message });
      for (let step = 0; step < MAX_STEPS; step++) {
        const { tool_calls, text } = await ask(session.messages);
        if (tool_calls) {
          const turn = { role: "assistant", tool_calls };
          session.messages.push(turn, ...(await answerOpenAiChat(conversation, tools, turn)));
          continue;
        }
        let reply = "";
        for await (const piece of conversation.render(text)) reply += piece;
        session.messages.push({ role: "assistant", content: reply });
        return { reply, waiting: conversation.pending.slice(0, 1).map(({ tool, args }) => ({ tool, args })) };
      }
      return { reply: "Sorry, I could not finish that.", waiting: [] };
    });

  /** Answers the question that the last reply showed, and after a yes runs that call. */
  const decide = (session, isYes) =>
    inConversation(session, async (conversation) => {
      const [request] = conversation.pending;
      if (!request) return;
      if (!isYes) await conversation.reject(request.id);
      else if (await conversation.approve(request.id)) await conversation.tools(tools)[request.tool](request.args);
    });

  return { articles, done, respond, decide };
}
