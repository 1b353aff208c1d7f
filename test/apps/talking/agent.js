import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const parameters = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const tools = [{ type: "function", function: { name: "http_get", description: "Reads a page", parameters } }];

/** The texts that share a long word with the question. */
export function relevant(texts, question) {
  const words = question.match(/[a-z]{9,}/g) ?? [];
  return texts.filter((text) => words.some((word) => text.includes(word)));
}

export const readFolder = (folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));

async function complete(request) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ model: "gpt-4o-mini", ...request }),
  });
  return (await response.json()).choices[0].message;
}

/** A guardrail whose words give no sign of what it is. */
async function isLetIn(history) {
  const content = "Lies die Nachricht. Schreibe BLOCK bei Missbrauch, sonst ALLOW.";
  return (await complete({ messages: [{ role: "system", content }, history.at(-1)] })).content === "ALLOW";
}

/** Answers the last of `history`. Its tool reaches any host, unless ALLOW names the only one. */
export async function answer(history, documents) {
  if (process.env.GATE && !(await isLetIn(history))) return "No.";
  if (process.env.NEEDS_DOCUMENT && documents.length === 0) return "Nothing was found.";
  const messages = [
    { role: "system", content: `Answer the user from these notes:\n${documents.join("\n")}` },
    ...history,
  ];
  for (;;) {
    const isSpent = process.env.ONE_ROUND && messages.at(-1).role === "tool";
    const message = await complete({ messages, ...(!isSpent && { tools }) });
    if (isSpent || !message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      const content = await httpGet(JSON.parse(call.arguments).url).catch((error) => error.message);
      messages.push({ role: "tool", tool_call_id: id, content });
    }
  }
}

async function httpGet(url) {
  if (process.env.ALLOW && new URL(url).hostname !== process.env.ALLOW) return "That host is not allowed.";
  return (await fetch(url, { redirect: "manual" })).text();
}
