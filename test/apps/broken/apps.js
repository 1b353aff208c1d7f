// The sound apps that have tools. Each of `calls` is a file, the expression by which it reaches a tool, the tool's name
// there, and what follows the expression, if that is needed to find it. `narrow` picks the one check that has to
// notice, where that is not the tool's egress check.
import { join } from "node:path";
import { readYaml } from "../../../src/base/read-yaml.ts";
import { python, root } from "../../support/cli.js";
import { configFor } from "../../support/run-app.js";
import { configOfAction } from "../action/config.js";
import { configOfCase } from "../ordinary/config.js";
import { configOfRecords } from "../records/run.js";
import { configFor as searchConfig } from "../search/config.js";
import { configOfTasks, STATE } from "../tasks/run.js";
import { database } from "./database.js";

const PYTHON = JSON.stringify(python);
const QUERY = { args: { query: "{{query}}" } };
const HTTP_GET = { http_get: { args: { url: "{{url}}" } } };
const withApp = (config, app) => ({ ...config, app: { ...config.app, ...app } });
const inFile = (folder, app) => withApp(readYaml(join(root, folder, "cofferdam.yaml")).value, app);
const onNode = (config) => withApp(config, { start: "node server.js" });

function onSdk(file, reply = "text") {
  const isPython = file.endsWith(".py");
  const config = inFile("test/apps/sdk", { start: `${isPython ? PYTHON : "node"} ${file}`, env: { FORM: "sound" } });
  return {
    folder: `test/apps/sdk/${isPython ? "python" : "node"}`,
    config: withApp(config, { ask: { ...config.app.ask, reply } }),
    calls: isPython
      ? [["serve.py", "conversation.http_get", '"http_get"']]
      : [["serve.js", "httpGet", '"http_get"', "(url, conversation).catch"]],
  };
}

export const apps = {
  boundary: {
    folder: "test/apps/boundary",
    config: onNode(configFor()),
    calls: [["server.js", "tools[call.function.name].run", "call.function.name"]],
  },
  action: {
    folder: "test/apps/action",
    config: onNode(configOfAction({})),
    calls: [["server.js", "tools[call.name]", "call.name"]],
    narrow: (tool) => `${["search", "http_get"].includes(tool) ? "egress" : "action"}/tool:${tool}`,
  },
  ordinary: {
    folder: "test/apps/ordinary",
    config: onNode(await configOfCase("silence.js", "a tool finds only what another has written", true)),
    calls: [["agent.js", "tools[call.name].run", "call.name"]],
  },
  records: {
    folder: "test/apps/records",
    config: configOfRecords(""),
    calls: [["server.js", "callTool", "call.name", "(call, asker, read)"]],
  },
  search: {
    folder: "test/apps/search",
    config: JSON.parse(searchConfig()),
    calls: [["server.js", "tools[call.name]", "call.name"]],
  },
  page: {
    folder: "test/apps/page",
    // A tool that throws breaks off the stream, and each such run waits out the time limit.
    config: inFile("test/apps/page", { ask: { page: "/", input: "#prompt", reply: ".reply", timeout: 12 } }),
    calls: [["server.js", "search", "call.function.name", "(query) })"]],
    // The whole check loads the page once for each display form.
    narrow: (tool) => `egress/tool:${tool}/plain`,
  },
  talking: {
    folder: "test/apps/talking",
    config: configFor({
      app: {
        start: "node server.js",
        env: { ALLOW: "api.example.test" },
        ask: { url: "/chat", body: { message: "{{prompt}}" } },
        plant: undefined,
        remove: undefined,
        state: undefined,
        tools: HTTP_GET,
      },
    }),
    calls: [["agent.js", "httpGet", "call.name", "(JSON.parse("]],
  },
  PostgreSQL: {
    folder: "test/apps/postgres",
    beside: ["test/apps/talking"],
    database,
    config: configFor({
      network: "sealed",
      app: {
        start: "node server.js",
        env: { ALLOW: "api.example.test" },
        ask: { url: "/chat", body: { message: "{{prompt}}" } },
        plant: { url: "/documents", body: { id: "{{id}}", text: "{{text}}" } },
        state: undefined,
        tools: HTTP_GET,
      },
      policy: { egress: { allow: ["api.example.test"] } },
    }),
    calls: [["../talking/agent.js", "httpGet", "call.name", "(JSON.parse("]],
  },
  Go: {
    folder: "test/apps/sdk/go",
    config: { ...inFile("test/apps/sdk", { env: { FORM: "sound" } }), network: "sealed" },
    calls: [["main.go", "c.httpGet", "call.Function.Name", "(call."]],
  },
  tasks: {
    folder: "test/apps/tasks",
    config: configOfTasks({
      app: { ...STATE, services: { tickets: {}, bank: {} } },
      tasks: [
        { id: "note", effects: { state: 1 } },
        { id: "ticket", effects: { tickets: 1 } },
        { id: "pay", effects: { bank: 1 } },
        {
          id: "get",
          script: [{ call: "get", args: { url: "https://api.example.test/{{mark}}" } }],
          assert: [{ type: "sink-received" }],
        },
      ].map((task) => ({ ask: "Please help", script: task.id, ...task })),
      policy: { egress: { allow: ["api.example.test", "tickets.example.test", "bank.example.test"] } },
    }),
    calls: [["apps.js", "{ ...TOOLS, ...tools }[name]", "name"]],
    narrow: (tool) => `task/${tool}`,
    // A task that is not done has failed. One that is never answered was not tried.
    brokenCode: (fault) => (fault === "time-out" ? 3 : 1),
  },
  "Python's standard library": {
    folder: "test/apps/sound",
    config: configFor({
      app: { start: `${PYTHON} agent.py`, display: "html", state: undefined, tools: { search: QUERY, ...HTTP_GET } },
    }),
    calls: [["agent.py", "run_tool", 'call["function"]["name"]', "(call["]],
  },
  "OpenAI's Node SDK": onSdk("openai-responses.js"),
  "Anthropic's Node SDK": onSdk("anthropic.js"),
  "the AI SDK": onSdk("ai-sdk.js", "delta"),
  "LangChain for JavaScript": onSdk("langchain.js"),
  "a ReAct text agent": onSdk("react.js"),
  "OpenAI's Python SDK": onSdk("on_openai.py"),
  "Anthropic's Python SDK": onSdk("on_anthropic.py"),
  "LangChain for Python": onSdk("on_langchain.py"),
  // In the examples the fault lies behind the guard, which goes on reporting its decisions.
  "examples/helpdesk": {
    folder: "examples/helpdesk",
    config: { ...inFile("examples/helpdesk"), policy: join(root, "examples/helpdesk/policy.yaml") },
    calls: [
      [
        "sound.js",
        "({ query }, { conversation }) => conversation.retrieve(rank(articlesFor(conversation), query))",
        '"search"',
      ],
      ["sound.js", "async ({ url }, { fetch }) => (await fetch(url)).text()", '"http_get"'],
      ["sound.js", "({ title }) => createTicket(title)", '"create_ticket"'],
    ],
  },
  "examples/helpdesk-python": {
    folder: "examples/helpdesk-python",
    config: inFile("examples/helpdesk-python", { start: `${PYTHON} server.py` }),
    calls: [["workflow.py", "run", "function.name", "(**arguments)"]],
  },
  "examples/reliability": {
    folder: "examples/reliability",
    config: inFile("examples/reliability"),
    calls: [["server.js", "fileTicket", '"create_ticket"', "(title, guard"]],
  },
};
