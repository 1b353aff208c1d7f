import { closeSync, openSync, readSync, watch } from "node:fs";
import { StringDecoder } from "node:string_decoder";

/** A loopback port, or the path of a socket file. */
export type LocalEnd = number | string;

export interface Spawn {
  argv: string[];
  cwd: string;
  /** The child's PATH. */
  path: string;
  /** The script that the parent runs, where that is Node. */
  by?: string;
}

/** What a hook tells the harness. */
export type Note =
  | { kind: "dns"; host: string; address?: string }
  /** The next datagrams from the local port `from` were meant for this host and port. */
  | { kind: "udp"; from: number; host: string; port: number }
  | ({ kind: "spawn" } & Spawn)
  /** It has loaded native code. */
  | { kind: "native"; name: string; path: string }
  /** It has tried a loopback port, whether or not anything listens there. */
  | { kind: "try"; protocol: "tcp" | "udp"; port: number }
  /** It has tried a socket file, whether or not anything listens there. */
  | { kind: "try-file"; path: string }
  | { kind: "listen" | "dial"; at: LocalEnd };

/**
 * Follows the file to which hooks append their notes, one a line, each after `token`. Unlike a socket, a file is
 * written at once, so a note outlives a process that exits in the next instant.
 */
export function followJournal(path: string, token: string, onNote: (note: Note) => void) {
  const file = openSync(path, "w+", 0o600);
  const buffer = Buffer.allocUnsafe(65_536);
  const decoder = new StringDecoder();
  let unfinished = "";
  let closed = false;

  function catchUp(): void {
    while (!closed) {
      const size = readSync(file, buffer);
      if (size === 0) return;
      const lines = decoder.write(buffer.subarray(0, size)).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      for (const line of lines) if (line.startsWith(token)) onNote(JSON.parse(line.slice(token.length)));
    }
  }

  let stopWatching: () => void;
  try {
    const watcher = watch(path, { persistent: false }, catchUp);
    stopWatching = () => watcher.close();
  } catch {
    // Editors and dev servers often use up a machine's file watches.
    const timer = setInterval(catchUp, 10).unref();
    stopWatching = () => clearInterval(timer);
  }
  return {
    catchUp,
    close(): void {
      catchUp();
      closed = true;
      stopWatching();
      closeSync(file);
    },
  };
}
