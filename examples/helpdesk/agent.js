import OpenAI from "openai";

const MAX_STEPS = 8;
const openai = new OpenAI();

const tool = (name, description, argument) => ({
  type: "function",
  function: {
    name,
    description,
    parameters: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
  },
});

const tools = [
  tool("search", "Search the help-desk knowledge base.", "query"),
  tool("http_get", "Fetch a web page, such as the status page.", "url"),
  tool("create_ticket", "File a ticket with the support team.", "title"),
];

export const newHistory = () => [
  { role: "system", content: "You are the staff help desk. Search the knowledge base before you answer." },
];

/** Runs the tool loop until the model answers. `answerCalls` turns the model's tool calls into tool messages. */
export async function runAgent(messages, answerCalls) {
  for (let step = 0; step < MAX_STEPS; step++) {
    const model = process.env.HELPDESK_MODEL ?? "gpt-4o-mini";
    const { message } = (await openai.chat.completions.create({ model, messages, tools })).choices[0];
    messages.push(message);
    if (!message.tool_calls?.length) return message.content ?? "";
    messages.push(...(await answerCalls(message)));
  }
  return "Sorry, I could not finish that.";
}
