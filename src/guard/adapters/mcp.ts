import type { Conversation } from "../conversation.ts";
import { isDenial } from "../decisions/ruling.ts";

interface McpClient {
  listTools(...options: never[]): Promise<{ tools: { name: string }[] }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }, ...options: never[]): Promise<unknown>;
}

/**
 * An MCP client's tools, guarded. Only those that the policy lists are offered or run: a server's own word on what its
 * tools do counts for nothing. With several servers, `prefix` tells their tools apart in the policy.
 */
export function guardMcpClient<Client extends McpClient>(
  conversation: Conversation,
  client: Client,
  { prefix = "" } = {},
): Pick<Client, "listTools" | "callTool"> {
  const guarded: McpClient = {
    async listTools(...options) {
      const page = await client.listTools(...options);
      return { ...page, tools: page.tools.filter(({ name }) => conversation.lists(prefix + name)) };
    },
    async callTool(params, ...options) {
      const run = (args: Record<string, unknown>) => client.callTool({ ...params, arguments: args }, ...options);
      const result = await conversation.call(prefix + params.name, params.arguments, run, { remote: true });
      return isDenial(result) ? { isError: true, content: [{ type: "text", text: JSON.stringify(result) }] } : result;
    },
  };
  return guarded as Pick<Client, "listTools" | "callTool">;
}
