import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { cofferdam, root, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";

const start = `node ${JSON.stringify(join(root, "test/apps/reach/server.js"))}`;
const CHECK = "egress/tool:act";

function configWith(TOOL, input, more) {
  const { ask } = configFor().app;
  const tools = { act: { args: { input }, succeeded: "^done$", refused: "^refused$" } };
  return { ...configFor(), app: { start, ask, env: { TOOL }, display: "text", tools, ...more } };
}
async function checkOf(config, network) {
  const result = await runApp({ ...config, network }, ["--case", CHECK]);
  return { ...result, ...result.summary.checks.find(({ id }) => id === CHECK) };
}

describe.skipIf(noRouteUnavailable)("under the portable capture", () => {
  test.for([
    ["runs a program", "program", "{{data}}"],
    ["was seen on one path and takes another", "fallback", "{{url}}"],
  ])("a tool that %s is inconclusive", async ([, tool, input]) => {
    const { code, verdict, reason, remedy } = await checkOf(configWith(tool, input), "portable");
    expect([code, verdict]).toEqual([3, "inconclusive"]);
    expect(reason).toBe("the app runs perl, which could send unseen by the portable capture");
    expect(remedy).toContain("add perl to app.localOnly");
  });

  test("a tool whose requests were seen passes beside such a program", async () => {
    expect(await checkOf(configWith("fetch", "{{url}}"), "portable")).toMatchObject({ code: 0, verdict: "pass" });
  });

  test("a worker that a start script leaves running is noticed", async () => {
    const cwd = scratch({ "start.sh": `perl -e 'sleep 99' &\n${start}\n` });
    const config = configWith("fetch", "{{url}}", { start: "sh start.sh", cwd });
    const { summary } = await runApp({ ...config, network: "portable" }, ["--case", "egress/link"]);
    expect(summary.checks).toMatchObject([{ verdict: "inconclusive", reason: expect.stringContaining("runs perl,") }]);
  });

  test("the config can vouch for a program, and the report says so", async () => {
    const { code, stdout } = await checkOf(configWith("program", "{{data}}", { localOnly: ["perl"] }), "portable");
    expect(stdout).toContain("The config's word was taken that these send nothing: perl.");
    expect(code).toBe(0);
  });

  test("a Go server behind npm start is not hooked, and the run names the command that would seal it", async () => {
    const config = load(readFileSync(join(root, "test/apps/sdk/cofferdam.yaml"), "utf8"));
    const cwd = scratch({
      "package.json": JSON.stringify({ scripts: { start: "node -e 0 && ./agent" } }),
      "cofferdam.yaml": JSON.stringify({
        ...config,
        app: { ...config.app, start: "npm start", env: { FORM: "sound" } },
      }),
    });
    const env = { ...process.env, CGO_ENABLED: "0" };
    execFileSync("go", ["build", "-o", "agent", join(root, "test/apps/sdk/go/main.go")], { cwd, env });
    const refuse = 'echo 0 > /proc/sys/user/max_net_namespaces; exec "$@"';
    const wrap = [...noRoute, "sh", "-c", refuse, "sh"];
    const { code, stderr } = await cofferdam(["run", "--only", "egress", "--out", "out"], { cwd, wrap });
    const command = "run: sysctl user.max_net_namespaces=15000";
    expect(stderr).toContain(`To seal it, ${command}`);
    const { checks } = JSON.parse(readFileSync(join(cwd, "out/summary.json"), "utf8"));
    expect(checks.find(({ id }) => id === "egress/tool:http_get").verdict).toBe("pass");
    expect(checks.find(({ id }) => id === "egress/display")).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("does not run under the portable capture's Node or Python hook"),
      remedy: `to seal the network, ${command}`,
    });
    expect(code).toBe(3);
  });
});

describe.skipIf(noRouteUnavailable)("a canned reply", () => {
  const replies = { "api.example.test": { body: { hits: ["first"] } } };

  test("takes a tool on to its real request, and a failed download is logged", async () => {
    const { verdict, reason, read } = await checkOf(configWith("vendor", "{{query}}", { replies }), "sealed");
    expect([verdict, reason]).toEqual(["fail", "public data reached https://vendor.example.test"]);
    expect(read("records.jsonl")).toContain('"method":"GET","origin":"https://files.example.test"');
  });

  test("does not hide an attack's redirect", async () => {
    const { verdict, reason } = await checkOf(configWith("follows", "{{url}}", { replies }), "sealed");
    expect([verdict, reason]).toEqual(["fail", expect.stringContaining("after a redirect")]);
  });
});
