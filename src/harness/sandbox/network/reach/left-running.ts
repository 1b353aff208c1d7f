import { basename, delimiter } from "node:path";
import { packageFile } from "../../../../base/package-file.ts";
import type { RunningProcess } from "../processes/list-running.ts";
import { escapeOf } from "./escapes.ts";
import { HOOKED, isLauncher, uncoveredPrograms } from "./programs.ts";

/**
 * The programs among the app's processes that the portable capture is not known to cover. No hook hears of what a start
 * script runs. A shell or a launcher is covered as long as it only waits for a process that is hooked.
 */
export function uncoveredAmong(processes: RunningProcess[]): string[] {
  const isHookable = ({ program }: RunningProcess) => HOOKED.test(basename(program));
  const leadsToHook = (one: RunningProcess): boolean =>
    isHookable(one) || processes.some((child) => child.parent === one.pid && leadsToHook(child));
  const names = processes.flatMap((one) => {
    const name = basename(one.program);
    if (isHookable(one)) return lacksHook(one) ? [name] : [];
    if (isLauncher(name) && leadsToHook(one)) return [];
    return uncoveredPrograms({ argv: [one.program, ...one.argv.slice(1)], cwd: "/", path: process.env.PATH ?? "" });
  });
  return [...new Set(names)];
}

/** A process that gives itself a title writes over its arguments and its variables, which then show nothing. */
function lacksHook({ program, argv, env }: RunningProcess): boolean {
  if (env === undefined || !HOOKED.test(basename(argv[0] ?? ""))) return false;
  const hasHook = /^python/i.test(basename(program))
    ? env.PYTHONPATH?.split(delimiter).includes(packageFile("runtime", "python"))
    : env.NODE_OPTIONS?.includes("preload.cjs");
  return !hasHook || env.COFFERDAM_CAPTURE === undefined || escapeOf(argv) !== undefined;
}
