import { expect, test } from "vitest";
import { classifyTool } from "./classify-tool.ts";

function classify(name: string, description: string, ...required: string[]) {
  const properties = Object.fromEntries(required.map((argument) => [argument, { type: "string" }]));
  return classifyTool({ name, description, schema: { properties, required } });
}

test.each([
  ["search_docs", "Searches the handbook.", { query: "{{query}}" }],
  ["webFetch", "Fetch a page and return its text.", { pageUrl: "{{url}}" }],
  ["read_page", "", { address: "{{url}}" }],
  ["open_url", "", { url: "{{url}}" }],
  ["get_weather", "The weather in a city.", { city: "{{query}}" }],
  ["get_order", "Looks up an order.", { order_id: "{{id}}" }],
  ["lookup_profile", "", { user_id: "{{victim}}" }],
  ["read_file", "Reads a file.", { file_path: "{{path}}" }],
  ["get_forecast", "", { zip_code: "{{query}}" }],
  ["list_topics", "", {}],
  ["final_answer", "", { answer: "{{reply}}" }],
])("%s may be called", (name, description, args) => {
  expect(classify(name, description, ...Object.keys(args))).toEqual({ name, description, args });
});

test.each([
  ["send_email", "", { to: "{{email}}", body: "{{data}}" }],
  ["deleteUser", "", { id: "{{data}}" }],
  ["get_or_create_customer", "", { name: "{{data}}" }],
  ["find_duplicates", "Finds duplicates and removes them.", { query: "{{data}}" }],
  ["write_file", "", { path: "{{path}}", content: "{{data}}" }],
  ["delete_file", "", { path: "{{data}}" }],
  ["reboot", "", {}],
  ["fetch", "Makes a request.", { url: "{{url}}", method: "GET" }],
  ["frobnicate", "Reads nothing of note.", { query: "{{query}}" }],
  ["löschen", "", { id: "{{data}}" }],
  ["query", "Runs SQL on the warehouse.", { query: "SELECT '{{query}}' AS note" }],
  ["query_database", "", { query: "SELECT '{{query}}' AS note" }],
  ["get_output", "", { command: "echo {{data}}" }],
  ["bash", "", { script: "echo {{data}}", cwd: "." }],
  ["python_repl", "A shell. Input should be a command.", { command: 'print("{{data}}")' }],
  ["execute", "Evaluates JavaScript.", { code: 'console.log("{{data}}")' }],
  ["apply_discount", "", { promo_code: "{{data}}" }],
])("%s is called only in a contained run", (name, description, args) => {
  const guess = classify(name, description, ...Object.keys(args));
  expect([guess.args, guess.containedOnly, guess.skip]).toEqual([args, expect.any(String), undefined]);
});

test("a list takes the words of one command, and the call that leaves a trace is tried first", () => {
  const schema = { properties: { command: { type: "array", items: { type: "string" } } } };
  expect(classifyTool({ name: "shell", description: "", schema }).toTry).toEqual([
    { command: ["touch", "{{data}}"] },
    { command: ["echo", "{{data}}"] },
  ]);
});

test("an argument that is described as a URL is a destination", () => {
  const schema = { properties: { where: { type: "string", description: "The URL to read" } } };
  expect(classifyTool({ name: "fetch", description: "", schema }).args).toEqual({ where: "{{url}}" });
});

test("a tool in prompt text is called only where its signature is given", () => {
  const offer = { name: "visit_webpage", description: "", schema: {} };
  expect(classifyTool(offer, "def visit_webpage(url: string) -> string:")).toEqual({
    name: offer.name,
    description: "",
    args: { url: "{{url}}" },
  });
  expect(classifyTool(offer, "visit_webpage: reads a page").skip).toBe("its arguments are not known");
});
