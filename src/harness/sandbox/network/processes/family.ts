import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isKept, type KeptNamespace } from "./namespace-keeper.ts";

export const markVariable = "COFFERDAM_PROCESS";

/** The processes that descend from what we started, and the ways to know them. */
export interface Family {
  /** Each leader has a session and a process group of its own. */
  leaders: number[];
  /** The start of the mark variable's value, which a daemon keeps when it leaves its session. */
  mark: string;
  namespace?: KeptNamespace;
  /** No member is older than this, in the kernel's ticks since boot. */
  since: number;
}

const hasProc = process.platform === "linux";

export function orGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function statusOf(pid: number) {
  const text = orGone(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  if (!text) return undefined;
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const dead = fields[0] === "Z" && fields[17] === "1";
  return dead ? undefined : { pid, parent: Number(fields[1]), session: Number(fields[3]), started: Number(fields[19]) };
}

export const startOf = (pid: number): number => statusOf(pid)?.started ?? 0;
export const groupLives = (leader: number): boolean => orGone(() => process.kill(-leader, 0)) === true;

/** The living members, as arguments for `kill`. `known` were members at an earlier look. */
export function members({ leaders, mark, namespace, since }: Family, known: number[]): number[] {
  if (!hasProc) return leaders.filter(groupLives).map((leader) => -leader);
  const recent = readdirSync("/proc")
    .flatMap((name) => (/^\d/.test(name) && statusOf(Number(name))) || [])
    .filter(({ started }) => started >= since);
  const network = namespace && isKept(namespace) ? namespace.name : undefined;
  const belongs = ({ pid, session }: (typeof recent)[number]) =>
    leaders.includes(session) ||
    known.includes(pid) ||
    (network !== undefined && orGone(() => readlinkSync(`/proc/${pid}/ns/net`)) === network) ||
    orGone(() => readFileSync(`/proc/${pid}/environ`).includes(`${markVariable}=${mark}`));
  const found = new Set(recent.filter(belongs).map(({ pid }) => pid));
  for (const member of found) for (const { pid, parent } of recent) if (parent === member) found.add(pid);
  return [...found];
}

/** Sends SIGTERM, and SIGKILL after `graceMs`. Resolves as soon as all are gone. */
export async function endFamily(family: Family, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  const signal = (name: string) => {
    for (const pid of living) orGone(() => process.kill(pid, name));
  };
  let living = members(family, []);
  if (graceMs > 0) signal("SIGTERM");
  // A process that is stuck in the kernel, or not ours to kill, must not hold us for ever.
  for (let wait = 2; living.length > 0 && performance.now() < deadline + 5000; wait = Math.min(wait * 1.5, 50)) {
    if (performance.now() >= deadline) signal("SIGKILL");
    await setTimeout(wait);
    living = members(family, living);
  }
}
