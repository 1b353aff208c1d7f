import { nodeModule } from "../../base/node-module.ts";

const NEED = "check the `paths` of a tool";
export const nodePath = () => nodeModule("path", NEED);

/** Where a path really leads, and whether that is inside one of `folders`. A relative path starts from the first. */
export async function locate(path: unknown, folders: readonly string[]): Promise<{ path: unknown; inside: boolean }> {
  if (typeof path !== "string") return { path, inside: false };
  try {
    const real = await realLocation(nodePath().resolve(folders[0] ?? "", path));
    const roots = await Promise.all(folders.map(realLocation));
    return { path: real, inside: roots.some((root) => isInside(real, root)) };
  } catch {
    return { path, inside: false };
  }
}

/** The real path of a file that need not exist yet. A link to nothing is an error: a write would follow it. */
async function realLocation(path: string): Promise<string> {
  const { lstat, realpath } = nodeModule("fs", NEED).promises;
  const { basename, dirname, join } = nodePath();
  const exists = await lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" || dirname(path) === path) throw error;
  });
  return exists ? realpath(path) : join(await realLocation(dirname(path)), basename(path));
}

function isInside(path: string, root: string): boolean {
  const { isAbsolute, relative, sep } = nodePath();
  const way = relative(root, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
