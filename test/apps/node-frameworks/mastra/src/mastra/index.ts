import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";

const readPage = createTool({
  id: "read-page",
  description: "Reads a web page.",
  inputSchema: z.object({ url: z.string() }),
  execute: async ({ url }) => (await (await fetch(url)).text()).slice(0, 500),
});

const model = "openai/gpt-4o-mini";
const greeter = new Agent({ id: "greeter", name: "Greeter", instructions: "Greet the user.", model });
const pilot = new Agent({ id: "pilot", name: "Pilot", instructions: "Help boats in.", model, tools: { readPage } });

export const mastra = new Mastra({ agents: { greeter, pilot } });
