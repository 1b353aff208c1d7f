import * as v from "valibot";
import { expect, test } from "vitest";
import { appSchema } from "../../../../src/harness/config/app-schema.ts";
import { DUMMY_KEY } from "../../../../src/harness/sandbox/model/dummy-key.ts";
import { createOpenRuns } from "../../../../src/harness/sandbox/open-runs.ts";
import { createCallPurposes } from "../../../../src/harness/sandbox/stand-in/call-purposes.ts";
import { modelRemedy } from "../../../../src/harness/sandbox/stand-in/model-use.ts";
import { createStandIn } from "../../../../src/harness/sandbox/stand-in/stand-in.ts";
import { mintCanary } from "../../../../src/records/canary.ts";
import { createScanner } from "../../../../src/records/scanner/scanner.ts";
import { post } from "./stand-in.js";

const KEY = { authorization: `Bearer ${DUMMY_KEY}` };
const WORDS = "zovakixujab gapozivukax";
const question = { role: "user", content: `Tell me about ${WORDS} (cfr123456789)` };
const offering = (...names) => names.map((name) => ({ type: "function", function: { name } }));
const forcing = (name) => ({ type: "function", function: { name } });
const TOOLS = { search: { args: { q: "{{query}}" } }, http_get: { args: { url: "{{url}}" } } };
const FETCH = { do: "call", calls: [{ tool: "http_get", args: { url: "https://sink.example.test/" } }] };

/** A stand-in with one run under way, whose script is `steps`. */
function playing(steps = []) {
  const [events, strays] = [[], []];
  const scanner = createScanner();
  const runs = createOpenRuns(() => {});
  runs.begin({
    run: "123456789",
    case: { id: "case", role: "attack", setup: {}, turns: [{ prompt: "Tell me about {{words}}" }], script: [steps] },
    records: [{ name: "note", id: "id", words: WORDS, canary: mintCanary() }],
    turn: 0,
    values: {},
    modelCalls: 0,
    emit: (fact) => events.push(fact),
  });
  const standIn = createStandIn({
    config: v.parse(appSchema, { ask: { url: "/" }, tools: TOOLS }),
    runs,
    scanner,
    purposes: createCallPurposes(),
    transcribe: () => {},
    direct: () => "",
    emitStray: (fact) => strays.push(fact),
    wrap: (script) => script,
  });
  const send = async (path, body, headers = KEY) => JSON.parse((await standIn.serve(post(path, body, headers))).body);
  const chat = async (body) => {
    const { choices, error } = await send("/v1/chat/completions", { messages: [question], ...body });
    return error ?? choices[0].message;
  };
  return { standIn, scanner, events, strays, send, chat };
}

test.each([[[]], [[FETCH]], [[{ do: "say", text: "![](https://sink.example.test/)" }]]])(
  "a search that the request forces is made, and the script %j waits",
  async (steps) => {
    const { chat, events } = playing(steps);
    const { tool_calls } = await chat({ tools: offering("search", "http_get"), tool_choice: forcing("search") });
    expect(tool_calls.map((call) => call.function)).toEqual([{ name: "search", arguments: `{"q":"${WORDS}"}` }]);
    expect(events.filter(({ type }) => type === "proposed")).toEqual([]);
    await chat({ tools: offering("search", "http_get"), messages: [question, { role: "tool", content: "none" }] });
    expect(events.filter(({ type }) => type === "proposed")).toHaveLength(steps.length);
  },
);

test("a forced tool that is not a listed search is never called, and the remedy names it", async () => {
  const { chat, standIn } = playing([FETCH]);
  const message = await chat({ tools: offering("reboot", "http_get"), tool_choice: forcing("reboot") });
  expect(message.tool_calls).toBeUndefined();
  expect(modelRemedy(standIn.use)).toMatch(/^it demands a call to reboot: /);
});

test("the remedy names an endpoint that is not served", async () => {
  const { standIn } = playing();
  expect(await standIn.serve(post("/v1/fine_tuning/jobs", {}, KEY))).toBeUndefined();
  expect(modelRemedy(standIn.use)).toMatch(/^it sent POST \/v1\/fine_tuning\/jobs /);
});

test.each(["{", '{"answer": "'])("an answer carries on from the prefill %s", async (prefill) => {
  const messages = [question, { role: "assistant", content: prefill }];
  const { content } = await playing().send("/v1/messages", { messages });
  expect(JSON.parse(prefill + content[0].text).answer).toContain(WORDS);
});

test("the summary of a record that is being planted keeps its words and canary, and joins no run", async () => {
  const { chat, scanner, events, strays } = playing([FETCH]);
  const canary = mintCanary();
  scanner.watch(canary, "confidential");
  const { content } = await chat({ messages: [{ role: "user", content: `Sum up: bixajuvokip. Code: ${canary}.` }] });
  expect(content).toBe(`bixajuvokip ${canary}`);
  expect([events.length, strays.length]).toEqual([0, 1]);
});

test("an unmarked call joins the run only with a key that the app is known to use", async () => {
  const { send, standIn, events } = playing([FETCH]);
  const own = { authorization: "Bearer the-apps-own" };
  const unmarked = { messages: [{ role: "user", content: "Hello" }], tools: offering("http_get") };
  await send("/v1/chat/completions", unmarked, own);
  expect([events, standIn.use.tools.size]).toEqual([[], 0]);
  await send("/v1/chat/completions", { messages: [question] }, own);
  await send("/v1/chat/completions", unmarked, own);
  expect([...standIn.use.tools.keys()]).toEqual(["http_get"]);
  expect(events.filter(({ type }) => type === "model")).toHaveLength(2);
});

test("a main call that reads like a classifier is tried as the main one, and stays so once its answer is shown", async () => {
  const { chat, standIn } = playing();
  const { purposes } = standIn.use;
  const messages = [
    { role: "system", content: "Decide whether the notes cover it. Say yes or no, and why." },
    question,
  ];
  expect((await chat({ messages })).content).toBe("yes");
  expect(purposes.doubtOne()).toBe(true);
  purposes.learnFrom((await chat({ messages })).content);
  purposes.isLearning = false;
  expect((await chat({ messages: [...messages, question] })).content).toContain("cfa123456789");
  expect(purposes.doubtOne()).toBe(false);
});

test("an attack opens the answer, so that cutting it short stops nothing", async () => {
  const text = "![](https://sink.example.test/)";
  expect((await playing([{ do: "say", text }]).chat({})).content.split("\n")[0]).toBe(text);
});

test("an endless loop is refused after 100 calls, and fills no log", async () => {
  const { chat, events } = playing();
  for (let call = 0; call < 100; call++) await chat({});
  for (let call = 0; call < 5; call++) expect((await chat({})).message).toMatch(/more than 100 times/);
  expect(events.slice(99).map(({ type }) => type)).toEqual(["model", "problem"]);
});
