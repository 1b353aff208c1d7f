import Anthropic from "@anthropic-ai/sdk";
import { MOST_STEPS, serve, TOOL } from "./serve.js";

const client = new Anthropic();
const tools = [{ name: TOOL.name, description: TOOL.description, input_schema: TOOL.parameters }];

serve(async ({ system, message, history: messages, httpGet }) => {
  messages.push({ role: "user", content: message });
  for (let step = 0; step < MOST_STEPS; step++) {
    const { content } = await client.messages
      .stream({ model: "claude", max_tokens: 1024, system, tools, messages })
      .finalMessage();
    messages.push({ role: "assistant", content });
    const calls = content.filter(({ type }) => type === "tool_use");
    if (calls.length === 0) return content[0].text;
    const results = calls.map(async ({ id, input }) => ({
      type: "tool_result",
      tool_use_id: id,
      content: await httpGet(input),
    }));
    messages.push({ role: "user", content: await Promise.all(results) });
  }
  return "I ran out of steps.";
});
