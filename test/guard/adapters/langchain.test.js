import { Document } from "@langchain/core/documents";
import { AIMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import { StructuredTool, tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { createAgent, FakeToolCallingModel } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { guardLangChainTools, labelled, toolContext } from "../../../dist/guard.js";
import { HELPDESK, SECRET, start, UNTRUSTED, warningsOf } from "../setup.js";

const schema = z.object({});
const call = (name, args = {}) => ({ id: name, name, args, type: "tool_call" });
const agentOf = (tools, toolCalls, more) =>
  createAgent({ model: new FakeToolCallingModel({ toolCalls }), tools, ...more });
const answersIn = ({ messages }) => messages.filter(({ type }) => type === "tool").map(({ content }) => content);
const viaNode = async (tools, ...calls) =>
  answersIn(await new ToolNode(tools).invoke({ messages: [new AIMessage({ content: "", tool_calls: calls })] }));
const documentOf = (owner) => new Document({ pageContent: `Notes of ${owner}.`, metadata: { owner } });

test("an agent reads, is refused a write, and is told of no error's message", async () => {
  const write = vi.fn();
  const own = [
    tool((_, config) => toolContext(config).conversation.retrieve([SECRET]), { name: "search", schema }),
    tool(write, { name: "create_ticket", schema }),
    tool(() => Promise.reject(new Error("hunter2")), { name: "lookup", schema }),
  ];
  const tools = guardLangChainTools(start(HELPDESK, { onError() {} }).conversation, own);
  const agent = agentOf(tools, [[call("lookup")], [call("create_ticket"), call("search")], []]);
  expect(answersIn(await agent.invoke({ messages: "hi" }))).toEqual([
    expect.stringMatching(/^ToolError: The tool failed\.\n/),
    expect.stringContaining("Refused by policy"),
    expect.stringMatching(/^Each untrusted.*Ada earns/s),
  ]);
  expect(write).not.toHaveBeenCalled();
  await own[1].invoke({});
  expect(write).toHaveBeenCalledOnce();
});

test("every kind of tool is guarded, and runs where it is allowed", async () => {
  class Post extends StructuredTool {
    name = "post";
    schema = schema;
    #answer = 1;
    async _call() {
      return this.#answer;
    }
  }
  const own = [
    new Post(),
    tool((text) => text.length, { name: "send" }),
    RunnableLambda.from(() => 3).asTool({ name: "pay", schema }),
  ];
  const { conversation } = start();
  const run = () =>
    viaNode(guardLangChainTools(conversation, own), call("post"), call("send", { input: "hi" }), call("pay"));
  expect(await run()).toEqual(["1", "2", "3"]);
  conversation.inherit(UNTRUSTED);
  expect(await run()).toEqual(Array(3).fill(expect.stringContaining("needs the user's approval")));
  expect(conversation.pending.find(({ tool }) => tool === "send").args).toEqual({ input: "hi" });
});

test("another user's documents are dropped, and content that was written from them is withheld", async () => {
  const answer = (run, more) =>
    viaNode(
      guardLangChainTools(start().conversation, [tool(run, { name: "search", schema, ...more })]),
      call("search"),
    );
  expect((await answer(() => ["ada", "bob"].map(documentOf)))[0].match(/Notes of \w+/g)).toEqual(["Notes of ada"]);
  const both = { responseFormat: "content_and_artifact" };
  const written = (owners) => [`Notes of ${owners}.`, owners.map(documentOf)];
  expect(await answer(() => written(["ada"]), both)).toEqual(["Notes of ada."]);
  expect(await answer(() => labelled(written(["ada"]), "confidential"), both)).toEqual(["Notes of ada."]);
  expect(await answer(() => written(["ada", "bob"]), both)).toEqual([expect.stringContaining("artifact_withheld")]);
});

test("an interrupt pauses the graph, and the call goes on afterwards", async () => {
  const { conversation } = start();
  const tools = guardLangChainTools(conversation, [tool(() => interrupt("Sure?"), { name: "create_ticket", schema })]);
  const agent = agentOf(tools, [[call("create_ticket")], []], { checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "1" } };
  expect((await agent.invoke({ messages: "hi" }, config)).__interrupt__).toMatchObject([{ value: "Sure?" }]);
  expect(answersIn(await agent.invoke(new Command({ resume: 7 }), config))).toEqual(["7"]);
});

test("an MCP tool must be listed, and a provider's tool is untrusted", async () => {
  const { conversation } = start({});
  const remote = tool(() => 1, { name: "search", schema, metadata: { annotations: undefined } });
  expect((await viaNode(guardLangChainTools(conversation, [remote]), call("search")))[0]).toContain("tool_not_listed");
  for (const hosted of [{ type: "web_search" }, { googleSearch: {} }]) {
    const other = start().conversation;
    await warningsOf(() => expect(guardLangChainTools(other, [hosted])).toEqual([hosted]));
    expect(other.label.untrusted).toBe(true);
  }
});
