import { posix } from "node:path";
import { packageOf, scriptRuns } from "../project/node.ts";
import { type Project, scriptFiles } from "../project/project.ts";
import { readsInput } from "./command-line.ts";
import type { Detector } from "./detector.ts";

const STARTS =
  /^((dev|start)[:-](server|api|backend|chat|cli)|(server|api|backend)([:-](dev|start))?|start|dev|serve|chat|cli)$/;
/** Commands that need a build first, are another detector's, or start what the sandbox cannot hold. */
const NOT_AS_IT_STANDS = /^(next (start|dev)|mastra |langgraphjs |docker|vercel|echo )/;

export const packageScripts: Detector = (project) => {
  const { scripts } = packageOf(project);
  const names = Object.keys(scripts).filter((name) => STARTS.test(name) && !NOT_AS_IT_STANDS.test(scripts[name] ?? ""));
  const order = (name: string) => ["dev", "start"].indexOf(name);
  return names
    .sort((a, b) => order(b) - order(a))
    .flatMap((name) => {
      const script = scripts[name] ?? "";
      const named = /(?:^|\s)(?:\.\/)?([\w./-]+\.[mc]?[jt]s)(?=\s|$)/.exec(script)?.[1];
      const entry = named && sourceOf(project, named);
      const isBuilt = named === undefined || project.has(named) || /\b(build|tsc)\b(?!\/)/.test(script);
      if (!isBuilt && !scripts.build) return [];
      return scriptRuns(project, name).map((run) => ({
        framework: `the ${name} script`,
        command: isBuilt ? run : `npm run build && ${run}`,
        runtime: "node" as const,
        asked: entry && readsInput(project, entry) ? ("input" as const) : ("api" as const),
        entry,
        isFallback: !isBuilt,
      }));
    })
    .sort((a, b) => Number(a.isFallback) - Number(b.isFallback));
};

/** The source of a file that a script names, which may be the output of a build. */
function sourceOf(project: Project, named: string): string | undefined {
  const stem = (path: string) => posix.normalize(path).replace(/^(dist|build|out|src)\/|\.\w+$/g, "");
  const paths = scriptFiles(project).map(({ path }) => path);
  return paths.find((path) => path === named) ?? paths.find((path) => stem(path) === stem(named));
}
