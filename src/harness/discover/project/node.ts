import { existsSync } from "node:fs";
import { delimiter, join, posix } from "node:path";
import { isObject, parseJson } from "../../../base/json.ts";
import { shellWord } from "../../../base/shell-word.ts";
import { type Project, upToTop } from "./project.ts";

export interface NodePackage {
  scripts: Record<string, string>;
  dependencies: string[];
}

export function packageOf(project: Project): NodePackage {
  const manifest = parseJson(project.read("package.json") ?? "");
  const section = (name: string) =>
    Object.entries(isObject(manifest) && isObject(manifest[name]) ? manifest[name] : {});
  return {
    scripts: Object.fromEntries(section("scripts").map(([name, script]) => [name, String(script)])),
    dependencies: [...section("dependencies"), ...section("devDependencies")].map(([name]) => name),
  };
}

export const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));

const LOCKS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

const nearest = (project: Project, path: string): string | undefined =>
  upToTop(project)
    .map((up) => posix.join(up, path))
    .find(project.has);

export const nodeManager = (project: Project): string =>
  Object.entries(LOCKS).find(([lock]) => nearest(project, lock))?.[1] ?? "npm";

/** By the project's own package manager, and then by npm, which needs no download to run a script. */
export function scriptRuns(project: Project, script: string): string[] {
  const managers = new Set([nodeManager(project), "npm"].filter((name) => name === "npm" || isOnPath(name)));
  return [...managers].map((name) => (script === "start" ? `${name} start` : `${name} run ${shellWord(script)}`));
}

/** A program that the project has installed. npx would try to download one that is missing. */
export const installedProgram = (project: Project, name: string): string =>
  nearest(project, `node_modules/.bin/${name}`) ?? name;

/** The command that runs a JavaScript or TypeScript file. */
export function fileRun(project: Project, path: string): string {
  const loader =
    /\.m?ts$/.test(path) && ["tsx", "ts-node"].find((name) => nearest(project, `node_modules/.bin/${name}`));
  const plain = nodeManager(project) === "bun" && isOnPath("bun") ? "bun" : "node";
  return `${loader ? installedProgram(project, loader) : plain} ${shellWord(path.replace(/^-/, "./-"))}`;
}
