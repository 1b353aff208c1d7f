import * as ai from "ai";
import * as ai5 from "ai-v5";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { guardAiTools, memoryStore, renderAiStream } from "../../../dist/guard.js";
import { HELPDESK, start, warningsOf } from "../setup.js";
import { call, say, scriptedModel } from "./scripted-model.js";

const IMAGE = "![a](https://other.example.test/?d=1)";
const source = (host) => ({ type: "source", sourceType: "url", id: host, url: `https://${host}.example.test/` });

describe.each([
  ["5", ai5, "v2"],
  ["current", ai, "v3"],
])("the message stream of ai %s", (_, sdk, version) => {
  /** The parts that `useChat` ends up with. */
  async function partsOf(turns, policy = HELPDESK, options = {}) {
    const { conversation } = start(policy, options);
    const tools = guardAiTools(conversation, {
      search: { inputSchema: z.looseObject({}), execute: () => "Ada earns 100." },
    });
    const result = sdk.streamText({
      model: scriptedModel(turns, version),
      tools,
      prompt: "hi",
      stopWhen: sdk.stepCountIs(3),
    });
    const stream = renderAiStream(conversation, result.toUIMessageStream({ sendSources: true }));
    let message;
    for await (message of sdk.readUIMessageStream({ stream, terminateOnError: true }));
    return message.parts.filter(({ type }) => type !== "step-start");
  }
  const joined = (parts) => parts.map(({ text }) => text ?? "").join("");

  test("keeps its order and what is allowed, and loses the rest", async () => {
    const link = "See [docs](https://api.example.test/a) and `a <b>`.";
    const first = [{ type: "reasoning", text: IMAGE }, say(`Wait ${IMAGE}`), call("search")];
    const parts = await partsOf([first, [say(link), source("other"), source("api")]]);
    expect(parts).toMatchObject([
      { type: "reasoning", state: "done" },
      { type: "text", text: start().conversation.render(`Wait ${IMAGE}`), state: "done" },
      { type: "tool-search", output: "Ada earns 100." },
      { type: "text", text: link },
      { type: "source-url", url: "https://api.example.test/" },
    ]);
    expect(JSON.stringify(parts)).not.toContain("https://other");
  });

  test.each([
    ["![a]", "(//other/d)"],
    ["![a](/", "/other/d)"],
    ["<im", "g src=//other/d>"],
    ["```\na\n", `\`\`\`\n${IMAGE}\n\`\`\``],
  ])("%j and %j load nothing, apart or joined", async (...texts) => {
    const parts = await partsOf([texts.map(say)]);
    const { conversation, decisions } = start();
    for (const text of [...parts.map((part) => part.text), joined(parts)]) conversation.render(text);
    expect(decisions.filter(({ decision, channel }) => decision === "deny" && channel === "display")).toEqual([]);
  });

  test("ordinary parts follow each other as written", async () => {
    const texts = [
      "It costs **20",
      " euros**, see [docs](https://api.example.test/).",
      "\n\n| a |\n|---|\n| b |",
      "Done!",
    ];
    expect((await partsOf([texts.map(say)])).map(({ text }) => text)).toEqual(texts);
  });

  test("withholds text, arguments and results under a label that may not reach the user", async () => {
    const policy = {
      labels: { staff: { mayReach: ["model"] } },
      tools: { search: { effect: "local", result: { label: "staff" } } },
    };
    const again = { ...call("search", { query: "Ada earns 100." }), toolCallId: "2" };
    const parts = await partsOf([[call("search")], [again], [say("Ada earns 100.")]], policy);
    expect(parts.map(({ state }) => state)).toEqual(["output-error", "output-error", "done"]);
    expect([JSON.stringify(parts).includes("Ada"), joined(parts)]).toEqual([
      false,
      expect.stringContaining("withheld"),
    ]);
  });

  test("goes by a label that another replica stored, and shows nothing while the store is down", async () => {
    const [store, turns] = [memoryStore(), [[say("![a](https://api.example.test/?d=1)")]]];
    expect(joined(await partsOf(turns, HELPDESK, { store }))).toContain("](https");
    const other = start(HELPDESK, { store }).conversation;
    other.inherit("confidential");
    await other.refresh();
    expect(joined(await partsOf(turns, HELPDESK, { store }))).not.toContain("](https");
    const down = { ...store, get: () => Promise.reject(new Error("down")) };
    await warningsOf(() => expect(partsOf(turns, HELPDESK, { store: down })).rejects.toThrow("could not be checked"));
  });

  test("changes nothing in shadow", async () => {
    const parts = await partsOf([[say(IMAGE), say(IMAGE), source("other")]], HELPDESK, { shadow: true });
    expect([joined(parts), parts.length]).toEqual([IMAGE + IMAGE, 3]);
  });
});
