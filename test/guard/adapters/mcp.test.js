import { createMCPClient } from "@ai-sdk/mcp";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { describe, expect, test } from "vitest";
import { guardMcpClient } from "../../../dist/guard.js";
import { HELPDESK, start } from "../setup.js";
import { deskServer } from "./desk-server.js";

describe.each(Object.entries({ 1: Client1, 2: Client2 }))("an MCP client of major %s", (_, Client) => {
  async function connect() {
    const { transport, called } = await deskServer();
    const client = new Client({ name: "app", version: "1" });
    await client.connect(transport);
    const guarding = (tools = {}) => {
      const { conversation } = start({ ...HELPDESK, tools });
      return { conversation, guarded: guardMcpClient(conversation, client, { prefix: "desk." }) };
    };
    return { guarding, called };
  }

  test("offers and runs only the tools that the policy lists", async () => {
    const { guarding, called } = await connect();
    const { guarded } = guarding({
      "desk.get_pay": { result: { label: "confidential" } },
      "desk.create_ticket": { onUntrusted: "allow" },
    });
    const call = (name) => guarded.callTool({ name, arguments: { text: "hi" } });
    const refused = (reason) => ({ isError: true, content: [{ type: "text", text: expect.stringContaining(reason) }] });
    expect((await guarded.listTools()).tools.map(({ name }) => name)).toEqual(["get_pay", "create_ticket"]);
    expect(await call("search")).toEqual(refused("tool_not_listed"));
    expect(await call("get_pay")).toEqual({ content: [{ type: "text", text: "hi" }] });
    expect(await call("create_ticket")).toEqual(refused("label_forbids"));
    expect(called).toEqual(["get_pay"]);
  });

  test.each([
    ["readResource", { uri: "desk://faq" }, "Hi."],
    ["getPrompt", { name: "greet" }, "Hi."],
    ["listResources", undefined, "faq"],
    ["listPrompts", undefined, "greet"],
    ["getInstructions", undefined, "Be brief."],
  ])("%s makes the conversation untrusted", async (method, params, text) => {
    const { conversation, guarded } = (await connect()).guarding();
    expect(JSON.stringify(await guarded[method](params))).toContain(text);
    expect(conversation.label.untrusted).toBe(true);
  });

  test("a resource's URI is a way out", async () => {
    const { guarding, called } = await connect();
    const { conversation, guarded } = guarding({ "desk.readResource": { result: { label: "confidential" } } });
    await expect(guarded.readResource({ uri: "https://other.example.test/" })).rejects.toThrow("allowlist");
    await guarded.readResource({ uri: "desk://faq" });
    expect(conversation.label.names).toEqual(["confidential"]);
    await expect(guarded.readResource({ uri: "desk://faq" })).rejects.toMatchObject({ name: "GuardError" });
    expect(called).toEqual(["faq"]);
  });
});

test("so does a prompt from the AI SDK's client", async () => {
  const { conversation } = start();
  const client = await createMCPClient({ transport: (await deskServer()).transport });
  const { messages } = await guardMcpClient(conversation, client).experimental_getPrompt({ name: "greet" });
  expect([messages.length, conversation.label.untrusted]).toEqual([1, true]);
});
