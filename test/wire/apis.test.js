import { expect, test } from "vitest";
import { APIS, keysIn } from "../../src/wire/apis.ts";
import { addressCall, questionCall, readReply } from "../../src/wire/provider-call.ts";

const endpoint = { url: new URL("https://model.example.test"), key: "sk-made-up" };
const reply = { text: "Hello", calls: [], model: "served", usage: { input: 3, output: 2 } };

const MODELS = {
  "bedrock-nova": "us.amazon.nova-pro-v1:0",
  "bedrock-titan": "amazon.titan-text-express-v1",
  "bedrock-llama": "meta.llama3-8b-instruct-v1:0",
  "bedrock-mistral": "mistral.mistral-7b-instruct-v0:2",
  "bedrock-completions": "us.deepseek.r1-v1:0",
  "bedrock-claude-text": "anthropic.claude-v2",
};

test.each(APIS)("$name serves the call that it sends, and reads the answer that it writes", (api) => {
  const model = MODELS[api.name] ?? "m";
  const http = addressCall(endpoint, questionCall(api.name, model, "Hi"), 50);
  const body = JSON.parse(http.body);
  expect(APIS.find((known) => known.matches(http))).toBe(api);
  expect(keysIn(http)).toEqual([endpoint.key]);
  expect(api.read(body, http)).toMatchObject({
    model,
    stream: false,
    messages: [{ role: "user", text: "Hi" }],
  });
  // Some of Bedrock's answers name no model, or count no tokens.
  const unsaid = api.name.startsWith("bedrock-") ? reply : {};
  expect({ ...unsaid, text: undefined, ...readReply(api.name, api.write(reply, body, http)) }).toEqual(reply);
  expect(readReply(api.name, api.error(500, "Down."))).toBeUndefined();
});
