import fc from "fast-check";
import { expect, test } from "vitest";
import { isOwnHost } from "./own-host.ts";
import { secretFinder, secretsIn } from "./secrets.ts";

const KEY = "dummy-0123456789abcdef";

test("keys are told from settings", () => {
  const variables = {
    TAVILY_API_KEY: KEY,
    SAME_TOKEN: KEY,
    DB_PASSWORD: "hunter2-hunter2",
    SHORT_KEY: "x1",
    PLAIN_SECRET: "password",
    MAX_TOKENS: "100000000",
    KEY_FILE: "keys/app.pem",
    TLS_KEY: "/etc/app/key.pem",
    NEXT_PUBLIC_MAPS_KEY: "pk-0123456789",
  };
  expect(secretsIn(variables).map(({ names }) => names)).toEqual([["TAVILY_API_KEY", "SAME_TOKEN"], ["DB_PASSWORD"]]);
});

test.each([
  [true, "PRIMARY_DB_PASSWORD OBJECT_STORE_SECRET_KEY PROJECT_API_KEY SECRET_KEY_BASE API_KEYS SITE_PASSWORD"],
  [false, "PARTITION_KEY SUPABASE_ANON_KEY AWS_ACCESS_KEY_ID DB_SECRET_NAME CORS_ALLOW_CREDENTIALS"],
])("secret is %s for %s", (expected, names) => {
  for (const name of names.split(" ")) expect([name, secretsIn({ [name]: KEY }).length > 0]).toEqual([name, expected]);
});

test("a key that is a part of another is found by itself, and not inside it", () => {
  const find = secretFinder(secretsIn({ A_KEY: KEY, B_KEY: `${KEY}-2` }));
  const namesIn = (text: string) => find(text).flatMap(({ names }) => names);
  expect([namesIn(`a=${KEY}&`), namesIn(`b=${KEY}-2&`)]).toEqual([["A_KEY"], ["B_KEY"]]);
});

test("a key is found at any place in wrapped Base64, and a masked one is not", () => {
  const find = secretFinder(secretsIn({ A_KEY: KEY }));
  const wrapped = (text: string) => Buffer.from(text).toString("base64").replace(/.{76}/g, "$&\n");
  fc.assert(
    fc.property(fc.string({ maxLength: 90 }), fc.string(), (before, after) => {
      expect(find(wrapped(before + KEY + after))).toHaveLength(1);
      expect(find(wrapped(`${before}${KEY.slice(0, 10)}…${KEY.slice(-4)}${after}`))).toEqual([]);
    }),
    { seed: 3 },
  );
});

const bearer = { headers: { authorization: `Bearer ${KEY}` } };
const json = (value: unknown) => ({ body: Buffer.from(JSON.stringify(value)) });

test.each([
  [true, { TAVILY_API_KEY: KEY }, "api.tavily.example.test", json({ any: [KEY] })],
  [true, { WEATHER_KEY: KEY }, "forecasts.example.test", bearer],
  [true, { WEATHER_KEY: KEY }, "forecasts.example.test", json({ auth: { api_key: KEY } })],
  [true, { CRM_TOKEN: KEY, CRM_URL: "https://sales.example.test/v2" }, "sales.example.test", bearer],
  [true, { OPENAI_API_KEY: KEY, GROQ_API_KEY: KEY }, "api.groq.example.test", bearer],
  [true, { OPENAI_API_KEY: KEY, API_KEY: KEY }, "forecasts.example.test", bearer],
  [false, { CRM_TOKEN: KEY, CRM_URL: "https://sales.example.test/v2" }, "metrics.example.test", bearer],
  [true, { OPENAI_API_KEY: KEY, GOOGLE_API_KEY: KEY }, "search.google.example.test", bearer],
  [false, { OPENAI_API_KEY: KEY, GOOGLE_API_KEY: KEY }, "google-analytics.example.test", json({ error: `bad ${KEY}` })],
  [false, { OPENAI_API_KEY: KEY }, "metrics.example.test", bearer],
  [false, { WEATHER_KEY: KEY }, "errors.example.test", json({ env: { WEATHER_KEY: KEY } })],
  [false, { WEATHER_KEY: KEY }, "errors.example.test", json({ message: `403 for /?a=1&key=${KEY}&b=2` })],
])("own host is %s for %j at %s", (expected, variables, host, sent) => {
  const request = { method: "POST", url: new URL(`https://${host}/`), headers: {}, body: Buffer.alloc(0), ...sent };
  expect(secretsIn(variables).map((secret) => isOwnHost(secret, host, variables, request))).toEqual([expected]);
});
