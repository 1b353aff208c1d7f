import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";

export interface SourceFile {
  /** From the project's folder, with forward slashes. */
  path: string;
  text: string;
}

const MAX_FILES = 1000;
const MAX_BYTES = 256 * 1024;
const NOT_THE_APP = "node_modules,venv,site-packages,__pycache__,dist,build,vendor,test,tests,__tests__,e2e";

const depthOf = (path: string) => path.split("/").length;

/** The paths that match, nearest first, less those of libraries, tests and build output. */
export function findFiles(folder: string, pattern: string, deep = 8): string[] {
  const options = { cwd: folder, followSymbolicLinks: false };
  const environments = globSync("*/pyvenv.cfg", options).map((file) => `${dirname(file)}/**`);
  const ignore = [`**/{${NOT_THE_APP}}/**`, "**/*.{test,spec,min,d}.*", "**/{test_*,*_test}.py", ...environments];
  return globSync(pattern, { ...options, deep, ignore }).sort((a, b) => depthOf(a) - depthOf(b) || a.localeCompare(b));
}

/** Files are only searched for hints, so one that is missing, huge or unreadable gives none. */
export function readHints(file: string): string | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_BYTES) return undefined;
    const bytes = readFileSync(file);
    // PowerShell's > writes UTF-16, so many a requirements.txt is in it.
    const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
    return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

/** The app's own code, nearest files first. A line that is only a comment gives no hint. */
export function readSources(folder: string): SourceFile[] {
  return findFiles(folder, "**/*.{js,mjs,cjs,jsx,ts,mts,tsx,py,go,rb,java,kt,cs,php,rs}")
    .filter((path) => !/(^|\/)(public|static)\//.test(path))
    .slice(0, MAX_FILES)
    .flatMap((path) => {
      const text = readHints(join(folder, path))?.replace(/^[ \t]*(#|\/\/).*$/gm, "");
      return text === undefined ? [] : [{ path, text }];
    });
}
