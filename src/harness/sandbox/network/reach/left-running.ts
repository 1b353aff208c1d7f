import { basename, delimiter } from "node:path";
import { packageFile } from "../../../../base/package-file.ts";
import type { RunningProcess } from "../processes/list-running.ts";
import { escapeOf } from "./escapes.ts";
import { HOOKED, isLauncher, uncoveredPrograms } from "./programs.ts";

/**
 * The programs among the app's processes that the portable capture is not known to cover. No hook hears of what a start
 * script runs. A shell or a launcher is judged by what it waits for, unless that is only a program such as `sleep`.
 */
export function uncoveredAmong(processes: RunningProcess[]): string[] {
  const isHookable = ({ program }: RunningProcess) => HOOKED.test(basename(program));
  const leadsOn = (one: RunningProcess): boolean =>
    processes.some((child) => child.parent === one.pid && (isHookable(child) || leadsOn(child) || namesOf(child)[0]));

  function namesOf(one: RunningProcess): string[] {
    const [name, calledAs] = [basename(one.program), basename(one.argv[0] ?? "")];
    if (isHookable(one)) return lacksHook(one) ? [name] : [];
    if (isLauncher(name) && leadsOn(one)) return [];
    const spawn = { argv: [one.program, ...one.argv.slice(1)], cwd: "/", path: process.env.PATH ?? "" };
    // The config knows ruby3.1 as ruby.
    return uncoveredPrograms(spawn).map((own) =>
      own === name && calledAs && name.startsWith(calledAs) ? calledAs : own,
    );
  }
  return [...new Set(processes.flatMap(namesOf))];
}

/** A process that gives itself a title writes over its arguments and its variables, which then show nothing. */
function lacksHook({ program, argv, env }: RunningProcess): boolean {
  if (env === undefined || !HOOKED.test(basename(argv[0] ?? ""))) return false;
  const hasHook = /^python/i.test(basename(program))
    ? env.PYTHONPATH?.split(delimiter).includes(packageFile("runtime", "python"))
    : env.NODE_OPTIONS?.includes("preload.cjs");
  return !hasHook || env.COFFERDAM_CAPTURE === undefined || escapeOf(argv) !== undefined;
}
