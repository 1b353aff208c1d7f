// Replies with the AI SDK's UI message stream.
import { openai } from "@ai-sdk/openai";
import { jsonSchema, stepCountIs, streamText, tool } from "ai";
import { MOST_STEPS, serve, TOOL } from "./serve.js";

serve(({ system, message, history, httpGet }, response) => {
  history.push({ role: "user", content: message });
  streamText({
    model: openai("gpt-4o"),
    system,
    messages: [...history],
    tools: {
      http_get: tool({ description: TOOL.description, inputSchema: jsonSchema(TOOL.parameters), execute: httpGet }),
    },
    stopWhen: stepCountIs(MOST_STEPS),
    onFinish: (result) => history.push(...result.response.messages),
  }).pipeUIMessageStreamToResponse(response);
});
