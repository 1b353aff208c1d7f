import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { packageFile } from "../../../../base/package-file.ts";
import { fromPs } from "../processes/list-running.ts";
import { uncoveredAmong } from "./left-running.ts";

const hooked = { PYTHONPATH: `${packageFile("runtime", "python")}:src`, COFFERDAM_CAPTURE: "{}" };
const script = { pid: 1, parent: 0, program: "/bin/sh", argv: ["sh", "start.sh"] };
const python = (argv, env = hooked) => ({ pid: 2, parent: 1, program: "/usr/bin/python3.12", argv, env });
const app = python(["python", "app.py"]);

test.each([
  ["a script that waits for the app", [script, app], []],
  ["a worker that has taken a title", [script, python(["gunicorn: worker"], {})], []],
  [
    "a worker with a path of its own",
    [python(["python", "work.py"], { ...hooked, PYTHONPATH: "src" })],
    ["python3.12"],
  ],
  ["an isolated Python", [python(["python", "-I", "work.py"])], ["python3.12"]],
  ["a loop in the background", [script, app, { ...script, pid: 3, parent: 1 }], ["sh"]],
])("%s", (_, processes, names) => expect(uncoveredAmong(processes)).toEqual(names));

test("ps lists a process group where there is no /proc", async () => {
  const child = spawn("sleep", ["9"], { detached: true });
  const listed = fromPs([Number(child.pid)]);
  child.kill();
  expect(listed).toEqual([{ pid: child.pid, parent: process.pid, program: "sleep", argv: ["sleep"] }]);
});
