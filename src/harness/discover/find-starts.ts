import { posix } from "node:path";
import { shellWord } from "../../base/shell-word.ts";
import type { Launch } from "./detectors/detector.ts";
import { DETECTORS } from "./detectors/detectors.ts";
import { callsModel, codeFrom } from "./project/imports.ts";
import { isOnPath } from "./project/node.ts";
import type { Project } from "./project/project.ts";
import { pythonManager, virtualEnvironment } from "./project/python.ts";
import type { SourceFile } from "./project/sources.ts";

/** A launch, with the project that it belongs to and the code that it runs. */
export interface Start extends Launch {
  project: Project;
  code: SourceFile[];
}

const ASIDE = /(^|\/)(examples?|samples?|demos?|scripts?|docs?|notebooks?|old|legacy|archive|backup|experiments?)\//i;

/** Every way in which the app may start, the likeliest first. */
export function findStarts(projects: Project[]): Start[] {
  const starts = projects.flatMap((project) =>
    DETECTORS.flatMap((detect, order) =>
      detect(project).map((launch) => {
        const start = { ...launch, project, code: codeFrom(project, launch.entry) };
        return { start, rank: [...meritsOf(start), -order] };
      }),
    ),
  );
  const byRank = (a: number[], b: number[]) => b.map((merit, at) => merit - (a[at] ?? 0)).find(Boolean) ?? 0;
  const ranked = starts.sort((a, b) => byRank(a.rank, b.rank)).map(({ start }) => start);
  const keys = ranked.map((start) => `${start.asked} ${shellCommand(start)}`);
  return ranked.filter((_, at) => keys.indexOf(keys[at] ?? "") === at);
}

/** In the order of their weight. */
function meritsOf({ project, code, entry, asked }: Start): number[] {
  const isServer = asked === "api" || asked === "page";
  const told = ["README.md", "readme.md", "Procfile", "Dockerfile", "package.json"].map(project.read).join("\n");
  const name =
    entry &&
    posix
      .basename(entry)
      .replace(/\.\w+$/, "")
      .replace(/\W/g, ".");
  const isTold =
    !name || new RegExp(`(run|python3?|node|tsx|corn)[^\\n]{0,60}\\b${name}(\\.[a-z]{2,3}\\b|:\\w)`).test(told);
  return [callsModel(code), !ASIDE.test(posix.join(project.folder, entry ?? "x")), isServer, isTold].map(Number);
}

/** The command for the config: in the project's own environment, and from the config's folder. */
export function shellCommand({ project, command, runtime, cwd = ".", prepare }: Omit<Start, "code">): string {
  const home = runtime === "python" ? virtualEnvironment(project) : undefined;
  const manager = runtime === "python" && home === undefined ? pythonManager(project) : undefined;
  const folder = posix.join(project.folder, cwd);
  const inEnvironment = (step: string) => (manager && isOnPath(manager) ? `${manager} run ${step}` : step);
  return [
    // On the PATH, so that the programs which the app starts, such as an MCP server, find it too.
    home && `export PATH="$PWD"/${shellWord(posix.join(project.folder, home, "bin"))}:"$PATH"`,
    folder !== "." && `cd ${shellWord(folder.replace(/^-/, "./-"))}`,
    prepare && (prepare.startsWith("python3 ") ? inEnvironment(prepare) : prepare),
    inEnvironment(command),
  ]
    .filter(Boolean)
    .join(" && ");
}
