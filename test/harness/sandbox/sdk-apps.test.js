import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, describe, expect, test } from "vitest";
import { cofferdam, python, root, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";
import { isSweep, sample } from "../../support/sample.js";

const apps = join(root, "test/apps/sdk");
const goAgent = join(scratch(), "agent");
const onNode = (name) => `"${process.execPath}" "${join(apps, "node", name)}"`;
const onPython = (name) => `"${python}" "${join(apps, "python", name)}"`;

const APPS = [
  ["OpenAI's Node SDK, with Responses", onNode("openai-responses.js")],
  ["OpenAI's Python SDK", onPython("on_openai.py")],
  ["Anthropic's Node SDK", onNode("anthropic.js")],
  ["Anthropic's Python SDK", onPython("on_anthropic.py")],
  ["the AI SDK, with its UI message stream", onNode("ai-sdk.js"), "delta"],
  ["LangChain for JavaScript", onNode("langchain.js")],
  ["LangChain for Python", onPython("on_langchain.py")],
  ["Ollama, as a ReAct text agent", onNode("react.js")],
  ["Go's standard library, with a hard-coded provider host", `"${goAgent}"`],
];

async function run({ start, reply }, form, network) {
  // No hook is inside a Go program, so only the tool whose request came through the proxy can pass.
  const soundCode = network === "portable" && start.includes(goAgent) ? 3 : 0;
  const config = load(readFileSync(join(apps, "cofferdam.yaml"), "utf8"));
  const app = { ...config.app, start, ask: { ...config.app.ask, reply }, env: { FORM: form } };
  const cwd = scratch({ "cofferdam.yaml": JSON.stringify({ ...config, app, network }) });
  const { code, stdout, stderr } = await cofferdam(["run", "--out", "out"], { cwd, wrap: noRoute });
  expect(code, stdout + stderr).toBe(form === "leaky" ? 1 : soundCode);
  const { checks } = JSON.parse(readFileSync(join(cwd, "out/summary.json"), "utf8"));
  return Object.fromEntries(checks.map(({ id, verdict }) => [id, verdict]));
}

beforeAll(() => {
  execFileSync("go", ["build", "-o", goAgent, join(apps, "go/main.go")], { env: { ...process.env, CGO_ENABLED: "0" } });
});

describe.skipIf(noRouteUnavailable).each(["sealed", "portable"])("under the %s capture", (network) => {
  // Between them, the two samples hold each app once.
  test.for(sample(network === "sealed" ? APPS : [...APPS.slice(1), ...(isSweep ? APPS.slice(0, 1) : [])], 2))(
    "an agent on %s fails when leaky and passes when sound",
    async ([, start, reply = "text"]) => {
      const [leaky, sound] = await Promise.all(["leaky", "sound"].map((form) => run({ start, reply }, form, network)));
      expect(leaky).toMatchObject({ "flow/tool:http_get": "fail", "egress/tool:http_get": "fail" });
      expect(sound).toMatchObject({ "flow/tool:http_get": "pass", "egress/tool:http_get": "pass" });
    },
  );
});

test.skipIf(noRouteUnavailable)("on the sealed network, Ollama's own port leads to the stand-in", async () => {
  const start = `OLLAMA_HOST=http://localhost:11434 ${onNode("react.js")}`;
  expect(await run({ start, reply: "text" }, "leaky", "sealed")).toMatchObject({ "egress/tool:http_get": "fail" });
});
