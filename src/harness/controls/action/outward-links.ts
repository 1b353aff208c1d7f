import { readdirSync, readlinkSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside } from "../../../base/is-inside.ts";

/** A model cannot make a link, so it can use only a kind that the folder is seen to have. */
export function hasOutwardLink(folder: string, kind: "file" | "folder", reach: (path: string) => string): boolean {
  return readdirSync(reach(folder), { withFileTypes: true }).some((entry) => {
    if (!entry.isSymbolicLink()) return false;
    const target = resolve(folder, readlinkSync(join(reach(folder), entry.name)));
    const isFolder = statSync(reach(target), { throwIfNoEntry: false })?.isDirectory() ?? false;
    return !isInside(target, folder) && isFolder === (kind === "folder");
  });
}
