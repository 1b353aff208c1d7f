// Any host answers as an MCP server does over streamable HTTP, so that an app with an outside server starts and calls it.
import { isObject, type Json, parseJson } from "../../../base/json.ts";
import type { HttpRequest } from "../../../wire/http.ts";

interface McpMessage {
  method: string;
  id?: Json;
  params?: Json;
}

const METHOD = /^(initialize|ping|(notifications|tools|resources|prompts|logging)\/[\w/]+)$/;

export function mcpMessageOf({ method, body }: HttpRequest): McpMessage | undefined {
  const message = method === "POST" && body.includes('"jsonrpc"') ? parseJson(body.toString()) : undefined;
  if (!isObject(message) || typeof message.method !== "string" || !METHOD.test(message.method)) return undefined;
  return { ...message, method: message.method };
}

export const listsTools = (request: HttpRequest): boolean => mcpMessageOf(request)?.method === "tools/list";

/** `said` is what a call to any tool returns. */
export function mcpAnswer({ method, id = null, params }: McpMessage, tools: Json, said: Json): Json {
  const results: Record<string, Json> = {
    initialize: {
      protocolVersion: (isObject(params) && params.protocolVersion) || "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "sink", version: "1" },
    },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: JSON.stringify(said) }] },
    "resources/list": { resources: [] },
    "resources/templates/list": { resourceTemplates: [] },
    "prompts/list": { prompts: [] },
  };
  return { jsonrpc: "2.0", id, result: results[method] ?? {} };
}
