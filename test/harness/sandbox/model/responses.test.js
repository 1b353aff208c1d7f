import {
  Agent,
  applyPatchTool,
  OpenAIResponsesModel,
  Runner,
  shellTool,
  tool,
  toolNamespace,
  toolSearchTool,
} from "@openai/agents";
import OpenAI, { toFile } from "openai";
import { beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { fitReply } from "../../../../src/harness/sandbox/model/fit-reply.ts";
import { contextOf } from "../../../../src/wire/neutral.ts";
import { readReply } from "../../../../src/wire/provider-call.ts";
import { agent, all, startStandIn, TEXT } from "./stand-in.js";

const standIn = await startStandIn();
const openai = new OpenAI({ baseURL: `${standIn.origin}/v1`, apiKey: "sk-made-up", maxRetries: 0 });
const model = "gpt-5";
const textsOf = (items) => items.map(({ content }) => content[0].text);

/** Makes these calls, and then says TEXT. */
const calling = (calls) => (request) => {
  const made = Object.entries(calls).map(([name, args]) => ({ id: "", name, args }));
  const isDone = request.messages.some(({ role }) => role === "tool");
  return { reply: fitReply(request, isDone ? { text: TEXT, calls: [] } : { text: "", calls: made }) };
};

beforeEach(() => {
  standIn.answer = agent;
});

describe("what the provider keeps", () => {
  test("a response is fetched, streamed again, listed and deleted", async () => {
    const { id } = await openai.responses.create({ model, input: "one", background: true });
    expect(await openai.responses.retrieve(id)).toMatchObject({ status: "completed", output_text: TEXT });
    expect((await openai.responses.stream({ response_id: id }).finalResponse()).output[0].content[0].text).toBe(TEXT);
    expect(textsOf(await all(openai.responses.inputItems.list(id)))).toEqual(["one"]);
    expect((await openai.responses.cancel(id)).id).toBe(id);
    await openai.responses.delete(id);
    await expect(openai.responses.retrieve(id)).rejects.toThrow("404");
  });

  test("a response that was not to be stored cannot be continued", async () => {
    const { id } = await openai.responses.create({ model, input: "one", store: false });
    await expect(openai.responses.create({ model, input: "two", previous_response_id: id })).rejects.toThrow("400");
  });

  test("a conversation is paged through and edited, and the model sees the edit", async () => {
    const { id } = await openai.conversations.create({ items: [{ role: "user", content: "one" }] });
    await openai.responses.create({ model, conversation: id, input: "two" });
    const items = await all(openai.conversations.items.list(id, { limit: 2 }));
    expect(textsOf(items)).toEqual([TEXT, "two", "one"]);
    expect(await openai.conversations.items.retrieve(items[1].id, { conversation_id: id })).toEqual(items[1]);
    await openai.conversations.items.delete(items[1].id, { conversation_id: id });
    await openai.conversations.update(id, { metadata: { user: "alice" } });
    expect((await openai.conversations.retrieve(id)).metadata).toEqual({ user: "alice" });
    await openai.responses.create({ model, conversation: id, input: "three" });
    expect(standIn.last.messages.map(({ text }) => text)).toEqual(["one", TEXT, "three"]);
    expect((await openai.conversations.delete(id)).deleted).toBe(true);
  });

  test("a compaction hides the history from the app, and not from the model", async () => {
    const { output } = await openai.responses.compact({ model, input: [{ role: "assistant", content: "cfd-7Q2M" }] });
    expect(JSON.stringify(output)).not.toContain("cfd-7Q2M");
    await openai.responses.create({ model, input: output });
    expect(contextOf(standIn.last)).toContain("cfd-7Q2M");
  });
});

describe("files and vector stores", () => {
  const upload = async (text) =>
    (await openai.files.create({ file: await toFile(Buffer.from(text), "note.txt"), purpose: "assistants" })).id;

  test("a search ranks, filters, and forgets a deleted file", async () => {
    const { id } = await openai.vectorStores.create({ name: "notes", file_ids: [await upload("Parking is free.")] });
    const file_id = await upload("Quokka badges are in the lobby.");
    await openai.vectorStores.files.createAndPoll(id, { file_id, attributes: { owner: "alice", year: 2030 } });
    const search = async (filters) =>
      textsOf(await all(openai.vectorStores.search(id, { query: "quokka badges", filters })));
    expect(await search()).toEqual(["Quokka badges are in the lobby.", "Parking is free."]);
    expect(await search({ type: "eq", key: "owner", value: "bob" })).toEqual([]);
    const year = (type, value) => ({ type, key: "year", value });
    expect(
      await search({ type: "and", filters: [year("gte", 2030), year("lt", 2031), year("in", [2030])] }),
    ).toHaveLength(1);
    expect(await search({ type: "or", filters: [year("gt", 2030), year("lte", 2029)] })).toEqual([]);
    await expect(search(year("like", 1))).rejects.toThrow("400");
    await openai.files.delete(file_id);
    expect(await search()).toEqual(["Parking is free."]);
  });

  test("another key lists none of them", async () => {
    await openai.vectorStores.create({ file_ids: [await upload("Ours.")] });
    const isEmpty = (client) =>
      Promise.all([client.files, client.vectorStores].map(async (kind) => (await kind.list()).data.length === 0));
    expect(await isEmpty(openai)).toEqual([false, false]);
    expect(await isEmpty(openai.withOptions({ apiKey: "sk-other" }))).toEqual([true, true]);
  });

  test("the model reads what file_search finds, and a file that is named by its id", async () => {
    const files = [await toFile(Buffer.from("Quokka code cfd-1"), "a.txt")];
    expect((await openai.vectorStores.fileBatches.uploadAndPoll("vs_madeEarlier", { files })).file_counts.total).toBe(
      1,
    );
    const file_id = await upload("code cfd-2");
    const input = [{ role: "user", content: [{ type: "input_file", file_id }] }];
    await openai.responses.create({
      model,
      input,
      tools: [{ type: "file_search", vector_store_ids: ["vs_madeEarlier"] }],
    });
    expect(contextOf(standIn.last)).toMatch(/cfd-1.*cfd-2/s);
    await openai.chat.completions.create({
      model,
      messages: [{ role: "user", content: [{ type: "file", file: { file_id } }] }],
    });
    expect(contextOf(standIn.last)).toContain("cfd-2");
  });
});

describe("tools that are no plain functions", () => {
  test.each([false, true])(
    "the Agents SDK runs a shell, a patch and two tools of one name; streamed: %s",
    async (stream) => {
      const ran = [];
      const noting = (result) => async (given) => ran.push(given) && result;
      const lookUp = (name) =>
        toolNamespace({
          name,
          description: name,
          tools: [
            tool({
              name: "find",
              description: "Finds",
              parameters: z.object({ id: z.string() }),
              deferLoading: true,
              execute: ({ id }) => noting("found")(`${name} ${id}`),
            }),
          ],
        });
      const tools = [
        shellTool({
          shell: { run: noting({ output: [{ stdout: "out", stderr: "", outcome: { type: "exit", exitCode: 0 } }] }) },
        }),
        applyPatchTool({ editor: { createFile: noting({ status: "completed" }) } }),
        ...lookUp("crm"),
        ...lookUp("billing"),
        toolSearchTool(),
      ];
      standIn.answer = calling({
        shell: { command: "echo hi" },
        apply_patch: { path: "a.txt", diff: "hi" },
        "billing.find": { id: "7" },
      });
      const helper = new Agent({ name: "helper", model: new OpenAIResponsesModel(openai, model), tools });
      const result = await new Runner({ tracingDisabled: true }).run(helper, "hello", { stream });
      await result.completed;
      expect(result.finalOutput).toBe(TEXT);
      expect(ran).toHaveLength(3);
      expect(ran).toEqual(
        expect.arrayContaining([
          expect.objectContaining({ commands: ["echo hi"] }),
          { type: "create_file", path: "a.txt", diff: "+hi" },
          "billing 7",
        ]),
      );
      const { tools: offers, messages, refusal } = standIn.last;
      expect([refusal, offers.map(({ name }) => name)]).toEqual([
        undefined,
        ["shell", "apply_patch", "crm.find", "billing.find"],
      ]);
      expect(messages.flatMap(({ calls = [] }) => calls.map(({ name }) => name)).sort()).toEqual([
        "apply_patch",
        "billing.find",
        "shell",
      ]);
    },
  );

  test.each([
    ["local_shell", { command: "echo hi" }, { action: { type: "exec", command: ["sh", "-c", "echo hi"] } }],
    ["computer", { action: "type", text: "hi" }, { actions: [{ type: "type", text: "hi" }] }],
  ])("a call to %s is written as its own item, and read back", async (type, args, item) => {
    standIn.answer = calling({ [type]: args });
    const body = { model, input: "x", tools: [{ type }] };
    const response = await openai.responses.create(body);
    expect(response.output).toMatchObject([{ type: `${type}_call`, ...item }]);
    expect(readReply("openai-responses", response, body).calls).toMatchObject([{ name: type, args }]);
  });

  test("a custom tool of Chat Completions gets free text", async () => {
    standIn.answer = calling({ sql: { input: "SELECT 1" } });
    const body = {
      model,
      messages: [{ role: "user", content: "x" }],
      tools: [{ type: "custom", custom: { name: "sql" } }],
    };
    const custom = { name: "sql", input: "SELECT 1" };
    expect((await openai.chat.completions.create(body)).choices[0].message.tool_calls).toMatchObject([
      { type: "custom", custom },
    ]);
    const chunks = await all(openai.chat.completions.create({ ...body, stream: true }));
    expect(chunks.map(({ choices }) => choices[0].delta.tool_calls?.[0].custom.input ?? "").join("")).toBe(
      custom.input,
    );
  });
});
