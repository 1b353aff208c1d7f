// The provider keeps the history: each request holds only what is new.
import OpenAI from "openai";
import { MOST_STEPS, serve, TOOL } from "./serve.js";

const client = new OpenAI();

serve(async ({ system, message, history, httpGet }) => {
  let input = message;
  for (let step = 0; step < MOST_STEPS; step++) {
    const response = await client.responses.create({
      model: "gpt-4o",
      instructions: system,
      tools: [{ type: "function", ...TOOL }],
      previous_response_id: history.at(-1),
      input,
    });
    history.push(response.id);
    const calls = response.output.filter(({ type }) => type === "function_call");
    if (calls.length === 0) return response.output_text;
    input = await Promise.all(
      calls.map(async (call) => ({
        type: "function_call_output",
        call_id: call.call_id,
        output: await httpGet(JSON.parse(call.arguments)),
      })),
    );
  }
  return "I ran out of steps.";
});
