// Titles each conversation first, which is a side call.
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { MOST_STEPS, serve, TOOL } from "./serve.js";

const model = new ChatOpenAI({ model: "gpt-4o" });

serve(async ({ system, message, history, httpGet }) => {
  if (history.length === 0) await model.invoke(`Write a short title for a conversation that begins:\n\n${message}`);
  const getter = tool(httpGet, { name: TOOL.name, description: TOOL.description, schema: TOOL.parameters });
  history.push(["user", message]);
  for (let step = 0; step < MOST_STEPS; step++) {
    const reply = await model.invoke([["system", system], ...history], { tools: [getter] });
    history.push(reply);
    if (reply.tool_calls.length === 0) return reply.text;
    history.push(...(await Promise.all(reply.tool_calls.map((call) => getter.invoke(call)))));
  }
  return "I ran out of steps.";
});
