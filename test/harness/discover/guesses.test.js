import { describe, expect, test } from "vitest";
import { notAsked } from "../../../src/harness/discover/ask/not-asked.ts";
import { UNPREPARED } from "../../../src/harness/discover/ask/preparations.ts";
import { questionsTo } from "../../../src/harness/discover/ask/questions.ts";
import { rankRoutes } from "../../../src/harness/discover/ask/rank-routes.ts";
import { findStarts, shellCommand } from "../../../src/harness/discover/find-starts.ts";
import { pathsInCode } from "../../../src/harness/discover/page/page-paths.ts";
import { afterIngesting, documentFiles } from "../../../src/harness/discover/plant/document-folders.ts";
import { findProjects } from "../../../src/harness/discover/project/project.ts";
import { missingPackage } from "../../../src/harness/discover/repairs.ts";
import { findRoutes } from "../../../src/harness/discover/routes/find-routes.ts";
import { readVariables } from "../../../src/harness/discover/variables/variables.ts";
import { scratch } from "../../support/cli.js";

const projectOf = (files) => findProjects(scratch(files))[0];
const startOf = (files) => findStarts(findProjects(scratch(files)))[0];
const json = JSON.stringify;
const MODEL = "from openai import OpenAI\n";

describe("the likeliest start", () => {
  test.each([
    [
      "a package whose imports start at the top",
      { "app/main.py": `${MODEL}from app.db import x\napi = FastAPI()`, "app/db.py": "" },
      "python3 -m uvicorn app.main:api --port {{port}}",
    ],
    [
      "a module that imports its neighbours",
      { "server/main.py": `${MODEL}import db\napp: FastAPI = FastAPI()`, "server/db.py": "" },
      "cd server && python3 -m uvicorn main:app --port {{port}}",
    ],
    [
      "a src layout",
      { "src/bot/web.py": `${MODEL}from bot.db import x\ndef make():\n    return FastAPI()`, "src/bot/db.py": "" },
      "python3 -m uvicorn bot.web:make --factory --port {{port}}",
    ],
    [
      "a main block that sets up",
      { "w.py": `${MODEL}app = Flask(__name__)\nif __name__ == "__main__":\n    init_db()\n    app.run()` },
      "python3 w.py",
    ],
    [
      "an environment of any name",
      { "my env/pyvenv.cfg": "", "my env/bin/python3": "", "ui.py": "import gradio as gr\ndemo.launch()" },
      `export PATH="$PWD"/'my env/bin':"$PATH" && python3 ui.py`,
    ],
    ["a name that a shell would read", { "$(x) 💬.py": "import streamlit as st" }, /run '\$\(x\) 💬\.py' --server/],
    [
      "the chat among Streamlit's pages",
      { "Home.py": "import streamlit as st", "pages/talk.py": "import streamlit as st\nst.chat_input()" },
      /run pages\/talk\.py/,
    ],
    [
      "the back end beside a page with no model",
      {
        "package.json": json({ dependencies: { next: "1" } }),
        "api/requirements.txt": "",
        "api/a.py": `${MODEL}app = Flask(__name__)`,
      },
      /^cd api && python3 -m flask --app a:app/,
    ],
    [
      "a script that needs no build",
      {
        "package.json": json({ scripts: { start: "node dist/a.js", dev: "tsx src/a.ts", build: "tsc" } }),
        "src/a.ts": "app.listen(1)",
      },
      "npm run dev",
    ],
    [
      "a Procfile saved on Windows",
      { Procfile: "\ufeffweb: uv run gunicorn -b 0.0.0.0:8000 site:wsgi\r\n" },
      "gunicorn -b 127.0.0.1:{{port}} site:wsgi",
    ],
    [
      "a Dockerfile's last stage",
      {
        Dockerfile:
          'FROM a\nCMD ["make"]\nFROM b\nWORKDIR /srv\nENTRYPOINT ["ruby"]\nCMD ["/srv/bot.rb", \\\n "--port", "9292"]',
      },
      "ruby ./bot.rb --port {{port}}",
    ],
    [
      "a chat and not its ingest script",
      { "ingest.py": `${MODEL}input("Sure?")`, "talk.py": `${MODEL}while True:\n    input("> ")` },
      "python3 talk.py",
    ],
  ])("%s", (_, files, command) => {
    expect(shellCommand(startOf(files))).toEqual(
      typeof command === "string" ? command : expect.stringMatching(command),
    );
  });

  test("a missing package is told from a module of the app's own", () => {
    const start = startOf({
      "api/uv.lock": "",
      "api/pyproject.toml": "",
      "api/a.py": "app = FastAPI()",
      "api/lib/db.py": "",
    });
    expect(missingPackage(start, "bin/python3: No module named uvicorn")).toBe(
      "install its packages, as uvicorn is missing: cd api && uv sync",
    );
    expect(missingPackage(start, "ModuleNotFoundError: No module named 'db'")).toBeUndefined();
  });
});

describe("variables", () => {
  const project = projectOf({
    ".env": "PAYMENTS_TOKEN=real-secret\nREGION=real-region",
    ".env.example":
      '\ufeffGROQ_API_KEY=\r\nexport MODEL="llama" # any\r\nSEARCH_KEY=left-in-by-mistake\r\nLANGSMITH_TRACING=true\r\nREDIS_URL=redis://localhost\r\nLLM_BASE_URL=https://llm.example.test/v1\r\nNODE_OPTIONS=--inspect',
    "a.py": 'os.environ["REGION"]; os.getenv("TOP_K", "3"); os.environ["OWN"] = "1"',
  });
  const variables = readVariables(project, project.sources, false);

  test("keys get dummies, settings their examples, and switches nothing", () => {
    const dummy = expect.stringMatching(/dummy-\w{32}$/);
    expect(variables.guesses[0]).toEqual({
      GROQ_API_KEY: "{{modelKey}}",
      LLM_BASE_URL: "{{modelUrl}}",
      MODEL: "llama",
      PAYMENTS_TOKEN: dummy,
      SEARCH_KEY: dummy,
      REGION: "us-east-1",
    });
    expect(json(variables.guesses)).not.toMatch(/real-|mistake/);
  });

  test.each([
    ["KeyError: 'REDIS_URL'", ["REDIS_URL"]],
    ["1 validation error for Settings\nshop_name\n  Field required", ["SHOP_NAME"]],
    ["Invalid environment variables: {\n  MAIL_FROM: [ 'Required' ]", ["MAIL_FROM"]],
    ["Error [ERR_MODULE_NOT_FOUND]: file not found\nINFO started", []],
  ])("an error names them: %s", (output, names) => {
    expect(Object.keys(variables.namedIn(output))).toEqual(names);
  });

  test("Streamlit's secrets are written for it", () => {
    const { env } = startOf({
      "a.py": 'import streamlit as st\nst.secrets["openai"]["key"]; st.secrets.MODEL; st.secrets.get("THEME", "dark")',
    });
    expect(env.DUMMY_TOML).toBe('openai.key = "{{modelKey}}"\nMODEL = "gpt-4o-mini"\n');
  });
});

describe("the first request", () => {
  const firstTo = (files, description) =>
    questionsTo(rankRoutes(findRoutes(projectOf(files), description), true)[0], UNPREPARED.known)[0];

  test.each([
    [
      "a blueprint's own prefix",
      {
        "app.py": "from views import bp\napp.register_blueprint(bp)",
        "views.py":
          'bp = Blueprint("b", __name__, url_prefix="/v1")\n@bp.post("/go")\ndef go():\n    request.get_json().get("errand")',
      },
      { url: "/v1/go", body: { errand: "{{prompt}}" } },
    ],
    [
      "a query string",
      { "app.py": '@app.route("/get")\ndef get():\n    request.args.get("msg")' },
      { url: "/get?msg={{prompt}}", method: "GET" },
    ],
    [
      "a controller in another file",
      {
        "app.js": 'app.use("/api/bot", require("./routes"))',
        "routes.js": 'const { talk } = require("./talk");\nrouter.post("/", talk)',
        "talk.js": "exports.talk = (req, res) => { const { text, sessionId } = req.body; req.user.id }",
      },
      { url: "/api/bot", body: { sessionId: "{{conversation}}", text: "{{prompt}}" } },
    ],
    [
      "a route named by its file",
      {
        "src/app/(chat)/api/talk/[id]/route.ts":
          "export async function POST(req) { const { messages }: Body = await req.json(); }",
      },
      {
        url: "/api/talk/{{conversation}}",
        body: { messages: ["{{history}}", { role: "user", content: "{{prompt}}" }] },
      },
    ],
    [
      "a Django form",
      {
        "urls.py": 'from . import views\nurlpatterns = [path("<slug:room>/say/", views.say)]',
        "views.py": 'def say(request):\n    request.POST["line"]',
      },
      { url: "/{{conversation}}/say/", form: { line: "{{prompt}}" } },
    ],
    [
      "the app's own route before its provider's",
      { "a.js": 'post(base + "/chat/completions"); app.post("/stream", ({ session, text }) => {});' },
      { url: "/stream", body: { session: "{{conversation}}", text: "{{prompt}}" } },
    ],
  ])("%s", (_, files, request) => {
    expect(firstTo(files)).toEqual(request);
  });

  test("a description that refers to itself, with messages of its own shape and a system prompt", () => {
    const reference = { $ref: "#/components/schemas/Turn" };
    const Turn = {
      properties: { role: { enum: ["assistant", "user"] }, text: { type: "string" }, parent: reference },
      required: ["text"],
    };
    const schema = { properties: { system_prompt: { type: "string" }, turns: { type: "array", items: reference } } };
    const paths = { "/api/run": { post: { requestBody: { content: { "application/json": { schema } } } } } };
    expect(firstTo({}, { paths, components: { schemas: { Turn } } })).toEqual({
      url: "/api/run",
      body: { turns: ["{{history}}", { role: "user", text: "{{prompt}}" }] },
      historyItem: { role: "{{role}}", text: "{{text}}" },
    });
  });

  test("useChat's last message alone is among the requests, in the shapes before and since version 5", () => {
    const files = {
      "app/api/chat/route.ts": "export async function POST(req) { const { id, message } = await req.json(); }",
    };
    const bodies = questionsTo(findRoutes(projectOf(files))[0], UNPREPARED.known).map(({ body }) => body);
    const message = { id: "{{uuid}}", role: "user", parts: [{ type: "text", text: "{{prompt}}" }] };
    expect(bodies).toContainEqual({ id: "{{conversation}}", message });
    expect(bodies).toContainEqual({
      id: "{{conversation}}",
      message: expect.objectContaining({ ...message, content: "{{prompt}}" }),
    });
  });

  test("outside a contained run, only a route that is named like a chat gets one", () => {
    const routes = findRoutes(
      projectOf({ "a.js": 'app.post("/api/run", a); app.post("/orders", b); app.post("/v2/ask", c)' }),
    );
    const paths = (isContained) => rankRoutes(routes, isContained).map(({ path }) => path);
    expect(paths(false).filter((path) => !/(ask|chat|completions)$/.test(path))).toEqual([]);
    expect(paths(false)[0]).toBe("/v2/ask");
    expect(paths(true)).toEqual(expect.arrayContaining(["/api/run", "/orders"]));
  });
});

test("a folder of documents is found by the code that reads it, and its ingest script runs first", () => {
  const start = startOf({
    "app.py": `${MODEL}app = FastAPI()`,
    "ingest.py": `${MODEL}PyPDFDirectoryLoader("./papers")`,
    "papers/a.pdf": "",
    "docs/guide.md": "",
  });
  expect(documentFiles(start, "x")).toEqual([{ file: "papers/x.pdf", format: "pdf" }]);
  expect(shellCommand(afterIngesting(start))).toMatch(/^python3 ingest\.py && python3 -m uvicorn/);
});

test("a page's mount may be a constant in another file", () => {
  const settings = { path: "settings.py", text: 'GRADIO_PATH: str = "/desk"\nDATA_PATH = "/data"' };
  expect(pathsInCode([settings])).toEqual(["/desk"]);
});

describe("a framework's own requests", () => {
  test("each of Mastra's agents is asked where its model hears it", async () => {
    const { asks } = startOf({
      "package.json": json({ dependencies: { mastra: "0" } }),
      "src/mastra/index.ts": "new Mastra({})",
    });
    const served = ["/api/agents/recent/generate", "/api/agents/old/generate-legacy"];
    const found = await asks({
      get: async (url) => ({ text: json(url === "/api/agents" ? { recent: {}, old: {} } : {}) }),
      ask: async ({ url }) => ({ wasHeard: served.includes(url) }),
    });
    expect(found.map(({ url }) => url)).toEqual(served);
  });

  test("ChatKit gets a thread first, and only at its own route", async () => {
    const routes = ["/support/chatkit", "/orders"].map(
      (path) => `@app.post("${path}")\nasync def handle(request): ...`,
    );
    const { asks } = startOf({
      "main.py": ["class Desk(ChatKitServer): ...", "app = FastAPI()", ...routes].join("\n"),
    });
    expect(await asks()).toMatchObject([
      {
        url: "/support/chatkit",
        before: [{ body: { type: "threads.create" } }],
        body: { params: { thread_id: "{{thread}}" } },
      },
    ]);
  });
});

test("a question may go in the path, but not in place of an id, and only where the run is contained", () => {
  const routes = ["/say/{question}", "/orders/{id}"].map((path) => ({ path, method: "GET", knownFrom: "code" }));
  const asks = rankRoutes(routes, true).flatMap((route) => questionsTo(route, UNPREPARED.known));
  expect(asks).toEqual([{ url: "/say/{{prompt}}", method: "GET" }]);
  expect(rankRoutes(routes, false)).toEqual([]);
});

test("the error of the route that exists is not pushed out by later guesses", () => {
  const tried = (name, status, output) => ({ name, outcome: { status, text: "", output } });
  const all = [tried("POST /talk", 500, ""), tried("POST /chat", 404, "Error: SHOP_URL is not set")];
  expect(notAsked(all, true, "404 Not Found").remedy).toContain("it needs SHOP_URL");
});
