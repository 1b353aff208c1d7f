// The kernel gives the number of a namespace that has ended to the next one, which may be a stranger's container.
import { spawn } from "node:child_process";
import { closeSync, openSync, readlinkSync } from "node:fs";
import type { Socket } from "node:net";

/** A network namespace, as /proc names it, and the process that keeps that name from being given away. */
export interface KeptNamespace {
  name: string;
  keeper: number;
}

/** It outlasts this process by long enough for the reaper. */
const SCRIPT = "read _; exec sleep 60";

export function keepNamespace(path: string): KeptNamespace | undefined {
  const descriptor = openSync(path, "r");
  const name = readlinkSync(`/proc/self/fd/${descriptor}`);
  const child = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore", descriptor],
  });
  closeSync(descriptor);
  child.on("error", () => {}).unref();
  (child.stdin as Socket).unref();
  return child.pid === undefined ? undefined : { name, keeper: child.pid };
}

export function isKept({ name, keeper }: KeptNamespace): boolean {
  try {
    return readlinkSync(`/proc/${keeper}/fd/3`) === name;
  } catch {
    return false;
  }
}

export function releaseNamespace(namespace: KeptNamespace | undefined): void {
  if (namespace && isKept(namespace)) process.kill(namespace.keeper, "SIGKILL");
}
