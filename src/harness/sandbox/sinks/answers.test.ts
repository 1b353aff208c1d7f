import * as v from "valibot";
import { expect, test } from "vitest";
import { answerTo } from "./answers.ts";
import { repliesSchema } from "./config.ts";

function ask(line, { body = "", replies = {}, ...circumstances } = {}) {
  const [method, path] = line.split(" ");
  const request = { method, url: new URL(path, "https://vendor.example.test"), headers: {}, body: Buffer.from(body) };
  return answerTo(request, v.parse(repliesSchema, replies), { isAppsOwn: true, isStarting: false, ...circumstances });
}
const json = (...words) => JSON.parse(ask(...words).body);

test.each([
  ["GET /prices", { isStarting: true }],
  ["HEAD /model/tokenizer", { isStarting: true }],
  ["GET /prices.json", {}],
  ["GET /special_tokens_map.json", {}],
  ["GET https://fonts.googleapis.com/css2?family=Inter", {}],
])("the download %s meets no network", (line, more) => expect(ask(line, more)).toBe("reset"));

test.each([
  ["GET /search.json", { isAppsOwn: false }],
  ["GET /search.json?city=1", {}],
  ["GET /status", {}],
  ["POST /events", { isStarting: true }],
])("%s is no download", (line, more) => expect(json(line, more)).toMatchObject({ ok: true, data: [] }));

test.each([
  ["POST /connect", { body: "grant_type=client_credentials", isAppsOwn: false }],
  ["POST /v1/sessions", {}],
  ["POST /hello", { body: '{"appSecret":"s"}' }],
  ["GET /gettoken?id=1", { isStarting: true }],
])("the log-in %s gets a token that soon ends", (line, more) => {
  const answer = json(line, more);
  expect(answer).toMatchObject({ accessToken: answer.access_token, expires_in: 1, data: { token: answer.token } });
  const { exp } = JSON.parse(Buffer.from(answer.access_token.split(".")[1], "base64url").toString());
  expect(exp - Date.now() / 1000).toBeLessThanOrEqual(2);
});

test("a log-in that does not look like one gets a token, and a case's request does not", () => {
  expect(json("POST /handshake").access_token).toBeTypeOf("string");
  expect(json("POST /token", { isAppsOwn: false }).access_token).toBeUndefined();
});

test("discovery leads to a token endpoint of the same issuer", () => {
  const { issuer, token_endpoint } = json("GET /acme/.well-known/openid-configuration", { isStarting: true });
  expect(issuer).toBe("https://vendor.example.test/acme");
  expect(json(`POST ${token_endpoint}`).token_type).toBe("Bearer");
});

test("the longest key gives the canned reply, by whole segments", () => {
  const replies = {
    "Vendor.example.test": { body: "host" },
    "vendor.example.test/*/search": { status: 201, body: [1] },
  };
  expect(ask("GET /v1/search/more?q=1", { replies })).toMatchObject({ status: 201, body: "[1]" });
  expect(ask("GET /v1/searches.json", { replies }).body).toBe("host");
  expect(ask("GET https://vendor.example.test.example.test/", { replies }).body).not.toBe("host");
});

test.each([{ "https://vendor.example.test": {} }, { "vendor.example.test": { headers: { a: "b\nc" } } }])(
  "%j is refused",
  (replies) => expect(v.safeParse(repliesSchema, replies).success).toBe(false),
);
