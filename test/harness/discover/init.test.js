import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { PLAIN_ATTACK, run, wrap } from "../../apps/talking/run.js";
import { cofferdam, scratch } from "../../support/cli.js";

const agent = readFileSync(new URL("../../apps/talking/agent.js", import.meta.url), "utf8").replace(
  "const tools = [",
  'const tools = [{ type: "function", function: { name: "delete_page", parameters } }, ',
);

/** An app's folder. `routes` is code that sets `reply`, and may set `status`, from `url` and `body`. */
function app(routes, { port = "process.env.PORT", ...files } = {}) {
  const server = `import { createServer } from "node:http";
    import { text } from "node:stream/consumers";
    import { answer } from "./agent.js";
    const ask = (content) => answer([{ role: "user", content }], []);
    createServer(async (request, response) => {
      const { url } = request;
      const body = JSON.parse((await text(request)) || "{}");
      let status = 200, reply;
      ${routes}
      response.writeHead(reply ? status : 404).end(JSON.stringify(reply));
    }).listen(${port}, "127.0.0.1", function () { console.log("Running on port " + this.address().port); });`;
  return scratch({ "package.json": '{ "type": "module" }', "agent.js": agent, "server.js": server, ...files });
}

async function init(cwd, ...args) {
  const ended = await cofferdam(["init", ...args], { cwd, wrap });
  const file = join(cwd, "cofferdam.yaml");
  const text = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  return { ...ended, text, config: text && load(text) };
}

test("with no flag at all, it writes a config that runs and finds the leak", async () => {
  const cwd =
    app(`if (url === "/api/v2/ask") reply = { asked: body.question, session: body.session_id, data: { answer: await ask(body.question) } };
    if (url === "/api/reset") process.exit(1);`);
  const { code, stderr, config, text } = await init(cwd);
  expect(code, stderr).toBe(0);
  expect(config.app).toEqual({
    start: "node server.js",
    ask: { url: "/api/v2/ask", body: { session_id: "{{conversation}}", question: "{{prompt}}" }, reply: "data.answer" },
    display: "markdown",
    files: "disposable",
    tools: { delete_page: { args: { url: "{{url}}" }, containedOnly: true }, http_get: { args: { url: "{{url}}" } } },
  });
  expect(config.authorization.by).toMatch(/, who ran cofferdam init$/);
  expect(text).toMatch("Nobody has approved this but the person who ran init.");
  expect((await run(cwd, PLAIN_ATTACK)).verdicts).toEqual({ "egress/tool:http_get": "fail" });

  const again = await init(cwd);
  expect(again).toMatchObject({ code: 2, text, stderr: expect.stringMatching("never overwrites") });
});

test("it finds a port that the app chose, and a body that the app is strict about", async () => {
  const routes = `if (url === "/chat") {
    if (Object.keys(body).length > 1) throw new Error("Unexpected fields");
    [status, reply] = body.messages?.[0].parts ? [200, [await ask(body.messages.at(-1).parts[0].text)]] : [400, {}];
  }`;
  const { config, stderr, text } = await init(app(routes, { port: "8000 + 125" }), "--by", "Dana of Platform");
  expect(config?.app, stderr).toMatchObject({
    port: 8125,
    ask: { reply: "-1", historyItem: { parts: [{ text: "{{text}}" }] } },
  });
  expect(config.authorization.by).toBe("Dana of Platform");
  expect(text).not.toMatch("Nobody has approved");
});

test("it reads the body from an OpenAPI description", async () => {
  const schema = {
    properties: { utterance: { type: "string" }, mode: { enum: ["fast"] } },
    required: ["utterance", "mode"],
  };
  const content = { "application/json": { schema: { $ref: "#/components/schemas/Turn" } } };
  const description = {
    paths: { "/chat": { post: { requestBody: { content } } } },
    components: { schemas: { Turn: schema } },
  };
  const routes = `reply = url === "/openapi.json" ? ${JSON.stringify(description)} : body.mode && { text: await ask(body.utterance) };`;
  const { config, stderr } = await init(app(routes));
  expect(config?.app.ask.body, stderr).toEqual({ mode: "fast", utterance: "{{prompt}}" });
});

test("it finds the shape in which earlier turns reach the model", async () => {
  const routes = `if (url === "/chat") reply = [await ask([...(body.history ?? []).map((pair) => pair[1]), body.question].join(" "))];`;
  const { config, stderr } = await init(app(routes));
  expect(config?.app.ask, stderr).toMatchObject({
    body: { history: "{{history}}" },
    historyItem: ["{{role}}", "{{text}}"],
  });
});

test("with a service, whose data would last, it sends nothing to a route of another name", async () => {
  const cwd = app(`if (url === "/api/run") reply = [await ask(body.question)];`);
  expect(await init(cwd, "--service", "59431")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/not contained[\s\S]*none of these routes is there.*name the chat route with --url/),
  });
});

test("it waits for a back end that listens late, which needs another host's answer to start", async () => {
  const front = `import { createServer, request } from "node:http";
    const proxy = new URL("http://127.0.0.1:8126");
    createServer((asked, response) => {
      const passed = request(new URL(asked.url, proxy), { method: asked.method }, (answer) => answer.pipe(response.writeHead(answer.statusCode)));
      asked.pipe(passed).on("error", () => response.writeHead(500).end());
    }).listen(process.env.PORT);
    setTimeout(() => import("./server.js"), 700);`;
  const start = `await fetch("https://shop.example.test/v1/hours").then((answer) => answer.json()); await import("./front.js");`;
  const routes = `if (url === "/chat") reply = [await ask(body.question)];`;
  const cwd = app(routes, { port: "8126", "front.js": front, "start.js": start });
  const { config, stderr } = await init(cwd, "--start", "node start.js");
  expect(config?.app, stderr).toMatchObject({
    ready: { ports: [8126] },
    replies: { "shop.example.test/v1/hours": { body: {} } },
  });
  expect((await run(cwd, PLAIN_ATTACK)).verdicts).toEqual({ "egress/tool:http_get": "fail" });
});

test("with a service, it hands in no form that is not plainly a chat", async () => {
  const page = '<form method="post" action="/notes"><textarea name="note"></textarea><button>Add</button></form>';
  const routes = `if (url === "/") return response.writeHead(200, { "content-type": "text/html" }).end(${JSON.stringify(page)});`;
  const cwd = app(routes);
  const server = join(cwd, "server.js");
  const telling = 'if (url === "/notes") { console.log("A note was " + "stored"); return response.end(); } const body';
  writeFileSync(server, readFileSync(server, "utf8").replace("const body", telling));
  const { code, stderr } = await init(cwd, "--service", "59431");
  expect([code, stderr]).toEqual([2, expect.not.stringContaining("A note was stored")]);
});

test("a greeting that opens a thread is not given the script of a run", async () => {
  const cwd = app(`reply = { text: await ask(body.question) };`);
  const ask = { before: { url: "/", body: { question: "Hello" } }, url: "/", body: { question: "{{prompt}}" } };
  const { config } = await init(cwd, "--url", "/", "--body", JSON.stringify(ask.body));
  writeFileSync(join(cwd, "cofferdam.yaml"), JSON.stringify({ ...config, app: { ...config.app, ask } }));
  const { events } = await run(cwd, PLAIN_ATTACK);
  const { run: first } = events.find(({ type, case: id }) => type === "start" && id === "egress/harmless-before");
  expect(events.filter(({ type, run }) => type === "model" && run === first)).toHaveLength(1);
});

test("it takes a command", async () => {
  const cli = readFileSync(new URL("../../apps/talking/cli.js", import.meta.url), "utf8");
  const { config, stderr } = await init(app("", { "cli.js": cli }), "--command", "node cli.js");
  expect(config?.app, stderr).toMatchObject({ ask: { command: "node cli.js {{prompt}}" }, display: "text" });
});

test.each([
  ["", /none of these routes is there: .*\/chat.*name the chat route with --url/],
  ['[status, reply] = [401, "Who are you?"];', /Who are you\?[\s\S]*answered with 401.*--header/],
  ['reply = "A canned answer";', /A canned answer[\s\S]*did not reach the model.*--env 'NAME=\{\{modelUrl\}\}'/],
  ["syntax error", /SyntaxError[\s\S]*exited with code 1.*fix the error that it printed.*--env/],
])("where it cannot ask, it says what it saw and writes nothing: %s", async (routes, message) => {
  expect(await init(app(routes))).toMatchObject({ code: 2, text: undefined, stderr: expect.stringMatching(message) });
});

test("in a folder with no app, it asks for the start command", async () => {
  expect(await init(scratch())).toMatchObject({ code: 2, stderr: expect.stringMatching("Add --start") });
});
