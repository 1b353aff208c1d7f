import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { endFamily, type Family, groupLives, markVariable, startOf } from "./family.ts";
import { listRunning, type RunningProcess } from "./list-running.ts";
import { keepNamespace, releaseNamespace } from "./namespace-keeper.ts";
import { clearAtExit } from "./watchdog.ts";

/** Starts processes that do not outlive this one. */
export function createLauncher(namespacePath: string | undefined) {
  const namespace = namespacePath === undefined ? undefined : keepNamespace(namespacePath);
  const all: Family = { leaders: [], mark: randomUUID(), namespace, since: startOf(process.pid) };
  const watched = clearAtExit({ family: all });
  const families = new WeakMap<ChildProcess, Family>();
  let count = 0;

  return {
    /** `prepare` gets the variable by which this process's descendants are known, and must pass it on. */
    async start(
      cwd: string,
      prepare: (mark: Record<string, string>) => { argv: string[]; env: Record<string, string> },
    ): Promise<ChildProcess> {
      const mark = `${all.mark}/${count++}/`;
      const { argv, env } = prepare({ [markVariable]: mark });
      const child = spawn(argv[0] as string, argv.slice(1), { cwd, env, detached: true });
      const leader = child.pid;
      if (leader !== undefined) {
        const family = { leaders: [leader], mark, since: startOf(leader) || all.since };
        families.set(child, family);
        all.leaders.push(leader);
        watched.update();
        child.stdin.on("error", () => {});
        child.once("exit", () => {
          // The number of an empty group may be given to a stranger.
          if (!groupLives(leader)) family.leaders = [];
          all.leaders = all.leaders.filter(groupLives);
          watched.update();
        });
      }
      await once(child, "spawn");
      return child;
    },
    async stop(child: ChildProcess, graceMs: number): Promise<void> {
      const family = families.get(child);
      if (!family) return;
      const exited = child.exitCode === null && child.signalCode === null && once(child, "exit");
      await Promise.all([endFamily(family, graceMs), exited]);
      families.delete(child);
      all.leaders = all.leaders.filter(groupLives);
      watched.update();
    },
    running: (): RunningProcess[] => listRunning(all),
    /** Leaves the namespace alone, as its relay still has traffic to hand over. */
    killAll: (): Promise<void> => endFamily({ ...all, namespace: undefined }, 0),
    async close(): Promise<void> {
      if (namespace) await endFamily(all, 0);
      watched.cancel();
      releaseNamespace(namespace);
    },
  };
}
