import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../..", import.meta.url));

/** Copies an app of test/apps into `folder`, and gives it its packages where a user would have installed them. */
export function layOut(app, folder) {
  cpSync(join(root, "test/apps", app), folder, { recursive: true });
  if (existsSync(join(folder, "package.json"))) symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  else symlinkSync(join(root, ".cache/python", app === "langgraph" ? app : "frameworks"), join(folder, ".venv"));
  return folder;
}
