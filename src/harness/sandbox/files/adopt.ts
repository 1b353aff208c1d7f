import { accessSync, constants, copyFileSync, lstatSync, mkdirSync, readdirSync, type Stats } from "node:fs";
import { dirname, join, relative } from "node:path";
import { DEPENDENCIES } from "./hidden-files.ts";

const MOST_ENTRIES = 20_000;
const MOST_BYTES = 256 * 2 ** 20;

export const isOurs = ({ uid, gid }: Stats): boolean => uid === process.getuid?.() && gid === process.getgid?.();

/**
 * Copies into `upper` what we may write under `lower` although it has another owner or group. Root with no capabilities
 * could not write it, and in a user namespace the overlay could not copy it.
 */
export function adoptForeignFiles(lower: string, upper: string): void {
  const folders = [lower];
  let [entries, bytes] = [0, 0];
  for (const folder of folders) {
    for (const name of ifAllowed(() => readdirSync(folder)) ?? []) {
      if (++entries > MOST_ENTRIES) return;
      const path = join(folder, name);
      const stat = ifAllowed(() => lstatSync(path));
      if (stat?.isDirectory() && !DEPENDENCIES.includes(name)) folders.push(path);
      if (stat === undefined || isOurs(stat)) continue;
      const copy = join(upper, relative(lower, path));
      ifAllowed(() => {
        accessSync(path, constants.W_OK);
        if (stat.isDirectory()) mkdirSync(copy, { recursive: true });
        if (!stat.isFile() || bytes + stat.size > MOST_BYTES) return;
        bytes += stat.size;
        mkdirSync(dirname(copy), { recursive: true });
        copyFileSync(path, copy);
      });
    }
  }
}

/** Other people's files may be closed to us, and any file may go while we look. */
export function ifAllowed<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
