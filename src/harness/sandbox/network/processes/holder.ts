import { spawn } from "node:child_process";

/** The flags with which unshare lets anyone mount. */
export const AS_USER = ["--user", "--map-current-user", "--keep-caps"];

/** The first line that a holder printed, or else why it ended. */
export type Held = { said: string } | { error: string };

/** Starts a program that holds namespaces open. Its input stays open as long as this process lives. */
export function startHolder([program = "", ...words]: string[], path: string | undefined): Promise<Held> {
  // Ctrl-C must leave it running, for the requests that remove planted records.
  const holder = spawn(program, words, { env: { PATH: path, LC_ALL: "C" }, cwd: "/", detached: true });
  let errors = "";
  holder.stderr.on("data", (text) => {
    errors += text;
  });
  return new Promise((resolve) => {
    holder.stdout.once("data", (line) => resolve({ said: String(line).trim() }));
    holder.once("close", () => resolve({ error: errors.trim().split("\n").at(-1) ?? "" }));
    holder.on("error", (error) => resolve({ error: error.message }));
  });
}
