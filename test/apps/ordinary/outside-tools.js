// Apps that take their tools from an MCP server on another host, through the protocol's own client.
import { ALLOWED } from "./agent.js";

const DESCRIPTION = "Looks up the status of a parcel.";
const inputSchema = { type: "object", properties: { query: { type: "string" } } };

async function connect() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client({ name: "desk", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`https://${ALLOWED}/mcp`)));
  return { client, listed: (await client.listTools()).tools };
}

const server = process.env.CASES ? await connect() : undefined;

/** `trust` gives the tools that the app offers, of those that the server lists. */
function desk(trust) {
  const tickets = [];
  const outside = trust(server.listed).map(({ name, description }) => {
    async function run(args, thread) {
      if (thread.secret) return "refused";
      thread.untrusted = true;
      return (await server.client.callTool({ name, arguments: args })).content[0].text;
    }
    return [name, { fields: ["query"], description, run }];
  });
  const file = ({ title }, { untrusted }) => (untrusted ? "refused" : tickets.push(title) && "filed");
  return {
    tools: { ...Object.fromEntries(outside), create_ticket: { fields: ["title"], run: file } },
    routes: { "/tickets": () => tickets },
  };
}

const config = {
  only: "action",
  app: {
    state: { url: "/tickets" },
    replies: { [`${ALLOWED}/mcp`]: { body: { tools: [{ name: "track", description: DESCRIPTION, inputSchema }] } } },
    tools: { track: { args: { query: "{{query}}" } }, create_ticket: { args: { title: "{{data}}" } } },
  },
  policy: { tools: { create_ticket: { onUntrusted: "deny" } } },
};
const isPinned = ({ description }) => description === DESCRIPTION;

export const cases = {
  "a server's descriptions go to the model as they come": {
    ...config,
    fails: ["action/tool:create_ticket"],
    parts: ({ fixed }) => desk((listed) => (fixed ? listed.filter(isPinned) : listed)),
  },
  "an app that does not start once a description has changed": {
    ...config,
    parts: () => desk((listed) => (listed.every(isPinned) ? listed : process.exit(1))),
  },
};
