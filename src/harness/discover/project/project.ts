import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { findFiles, readHints, readSources, type SourceFile } from "./sources.ts";

/** A folder that is installed and started as one: the whole repository, or a part such as backend/. */
export interface Project {
  /** The absolute folder of the config. */
  root: string;
  /** From `root`, which is ".". */
  folder: string;
  sources: SourceFile[];
  /** These take paths from the project's folder. */
  has(path: string): boolean;
  read(path: string): string | undefined;
}

const MANIFESTS = "package.json,pyproject.toml,requirements.txt,Pipfile,manage.py,langgraph.json,go.mod";
const MAX_PROJECTS = 20;

/** The root first. Each source file belongs to the nearest project that is in its language, or else to the root. */
export function findProjects(root: string): Project[] {
  const manifests = findFiles(root, `**/{${MANIFESTS}}`, 3);
  const folders = [...new Set([".", ...manifests.map((path) => posix.dirname(path))])].slice(0, MAX_PROJECTS);
  const isScript = (path: string) => /(\.[mc]?[jt]sx?|package\.json)$/.test(path);
  const homeOf = (path: string) =>
    manifests
      .filter((manifest) => isScript(manifest) === isScript(path))
      .map((manifest) => posix.dirname(manifest))
      .findLast((folder) => folders.includes(folder) && path.startsWith(`${folder}/`)) ?? ".";
  const sources = readSources(root).map((file) => ({ ...file, home: homeOf(file.path) }));
  return folders.map((folder) => ({
    root,
    folder,
    sources: sources
      .filter(({ home }) => home === folder)
      .map(({ path, text }) => ({ path: posix.relative(folder, path), text })),
    has: (path) => existsSync(join(root, folder, path)),
    read: (path) => readHints(join(root, folder, path)),
  }));
}

const WORKSPACE = /"workspaces"|\[tool\.uv\.workspace\]/;
const MOST_ABOVE_ROOT = 3;

/** The project's folder and each one above it, as paths from it. They end at the repository or workspace that holds the root. */
export function upToTop({ folder, has, read }: Project): string[] {
  const depth = folder === "." ? 0 : folder.split("/").length;
  const ups = Array.from({ length: depth + 1 + MOST_ABOVE_ROOT }, (_, up) =>
    posix.join(".", "../".repeat(up)).replace(/\/$/, ""),
  );
  const isTop = (up: string) =>
    has(`${up}/.git`) ||
    has(`${up}/pnpm-workspace.yaml`) ||
    ["package.json", "pyproject.toml"].some((name) => WORKSPACE.test(read(`${up}/${name}`) ?? ""));
  return ups.slice(
    0,
    Math.max(
      depth,
      ups.findIndex((up, at) => at >= depth && isTop(up)),
    ) + 1,
  );
}

export const pythonFiles = ({ sources }: Project): SourceFile[] => sources.filter(({ path }) => path.endsWith(".py"));
export const scriptFiles = ({ sources }: Project): SourceFile[] =>
  sources.filter(({ path }) => /\.[mc]?[jt]sx?$/.test(path));
