import { posix } from "node:path";
import { globSync } from "tinyglobby";
import { shellWord } from "../../../base/shell-word.ts";
import { pythonImports } from "./imports.ts";
import { type Project, upToTop } from "./project.ts";
import type { SourceFile } from "./sources.ts";

/** The project's virtual environment, whatever its name, from the project's folder. uv and PDM make one too. */
export function virtualEnvironment(project: Project): string | undefined {
  return upToTop(project)
    .flatMap((up) => {
      const cwd = posix.join(project.root, project.folder, up);
      const found = globSync("*/pyvenv.cfg", { cwd, dot: true, deep: 1 }).map((file) => posix.dirname(file));
      return [".venv", "venv", ...found.sort()].map((name) => posix.join(up, name));
    })
    .find((home) => project.has(`${home}/bin/python3`) || project.has(`${home}/bin/python`));
}

/** These keep their environments outside the project, and know where. */
const MANAGERS = [
  { name: "poetry", lock: "poetry.lock", install: "poetry install" },
  { name: "pipenv", lock: "Pipfile", install: "pipenv install" },
];

export const pythonManager = (project: Project): string | undefined =>
  MANAGERS.find(({ lock }) => project.has(lock))?.name;

/** The command that installs the project's packages. */
export function pythonInstall(project: Project): string {
  if (project.has("uv.lock")) return "uv sync";
  const what = project.has("requirements.txt") || !project.has("pyproject.toml") ? "-r requirements.txt" : "-e .";
  return (
    MANAGERS.find(({ lock }) => project.has(lock))?.install ?? `python3 -m venv .venv && .venv/bin/pip install ${what}`
  );
}

/** A file as Python imports it: `module`, with `folder` on the search path. */
export interface PythonModule {
  folder: string;
  module: string;
}

/** The one of the folders above a file from which most of its imports can be found. */
export function moduleOf(project: Project, { path, text }: SourceFile): PythonModule {
  const steps = path.replace(/(\/__init__)?\.py$/, "").split("/");
  const imports = pythonImports(text);
  const dots = Math.max(0, ...imports.map((name) => /^\.*/.exec(name)?.[0].length ?? 0));
  const fewestSteps = path.endsWith("/__init__.py") ? Math.max(dots, 1) : dots + 1;
  const choices = steps.map((_, at) => {
    const folder = steps.slice(0, at).join("/") || ".";
    const isThere = (name: string) => {
      const stem = posix.join(folder, name.replaceAll(".", "/"));
      return project.has(`${stem}.py`) || project.has(stem);
    };
    const found = imports.filter((name) => !name.startsWith(".") && isThere(name)).length;
    const isPossible =
      steps.length - at >= fewestSteps && steps.slice(at).every((step) => /^[\p{L}\d_-]+$/u.test(step));
    return { folder, module: steps.slice(at).join("."), score: isPossible ? found : -1 };
  });
  return choices.reduce((best, choice) => (choice.score > best.score ? choice : best));
}

/** Where a command runs, and the variables with which Python finds the project's modules from there. */
export interface PythonPlace {
  cwd: string;
  env: Record<string, string>;
}

/** People run a module from its own folder, or from the top. Which of the two its data paths expect is not known. */
export function placesOf({ folder }: PythonModule): PythonPlace[] {
  const inside = { cwd: folder, env: {} };
  if (folder === ".") return [inside];
  const onTop = { cwd: ".", env: { PYTHONPATH: folder } };
  return posix.basename(folder) === "src" ? [onTop, inside] : [inside, onTop];
}

/** The places from which a script can be run by its path, and that path from each. */
export function scriptPlaces(project: Project, file: SourceFile): (PythonPlace & { path: string })[] {
  const { folder } = moduleOf(project, file);
  const own = posix.dirname(file.path);
  return [...new Set([".", folder === "." ? own : folder])].map((cwd) => ({
    cwd,
    path: shellWord(posix.relative(cwd, file.path).replace(/^-/, "./-")),
    // A script's own folder is on the search path already.
    env: (folder === own ? {} : { PYTHONPATH: posix.relative(cwd, folder) || "." }) as Record<string, string>,
  }));
}

/** The ways to run a file as a program. One with relative imports has to be run as a module. */
export function programRuns(project: Project, file: SourceFile): (PythonPlace & { command: string })[] {
  if (!/^from \./m.test(file.text))
    return scriptPlaces(project, file).map(({ path, ...place }) => ({ ...place, command: `python3 ${path}` }));
  const found = moduleOf(project, file);
  return placesOf(found).map((place) => ({ ...place, command: `python3 -m ${shellWord(found.module)}` }));
}

/** What a file does only when it is run as a program. */
export const mainBlockOf = (text: string): string | undefined =>
  /^if __name__ ?== ?["']__main__["']:(.*(?:\n(?:[ \t].*)?(?=\n|$))*)/m.exec(text)?.[1];
