import { dirname, resolve } from "node:path";
import { isObject } from "../../../base/json.ts";
import type { Surroundings } from "../../sandbox/index.ts";

/** Where a folder of `paths` may be: beside the policy, in the app's own folder, or in its {{tmp}}. */
export function placesOf(folder: string, { config, app }: Pick<Surroundings, "config" | "app">): string[] {
  const { policy } = isObject(config.source.value) ? config.source.value : {};
  const policyFile = typeof policy === "string" ? resolve(dirname(config.file), policy) : config.file;
  const bases = [dirname(policyFile), config.folder, String(app.values.tmp)];
  return [...new Set(bases.map((base) => resolve(base, folder)))];
}
