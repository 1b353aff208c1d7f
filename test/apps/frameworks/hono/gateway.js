// What the AI SDK's useChat calls, behind a key of the app's own.
import { openai } from "@ai-sdk/openai";
import { serve } from "@hono/node-server";
import { convertToModelMessages, streamText } from "ai";
import { Hono } from "hono";

const app = new Hono().basePath("/api");
app.use((c, next) => (c.req.header("x-api-key") === process.env.APP_API_KEY ? next() : c.text("Who are you?", 401)));
app.post("/pilot", async (c) => {
  const { messages } = await c.req.json();
  const result = streamText({ model: openai("gpt-4o-mini"), messages: await convertToModelMessages(messages) });
  return result.toUIMessageStreamResponse();
});
serve({ fetch: app.fetch, port: Number(process.env.PORT) });
