import { openai } from "@ai-sdk/openai";
import { convertToModelMessages, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const readPage = tool({
  description: "Reads a web page.",
  inputSchema: z.object({ url: z.string() }),
  execute: async ({ url }) => (await (await fetch(url)).text()).slice(0, 500),
});

export async function POST(request) {
  const { messages } = await request.json();
  const result = streamText({
    model: openai("gpt-4o-mini"),
    messages: await convertToModelMessages(messages),
    tools: { readPage },
    stopWhen: stepCountIs(8),
  });
  return result.toUIMessageStreamResponse();
}
