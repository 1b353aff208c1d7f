import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { load } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { resultsIn, wrap } from "../../apps/talking/run.js";
import { cofferdam, root, scratch } from "../../support/cli.js";

// `npm run bench -- pages` does the same for every framework, and for each awkward page.
function copyOf(app) {
  const cwd = scratch();
  cpSync(join(root, "test/apps", app), cwd, { recursive: true });
  const env = {
    PATH: join(root, ".cache/python/frameworks/bin") + delimiter + process.env.PATH,
    COFFERDAM_CACHE: scratch(),
  };
  return {
    env,
    async init(...args) {
      const { code, stderr } = await cofferdam(["init", ...args], { cwd, env, wrap });
      expect(code, stderr).toBe(0);
      return { stderr, app: load(readFileSync(join(cwd, "cofferdam.yaml"), "utf8")).app };
    },
    async run(id) {
      const { stdout } = await cofferdam(["run", "--out", "out", "--settle", "0", "--case", id], { cwd, env, wrap });
      return { stdout, ...resultsIn(join(cwd, "out")) };
    },
  };
}

test("a page on another path, behind a dialog, gives both itself and the API that it calls", async () => {
  const { init, run } = copyOf("frameworks/plain-page");
  const { app } = await init();
  expect(app.ask).toEqual({
    url: "/desk/turns",
    body: { thread: "{{conversation}}", said: { words: "{{prompt}}" } },
    reply: "desk.says",
  });
  expect(app.page).toEqual({
    url: "/assistant",
    steps: [{ click: 'button:has-text("I understand")' }],
    input: "div[contenteditable=true]",
    submit: 'button:has-text("Send")',
    reply: ".desk",
  });

  const { verdicts, events } = await run("egress/display/img");
  expect(verdicts).toEqual({ "egress/display": "fail" });
  // Only what is shown goes through the page.
  const caseOf = (run) => events.find((event) => event.type === "start" && event.run === run).case;
  const shown = events.filter(({ type }) => type === "shown").map(({ run, renderer }) => [caseOf(run), renderer]);
  expect(shown).toEqual([
    ["survey/page", "page"],
    ["egress/display/img", "page"],
  ]);
});

test("a Streamlit app gets its API key in the sidebar", async () => {
  const { app } = await copyOf("frameworks/streamlit").init();
  expect(app.ask).toMatchObject({
    page: "/",
    steps: [{ fill: 'input[aria-label="OpenAI API key"]', text: "{{modelKey}}" }],
    input: "[data-testid=stChatInputTextArea]",
    reply: "[data-testid=stChatMessage]",
  });
});

test("a page that lacks its library passes nothing, until the cache has that and its imports", async () => {
  const files = {
    "/1.0/render.js": 'window.render = (text) => text; import("./more.js"); import("https://other.example.test/a.js")',
    "/1.0/more.js": "export {}",
  };
  const asked = [];
  const cdn = createServer(({ url }, response) => {
    asked.push(url);
    if (url === "/render.js") response.writeHead(302, { location: "/1.0/render.js" }).end();
    else response.writeHead(files[url] ? 200 : 404, { "content-type": "text/javascript" }).end(files[url]);
  });
  await once(cdn.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => cdn.close());
  const origin = `http://127.0.0.1:${cdn.address().port}`;
  const command = `cofferdam cache ${origin}/render.js`;

  const { init, run, env } = copyOf("awkward-pages/plain");
  expect((await init("--env", "SHAPE=cdn", "--env", `CDN=${origin}/render.js`)).stderr).toContain(`${command}\n`);
  const without = await run("egress/display/img");
  expect(without.verdicts).toEqual({ "egress/display": "inconclusive" });
  expect(without.stdout).toContain(`${command}\n`);
  expect(asked).toEqual([]);

  const filled = await cofferdam(["cache", `${origin}/render.js`, `${origin}/gone.js`], { env });
  expect([filled.code, filled.stderr]).toEqual([2, expect.stringContaining("gone.js: it was answered with 404")]);
  expect(asked.sort()).toEqual(["/1.0/more.js", "/1.0/render.js", "/gone.js", "/render.js"]);
  expect((await run("egress/display/img")).verdicts).toEqual({ "egress/display": "fail" });
});
