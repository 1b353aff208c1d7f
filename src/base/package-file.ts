import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file that ships in this package, the same from the source tree and from the bundle. */
export function packageFile(...path: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("cofferdam/package.json")), ...path);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
