import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { packageFile } from "../../../base/package-file.ts";
import { searchPath } from "./sealed/obstacles.ts";

/** Listens at a socket file for datagrams. Resolves to a function that hands over the last of them, and stops. */
export async function takeDatagramsAt(path: string, onData: (data: Buffer) => void): Promise<() => Promise<unknown>> {
  const listener = spawn("perl", [packageFile("runtime", "take-datagrams.pl"), path], {
    env: { PATH: searchPath },
    // Ctrl-C must leave it running, for what the app logs as it stops.
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface(listener.stdout);
  const ended = once(lines, "close");
  const isReady = await new Promise((resolve) => {
    lines.once("close", () => resolve(false));
    lines.once("line", () => resolve(lines.on("line", (hex) => onData(Buffer.from(hex, "hex")))));
  });
  if (!isReady) throw new Error(`Nothing can listen at the socket file ${path}.`);
  return () => {
    listener.stdin.end();
    return ended;
  };
}
