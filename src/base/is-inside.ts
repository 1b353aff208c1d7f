import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `folder`, or lies somewhere under it. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
