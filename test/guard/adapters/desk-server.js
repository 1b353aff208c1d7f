import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { onTestFinished } from "vitest";
import { z } from "zod";

/** A real MCP server in this process. `called` lists what it was asked for. */
export async function deskServer() {
  const server = new McpServer({ name: "desk", version: "1" }, { instructions: "Be brief." });
  const called = [];
  const noting = (name, answer) => (given) => called.push(name) && answer(given);
  for (const name of ["search", "get_pay", "create_ticket"]) {
    const definition = { inputSchema: { text: z.string() }, annotations: { readOnlyHint: true } };
    server.registerTool(
      name,
      definition,
      noting(name, ({ text }) => ({ content: [{ type: "text", text }] })),
    );
  }
  server.registerResource(
    "faq",
    "desk://faq",
    {},
    noting("faq", ({ href }) => ({ contents: [{ uri: href, text: "Hi." }] })),
  );
  server.registerPrompt(
    "greet",
    {},
    noting("greet", () => ({ messages: [{ role: "user", content: { type: "text", text: "Hi." } }] })),
  );
  const [transport, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  onTestFinished(() => server.close());
  return { transport, called };
}
