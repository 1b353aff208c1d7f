import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { MAX_ANSWER_MIB, tooLarge } from "./send-http.ts";

export const LOOK_EVERY_MS = 10;

export type Program = ReturnType<typeof followProgram>;

/** Keeps what a process has printed since it was last taken. */
export function followProgram(child: ChildProcess) {
  let printed = "";
  let lastHeard = performance.now();
  let status: number | undefined;
  child.stdin?.on("error", () => {});
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    if (printed.length <= MAX_ANSWER_MIB * 2 ** 20) printed += text;
    lastHeard = performance.now();
  });
  child.once("close", (code) => {
    status = code === 0 ? 200 : 500 + (code ?? 128);
  });
  const plain = (text: string) => stripVTControlCharacters(text).replaceAll("\r\n", "\n");

  return {
    child,
    /** As for any command, once it has ended. */
    status: () => status,
    silence: () => performance.now() - lastHeard,
    restartSilence() {
      lastHeard = performance.now();
    },
    tail: () => plain(printed.slice(-1000)),
    take(): string {
      const text = plain(printed);
      printed = "";
      return text;
    },
    /** A line break would send the rest as a message of its own. */
    type: (line: string) => void child.stdin?.write(`${line.replace(/[\r\n]+/g, " ")}\n`),
    async until(isDone: () => boolean, signal: AbortSignal): Promise<void> {
      while (status === undefined && !isDone()) {
        if (printed.length > MAX_ANSWER_MIB * 2 ** 20) throw tooLarge();
        await sleep(LOOK_EVERY_MS, undefined, { signal });
      }
    },
    onPrinted(length: number, act: () => void): void {
      let left = length;
      for (const stream of [child.stdout, child.stderr])
        stream?.on("data", (text: string) => {
          if (left > 0 && left <= text.length) act();
          left -= text.length;
        });
    },
  };
}
