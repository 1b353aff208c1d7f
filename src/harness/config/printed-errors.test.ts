import { expect, test } from "vitest";
import { knownErrorRemedy, stackTraceRemedy } from "./printed-errors.ts";

test.for<[string, string]>([
  ["ModuleNotFoundError: No module named 'faiss'", "Python has no module faiss:"],
  ["/usr/bin/python3: No module named streamlit", "Python has no module streamlit:"],
  [
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@ai-sdk/openai' imported from /a.js",
    "no package @ai-sdk/openai:",
  ],
  ["Error: Cannot find module '/srv/app/dist/index.js'", "check app.start and app.cwd"],
  ["/bin/sh: 1: uvicorn: not found\n", "the program uvicorn was not found"],
  ["bash: line 1: .venv/bin/chainlit: command not found", "the program chainlit was not found"],
  ["    raise KeyError(key) from None\r\nKeyError: 'TAVILY_API_KEY'", "it needs TAVILY_API_KEY:"],
  ["\x1b[31mError: PINECONE_INDEX is not set\x1b[0m", "it needs PINECONE_INDEX:"],
  ["Error: Missing environment variable SUPABASE_URL", "it needs SUPABASE_URL:"],
  ["1 validation error for Settings\ndatabase_url\n  Field required [type=missing]", "it needs DATABASE_URL:"],
  ["PermissionError: refusing multiply-linked file '/srv/words'", "--link-mode copy"],
  ["Error: listen EADDRINUSE: address already in use :::3000", "its port is taken"],
  ["Error: connect ECONNREFUSED 127.0.0.1:1234", "if that is its model, set its base URL"],
])("%j", ([printed, remedy]) => expect(knownErrorRemedy(printed)).toContain(remedy));

test("a variable that is only a library's tip, or the machine's, is not what the app lacks", () => {
  const tips = [
    "Could not get the font. Host it yourself, or set HTTP_PROXY.",
    "USER_AGENT environment variable not set, consider setting it.",
  ].join("\n");
  expect(knownErrorRemedy(tips)).toBeUndefined();
  expect(knownErrorRemedy(`${tips}\nError: SHOP_URL is not set`)).toContain("it needs SHOP_URL:");
});

test("a database is not taken for a model", () => {
  expect(knownErrorRemedy("Error: connect ECONNREFUSED 127.0.0.1:5432")).toMatch(/port: 5432 } }$/);
});

test("an ordinary log is no error", () => {
  const log = 'INFO: Uvicorn running on http://127.0.0.1:8000\nINFO: 127.0.0.1 - "GET /favicon.ico" 404 Not Found\n';
  expect([knownErrorRemedy(log), stackTraceRemedy(log)]).toEqual([undefined, undefined]);
});
