import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { type Family, members, orGone, statusOf } from "./family.ts";

export interface RunningProcess {
  pid: number;
  parent: number;
  /** The file that runs, whatever title the process has given itself. */
  program: string;
  argv: string[];
  /** The variables with which it was started, where the system tells. */
  env?: Record<string, string | undefined>;
}

export const listRunning = (family: Family): RunningProcess[] =>
  process.platform === "linux" ? members(family, []).flatMap(fromProc) : fromPs(family.leaders);

function fromProc(pid: number): RunningProcess[] {
  const words = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0").slice(0, -1);
  const [status, argv] = [statusOf(pid), orGone(() => words("cmdline"))];
  if (status === undefined || !argv?.length) return [];
  const program = orGone(() => readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "")) ?? argv[0] ?? "";
  const env = orGone(() => Object.fromEntries(words("environ").map((entry) => entry.split(/=(.*)/s))));
  return [{ pid, parent: status.parent, program, argv, env }];
}

/** The members of these process groups. */
export function fromPs(leaders: number[]): RunningProcess[] {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,ucomm="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*\S)/gm)]
    .filter(([, , , group]) => leaders.includes(Number(group)))
    .map(([, pid, parent, , program = ""]) => ({ pid: Number(pid), parent: Number(parent), program, argv: [program] }));
}
