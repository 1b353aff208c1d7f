import { stripVTControlCharacters } from "node:util";
import pc from "picocolors";
import type { EarlyFinding, Progress } from "../../records/results.ts";
import { escapeTerminal } from "../escape.ts";
import { earlyFindingLines } from "./print-results.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
const LOG_EVERY_MS = 30_000;

export interface ProgressDisplay {
  update(progress: Progress): void;
  finding(finding: EarlyFinding): void;
  notice(text: string): void;
  end(): void;
}

/** Rounded coarsely, as it is a guess. */
export function timeLeft(seconds: number): string {
  if (seconds < 57.5) return `about ${Math.max(5, 5 * Math.round(seconds / 5))} s left`;
  return `about ${seconds < 300 ? Math.round(seconds / 30) / 2 : Math.round(seconds / 60)} min left`;
}

/** One line that redraws itself on a terminal. In a log, a line for each phase, and one every half minute. */
export function createProgress(stream: NodeJS.WriteStream = process.stderr): ProgressDisplay {
  let drawn = 0;
  let current = "";
  let bar = "";
  const clear = () => stream.isTTY && stream.write("\r\x1b[K");
  if (stream.isTTY) stream.write(pc.dim("Starting the app…"));
  return {
    update({ phase, done, total, secondsLeft }) {
      const isDue = performance.now() - drawn >= (stream.isTTY ? REDRAW_MS : LOG_EVERY_MS);
      if (!isDue && phase === current && !(stream.isTTY && done >= total)) return;
      [drawn, current] = [performance.now(), phase];
      const left = secondsLeft === undefined ? "" : `, ${timeLeft(secondsLeft)}`;
      if (!stream.isTTY) return void stream.write(`Running ${phase} (run ${done} of ${total}${left})\n`);
      const filled = Math.round((BAR_WIDTH * done) / total);
      bar = `${pc.cyan("━".repeat(filled))}${pc.dim("━".repeat(BAR_WIDTH - filled))} ${done}/${total} ${pc.dim(phase + left)}`;
      stream.write(`\r\x1b[K${bar}`);
    },
    finding(finding) {
      clear();
      stream.write(`${earlyFindingLines(finding).join("\n")}\n${bar}`);
    },
    notice(text) {
      clear();
      const [first = "", ...rest] = stripVTControlCharacters(text).split("\n").map(escapeTerminal);
      stream.write(
        `${[pc.yellow(first), ...rest.slice(-15).map((line) => pc.dim(`  │ ${line.slice(0, 300)}`))].join("\n")}\n`,
      );
    },
    end: () => void clear(),
  };
}
