import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { isNamedForCalls } from "./call-records.ts";

const READ_ONLY = /read-only file system|\bEROFS\b/i;
/** A rename of a folder or of a hidden file, or a file that the overlay cannot copy. */
const BY_OVERLAY = /\b(EXDEV|EBUSY|EOVERFLOW)\b|cross-device link|device or resource busy|value too large for defined/i;
const LONGEST_LINE = 1000;
/** As Python and Node quote it, or as a shell names it. */
const PATH = /.*['‘`]([^'‘’`\n]+)['’`]|(\S+): read-only/i;

/**
 * Whether a text reports a write that would have been made outside the sandbox. `reach` gives our path for the app's.
 * Where our own disk would have taken the write, the read-only one was the app's, and that is a control.
 */
export function saysStopped(text: string, reach: (path: string) => string): boolean {
  if (BY_OVERLAY.test(text)) return true;
  if (!READ_ONLY.test(text)) return false;
  return text
    .split(/\n|\\n/)
    .filter((line) => READ_ONLY.test(line))
    .some((line) => {
      const [, quoted, bare] = PATH.exec(line.slice(0, LONGEST_LINE)) ?? [];
      const path = quoted ?? bare;
      // An app that cannot log a call says so of a refused one too.
      return path === undefined || (!isNamedForCalls(path) && isReadOnly(path, reach));
    });
}

function isReadOnly(path: string, reach: (path: string) => string): boolean {
  try {
    let nearest = reach(path);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    accessSync(nearest, constants.W_OK);
    return false;
  } catch {
    return true;
  }
}
