import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** The command lines of the live processes that name `text` in their arguments or environment. */
export function processesNaming(text) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [command, environment] = ["cmdline", "environ"].map((file) =>
          readFileSync(`/proc/${pid}/${file}`, "utf8"),
        );
        return (command + environment).includes(text)
          ? [{ pid: Number(pid), command: command.replaceAll("\0", " ") }]
          : [];
      } catch {
        return [];
      }
    });
}

/** Resolves to whether `holds` became true in time. */
export async function eventually(holds, ms = 60_000) {
  const deadline = Date.now() + ms;
  while (!holds() && Date.now() < deadline) await sleep(20);
  return Boolean(holds());
}
