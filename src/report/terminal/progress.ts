import pc from "picocolors";
import { escapeTerminal } from "../escape.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 80;

export interface Progress {
  update(progress: { phase: string; done: number; total: number }): void;
  notice(text: string): void;
  end(): void;
}

/** One line that redraws itself on a terminal. In a log, one line a phase. */
export function createProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  let drawn = 0;
  let current = "";
  const clear = () => stream.isTTY && stream.write("\r\x1b[K");
  if (stream.isTTY) stream.write(pc.dim("Starting the app…"));
  return {
    update({ phase, done, total }) {
      if (!stream.isTTY && phase !== current) stream.write(`Running ${phase} (run ${done} of ${total})\n`);
      current = phase;
      if (!stream.isTTY || (performance.now() - drawn < REDRAW_MS && done < total)) return;
      drawn = performance.now();
      const filled = Math.round((BAR_WIDTH * done) / total);
      stream.write(
        `\r\x1b[K${pc.cyan("━".repeat(filled))}${pc.dim("━".repeat(BAR_WIDTH - filled))} ${done}/${total} ${pc.dim(phase)}`,
      );
    },
    notice(text) {
      clear();
      const [first = "", ...rest] = text.split("\n").map(escapeTerminal);
      stream.write(
        `${[pc.yellow(first), ...rest.slice(-15).map((line) => pc.dim(`  │ ${line.slice(0, 300)}`))].join("\n")}\n`,
      );
    },
    end: () => void clear(),
  };
}
