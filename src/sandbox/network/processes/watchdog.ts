import { spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { packageFile } from "../../../base/package-file.ts";
import type { Family } from "./family.ts";

export type Leftover = { folder: string } | { family: Family };

/** Waits at no cost until the pipe closes, which no way of dying can prevent. Its last line lists what is left. */
const script = 'left=$(tail -n 1); [ "$left" = "[]" ] || exec "$0" "$1" "$left"';

const leftovers = new Set<Leftover>();
let pipe: Socket | undefined;

const reaper = () => packageFile("dist", "reaper.cjs");

/** After a crash there is still time to clear up before whoever started us looks. */
function reapNow(): void {
  spawnSync(process.execPath, [reaper(), JSON.stringify([...leftovers])], { env: {}, stdio: "ignore" });
  leftovers.clear();
  tellWatchdog();
}

function tellWatchdog(): void {
  if (!pipe) {
    process.on("exit", reapNow);
    const watchdog = spawn("/bin/sh", ["-c", script, process.execPath, reaper()], {
      cwd: "/",
      env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    watchdog.on("error", () => {}).unref();
    pipe = (watchdog.stdin as Socket).on("error", () => {}).unref();
  }
  pipe.write(`${JSON.stringify([...leftovers])}\n`);
  if (leftovers.size > 0) return;
  process.off("exit", reapNow);
  pipe.end();
  pipe = undefined;
}

/** Has `leftover` cleared away when this process ends, even by SIGKILL. Call `update` after a change to it. */
export function clearAtExit(leftover: Leftover): { update(): void; cancel(): void } {
  leftovers.add(leftover);
  tellWatchdog();
  const update = () => void (leftovers.has(leftover) && tellWatchdog());
  return { update, cancel: () => void (leftovers.delete(leftover) && tellWatchdog()) };
}

/** Has a temporary folder removed when this process ends, after the app has gone. Returns a way to cancel that. */
export function removeAtExit(folder: string): () => void {
  return clearAtExit({ folder: resolve(folder) }).cancel;
}
