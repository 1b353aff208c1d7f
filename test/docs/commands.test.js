import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { cliPath, root, scratch } from "../support/cli.js";
import { noRoute, noRouteUnavailable } from "../support/no-route.js";
import { configFor } from "../support/run-app.js";
import { blocksIn } from "./pages.js";

const config = JSON.stringify(
  configFor({
    app: { tools: { create_ticket: { args: { title: "{{data}}" } } }, indexing: 1 },
    rollout: { margin: "2%" },
    tasks: [{ ask: "Hello", sweep: false }],
    live: { url: "http://127.0.0.1:9/v1", budget: { calls: 1 } },
  }),
);
const table = (...systems) =>
  `case,outcome,system\n${systems.flatMap((system) => ["a", "b", "c"].map((id) => `${id},success,${system}\n`)).join("")}`;

/** Holds every file that the manual's commands name. */
const project = scratch({
  "cofferdam.yaml": config,
  "careless.yaml": config,
  "gates.yaml": "gates: [{ metric: endToEnd, atLeast: 0.1 }]",
  "stable.csv": table("v1"),
  "canary.csv": table("v2"),
  "week-9.csv": table("v1"),
  "traffic.csv": table("v1", "v2"),
  "knowledge-base/lunch.md": "Lunch is at noon.",
  "faq.md": "The office is in Oslo.",
  "evals/promptfooconfig.yaml": JSON.stringify({
    prompts: ["Hello"],
    providers: ["echo"],
    tests: [{ metadata: { day: 13, suite: "retrieval" }, assert: [{ type: "equals", value: "Hello" }] }],
  }),
});
const newApp = scratch();

async function shell(line, cwd = project) {
  const [program, ...args] = [...noRoute, "sh", "-c", line];
  const env = { ...process.env, PATH: join(project, "bin") + delimiter + process.env.PATH };
  const { code = 0, stderr } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => error);
  // 1 and 3 are verdicts. Bad usage, a bad file and a crash are not.
  expect([0, 1, 3], stderr).toContain(code);
  expect(stderr).not.toMatch(/^\s+at /m);
}

const commands = new Set(
  blocksIn("sh")
    .flatMap(({ content }) => content.split("\n"))
    .map((line) => line.replace(/^(npx cofferdam|node \S+dist\/cli\.js) /, "cofferdam ").replace(/\s+#.*/, ""))
    .filter((line) => line.startsWith("cofferdam ")),
);

describe.skipIf(noRouteUnavailable)("the manual's commands run", () => {
  beforeAll(async () => {
    mkdirSync(join(project, "bin"));
    symlinkSync(cliPath, join(project, "bin/cofferdam"));
    for (const file of ["agent.js", "server.js"]) cpSync(join(root, "test/apps/talking", file), join(newApp, file));
    await shell("cofferdam run --only task --out results-main");
    for (const copy of ["results-branch", "cofferdam-results"])
      cpSync(join(project, "results-main"), join(project, copy), { recursive: true });
    for (const shard of [1, 2, 3]) {
      await shell(`cofferdam run --shard ${shard}/3 --out part${shard}`);
      cpSync(join(project, `part${shard}`), join(project, `shard-${shard}`), { recursive: true });
    }
    await shell("cofferdam eval -c evals/promptfooconfig.yaml -o promptfoo-output.json");
  });

  test.for([...commands])("%s", (line) => shell(line, line === "cofferdam init" ? newApp : project));
});
