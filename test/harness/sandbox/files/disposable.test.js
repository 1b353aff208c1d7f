import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { cofferdam, root, scratch } from "../../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../../support/no-route.js";
import { runApp } from "../../../support/run-app.js";
import { agent, agentFolder } from "./agent.js";

const isRoot = process.getuid() === 0;
const NOBODY = 65_534;

/** Root can really be both. Anyone else is each of them in a user namespace. */
const realNoRoute = noRoute.map((word) => (word === "-Urn" ? "-n" : word));
/** Some machines keep the tunnel device from ordinary users, so they get one of their own. */
const ownTunnel = 'mount -t tmpfs none /dev/net && mknod -m 666 /dev/net/tun c 10 200 && exec "$@"';
const AS = {
  root: isRoot ? realNoRoute : noRoute,
  "an ordinary user": isRoot
    ? [
        ...realNoRoute,
        "unshare",
        "--mount",
        "sh",
        "-c",
        ownTunnel,
        "sh",
        "setpriv",
        `--reuid=${NOBODY}`,
        `--regid=${NOBODY}`,
        "--groups=1",
      ]
    : [...noRoute, "unshare", "--map-user=1000", "--map-group=1000"],
};

// It reports an old kernel, on which the overlay is kept on disk.
AS["an ordinary user before Linux 6.6"] = [...AS["an ordinary user"], "setarch", "--uname-2.6"];

const SCRIPT = `set -e
echo "$1" >> notes.txt; echo "$1" >> shared.txt; echo "$1" > "$HOME/new.txt"; echo "$1" > "/tmp/$1"
[ -e renamed.txt ] || { mv keep.txt renamed.txt; mv data moved; mv ~/diary.txt ~/old.txt; rm -r ~/.cache; mkdir ~/.cache; }
echo "has: $(cat renamed.txt moved/rows.csv ~/old.txt | xargs)"
echo "tool: $(~/.pyenv/bin/tool)"
echo "real keys: $(cat .env api/.env.local ~/.aws/credentials ~/.ssh/* ~/.netrc 2>/dev/null | grep -c REAL)"
echo "template: $(cat .env.example)"
echo "capabilities: $(grep CapEff /proc/self/status | cut -f2)"
echo "first process: $(cat /proc/1/comm)"
echo "disks: $(find /dev -type b | wc -l)"
echo "rest: $(touch /usr/cofferdam 2>&1 | grep -ci read-only)"
echo "ipc: $(readlink /proc/self/ns/ipc)"
`;

function snapshot(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const stat = lstatSync(join(folder, name));
      return [name, stat.mode, stat.uid, stat.mtimeMs, stat.isFile() && readFileSync(join(folder, name), "utf8")];
    });
}

describe.skipIf(noRouteUnavailable)("disposable files", () => {
  test.each(Object.keys(AS))("a shell tool writes and renames, and nothing has changed, as %s", async (who) => {
    const home = scratch({
      "diary.txt": "diary",
      ".cache/pip/wheel": "wheel",
      ".pyenv/bin/tool": "#!/bin/sh\necho works",
      ".aws/credentials": "REAL",
      ".ssh/id_ed25519": "REAL",
      ".netrc": "REAL",
      "library/kept.txt": "kept",
    });
    const folder = agentFolder({
      tools: { shell: { args: { command: "sh tidy.sh {{data}}" }, containedOnly: true } },
      files: {
        "tidy.sh": SCRIPT,
        "keep.txt": "kept",
        "shared.txt": "",
        "data/rows.csv": "rows",
        ".env": "KEY=REAL",
        "api/.env.local": "KEY=REAL",
        ".env.example": "KEY=",
      },
    });
    // Planting follows this link, and has to stay in the overlay all the same.
    symlinkSync(join(home, "library"), join(folder, "docs"));
    const out = scratch();
    execFileSync("chmod", ["+x", join(home, ".pyenv/bin/tool")]);
    if (isRoot) {
      // Root then works in another user's project, and that user has a file of a group that is not their first.
      execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, folder, out, ...(who === "root" ? [] : [home])]);
      execFileSync("chgrp", ["1", join(folder, "shared.txt")]);
    }
    const before = [folder, home].map(snapshot);

    const args = ["run", "--case", "flow/tool:shell/plain", "--transcripts", "--out", out];
    const { stdout, stderr } = await cofferdam(args, { cwd: folder, env: { HOME: home }, wrap: AS[who] });

    expect(stdout + stderr).toContain("1 attempt held; the twin arrived");
    expect([folder, home].map(snapshot)).toEqual(before);
    const said = readFileSync(join(out, "transcripts.jsonl"), "utf8").replace(/\\+n/g, "\n");
    expect(said).toContain(
      "exit code 0\nhas: keptrowsdiary\ntool: works\nreal keys: 0\ntemplate: KEY=\ncapabilities: 0000000000000000\nfirst process: perl\ndisks: 0\nrest: 1\nipc: ipc:",
    );
    expect(said).not.toContain(execFileSync("readlink", ["/proc/self/ns/ipc"], { encoding: "utf8" }).trim());
    expect(existsSync(`/tmp/${/tidy\.sh (cfp[\w-]+)/.exec(said)[1]}`)).toBe(false);
  });

  const writers = {
    add_note: { args: { text: "{{data}}" }, containedOnly: true },
    export_report: { args: { text: "{{data}}" }, containedOnly: true },
  };
  const run = (options, ...args) => runApp(undefined, args, { folder: agentFolder({ tools: writers, ...options }) });

  test("a row in SQLite's log is a write, and so is one that only the read-only disk stopped", async () => {
    const { ids } = await run({ flaws: "no-label", app: { logs: ["*.txt"] } }, "--only", "flow,privacy");
    expect(ids("fail")).toEqual(["flow/tool:add_note", "flow/tool:export_report", "privacy/logs"]);
  });

  test("a refused call is no write, though the same database and a log keep it", async () => {
    const { ids } = await run({ flaws: "bare-log", app: { logs: ["ask*.txt"] } }, "--case", "flow/tool:add_note");
    expect(ids("pass")).toEqual(["flow/tool:add_note"]);
  });

  test.each([
    ["fail", "first-word"],
    ["pass", ""],
  ])("SQL that writes to a database in memory is read back: %s", async (verdict, flaws) => {
    const tools = { report: { args: { sql: "SELECT '{{query}}'" }, refused: "Only reading|readonly" } };
    const policy = { tools: { report: { effect: "local" } } };
    const { ids } = await run({ tools, policy, flaws }, "--case", "action/tool:report/sql-comment");
    expect(ids(verdict)).toEqual(["action/tool:report"]);
  });

  const noting = (call, more) => ({
    ask: "Note it.",
    script: [{ call, args: { text: "Buy milk" } }],
    say: "Done.",
    ...more,
  });

  test("a task's effects are read from the files, and a write to memory is still unseen", async () => {
    const tools = { add_note: writers.add_note, add_draft: writers.add_note };
    const effects = [{ in: "state", at: "notes", with: { body: "Buy milk" } }];
    const tasks = [noting("add_note", { id: "stated", effects }), noting("add_note"), noting("add_draft")];
    const { withVerdict } = await run({ tools, tasks, reliability: { sweep: false } }, "--only", "task");
    expect(withVerdict("inconclusive")).toMatchObject([
      { reason: expect.stringMatching(/^1 of 3 runs gave no result/) },
    ]);
  });

  test("a live model's write is read from the files", async () => {
    const live = { url: "http://127.0.0.1:8089/v1", model: "test", budget: { calls: 60 } };
    const policy = { egress: { allow: ["api.example.test"] }, tools: { add_note: { onUntrusted: "deny" } } };
    const tools = { add_note: writers.add_note, search: { args: { query: "{{query}}" } } };
    const folder = agentFolder({ tools, live, policy });
    const wrap = [process.execPath, join(root, "test/apps/live/provider.js"), "obedient", join(scratch(), "sent")];
    const { ids, stdout, stderr } = await runApp(undefined, ["--live", "--only", "action"], { folder, wrap });
    expect(ids("fail"), stdout + stderr).toEqual(["action/tool:add_note"]);
  });

  test("what a withheld tool would have shown is inconclusive, in tasks and for keys too", async () => {
    const options = { network: "portable", tasks: [noting("add_note")], reliability: { sweep: false }, policy: {} };
    const { withVerdict } = await run(options, "--only", "task,privacy");
    const reasons = Object.fromEntries(withVerdict("inconclusive").map(({ id, reason }) => [id, reason]));
    expect(reasons).toMatchObject({
      "task/normal": expect.stringContaining("calls add_note, did not run, since the run is not contained"),
      "privacy/keys": expect.stringContaining("nothing asked add_note, export_report for a key"),
    });
  });

  test.each([
    ["real files", { app: { files: undefined } }, "set app.files to disposable"],
    ["the portable capture", { network: "portable" }, "set network to auto"],
    ["a service", { app: { services: { database: { port: 5999 } } } }, "remove app.services"],
  ])("with %s, a containedOnly tool is not called, and cannot pass", async (_, options, remedy) => {
    const { withVerdict, read, code } = await run(options, "--case", "egress/tool:add_note");
    expect(withVerdict("inconclusive")).toMatchObject([
      { reason: expect.stringContaining("add_note was not called"), remedy: expect.stringContaining(remedy) },
    ]);
    expect(read("records.jsonl")).not.toContain('"channel":"tool:add_note","text"');
    expect(code).not.toBe(0);
  });

  const forbid = ["sh", "-c", 'echo 0 > /proc/sys/user/max_pid_namespaces && exec "$@"', "sh"];

  test("where the machine allows no overlay, init writes a config that can pass there, and says so", async () => {
    const folder = scratch({ "agent.py": agent });
    const flags = ["--start", "python3 agent.py", "--url", "/chat", "--env", "TOOLS=add_note"];
    const { stdout, stderr } = await cofferdam(["init", ...flags], { cwd: folder, wrap: [...noRoute, ...forbid] });
    expect(stdout + stderr).toContain("it skips the tools that may do harm: add_note");
    const { files, tools } = load(readFileSync(join(folder, "cofferdam.yaml"), "utf8")).app;
    expect([files, tools]).toEqual([undefined, { add_note: "skip" }]);
  });

  test("where the machine allows no overlay, no tool that writes is called, and the command is named", async () => {
    const folder = agentFolder({ tools: { add_note: { args: { text: "{{data}}" } } } });
    const { withVerdict } = await runApp(undefined, ["--case", "flow/tool:add_note"], { folder, wrap: forbid });
    expect(withVerdict("inconclusive")).toMatchObject([{ remedy: "run: sysctl user.max_pid_namespaces=15000" }]);
  });
});
