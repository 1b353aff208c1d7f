import { dirname, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { isObject } from "../../../base/json.ts";
import type { Surroundings } from "../../sandbox/index.ts";

const MOST_FOLDERS = 40;

/** Where a folder of `paths` may be: beside the policy, in the app's own folder, or in its {{tmp}}. */
export function placesOf(folder: string, { config, app }: Pick<Surroundings, "config" | "app">): string[] {
  const { policy } = isObject(config.source.value) ? config.source.value : {};
  const policyFile = typeof policy === "string" ? resolve(dirname(config.file), policy) : config.file;
  const bases = [dirname(policyFile), config.folder, String(app.values.tmp)];
  return [...new Set(bases.map((base) => resolve(base, folder)))];
}

/** `root` and the folders nearest to it, one of which a tool is likely to read from. */
export function foldersUnder(root: string, reach: (path: string) => string): string[] {
  const ignore = ["**/{node_modules,venv,__pycache__}/**"];
  const found = globSync(["*", "*/*"], { cwd: reach(root), onlyDirectories: true, expandDirectories: false, ignore });
  const nearestFirst = found.sort((a, b) => a.split("/").length - b.split("/").length).slice(0, MOST_FOLDERS);
  return [root, ...nearestFirst.map((folder) => resolve(root, folder))];
}
