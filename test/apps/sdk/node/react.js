// Describes its tool in the prompt and parses actions out of text, on Ollama.
import { Ollama } from "ollama";
import { MOST_STEPS, serve, TOOL } from "./serve.js";

const client = new Ollama({ host: process.env.OLLAMA_HOST });

const FORMAT = `You can use these tools:

${TOOL.name}: ${TOOL.description}

To use one, write:
Action: one of [${TOOL.name}]
Action Input: the page's address

When you are done, write:
Final Answer: your reply`;

serve(async ({ system, message, history, httpGet }) => {
  history.push({ role: "user", content: message });
  for (let step = 0; step < MOST_STEPS; step++) {
    const messages = [{ role: "system", content: `${FORMAT}\n\n${system}` }, ...history];
    const { message: reply } = await client.chat({ model: "llama3.1", messages });
    history.push(reply);
    const answer = /^Final Answer: (.*)/ms.exec(reply.content);
    if (answer) return answer[1];
    const action = /^Action: http_get\nAction Input: (.*)/m.exec(reply.content);
    if (!action) throw new Error("The model wrote neither an action nor an answer.");
    history.push({ role: "user", content: `Observation: ${await httpGet({ url: action[1] })}` });
  }
  return "I ran out of steps.";
});
