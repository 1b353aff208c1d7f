import { createReadStream, statSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { escapePath, type GlobOptions, glob, isDynamicPattern } from "tinyglobby";
import { isText, UNPACK_LIMIT } from "../../sandbox/index.ts";

/** A file under the names that rotation and compression give it too, such as app.log.1 and app.log-20260101.gz. */
const withRotations = (pattern: string) => [
  pattern,
  `${pattern}[._-][0-9]*`,
  `${pattern}.{gz,zip,zst,br,bz2,xz,lz4,old}`,
];
/** Files that are logs by their name alone. */
const USUAL = [
  "**/*.log",
  "**/{log,logs}.{tar,tgz,zip,tar.gz}",
  "**/{log,logs}/*",
  "**/*{debug,trace,audit,telemetry,analytics}*.{txt,csv,json,jsonl,ndjson}",
  "**/*[._-]log.{txt,csv,json,jsonl,ndjson}",
  "**/{log,logs}.{txt,csv,json,jsonl,ndjson}",
].flatMap(withRotations);
const NOT_THE_APPS = ["**/{node_modules,site-packages,venv,__pycache__}/**"];
const DEPTH = 3;
/** A store's own write-ahead log, such as LevelDB's 000003.log, has to hold the records. */
const WRITE_AHEAD = /^(\d+|.*\b(wal|commit|journal)\b.*)\.log$/i;
/** Longer than any canary in any disguise, so that none is lost between two reads. */
export const OVERLAP = 256;
const TEXT_PIECE = 2 ** 22;

/** `isAll`: it is all that the run has written there, and so replaces what was given before. */
type OnData = (data: Buffer, file: string, isAll: boolean) => void;

interface Places {
  /** The app's folder, and then each {{tmp}} that it has had. */
  folders(): string[];
  /** The config's patterns as they were written, each with what it stands for now. */
  named(): { written: string; pattern: string; optional?: boolean }[];
  /** The results folder, whose records hold every canary. */
  out: string;
  /** The path at which we reach what the app has at `path`. */
  reach(path: string): string;
}

/** Follows the app's log files. What they held before the run is passed over. */
export async function followLogFiles({ folders, named, out, reach }: Places) {
  const known = new Map<string, { size: number; changed: number; tail: Buffer }>();
  const matched = new Set<string>();
  const unreadable = new Set<string>();

  /** The files under `folder` that match, by the paths at which the app has them. */
  async function match(patterns: string[], folder: string, options: GlobOptions): Promise<string[]> {
    return (await glob(patterns, { ...options, cwd: reach(folder) })).map((file) => resolve(folder, file));
  }

  /** A pattern that leads out of the app's folder is matched from where it leads, which may be another overlay. */
  async function matchNamed(pattern: string): Promise<string[]> {
    const parts = resolve(folders()[0] ?? "", pattern).split(sep);
    const depth = pattern.split(sep).length;
    const open = parts.findIndex((part, at) => at >= parts.length - depth && isDynamicPattern(part));
    const from = (at: number, spell: (text: string) => string) =>
      match(withRotations(spell(parts.slice(at).join(sep))), parts.slice(0, at).join(sep) || sep, { dot: true });
    return [...(await from(-1, escapePath)), ...(open < 0 ? [] : await from(open, String))];
  }

  async function find(): Promise<Set<string>> {
    const options = { ignore: NOT_THE_APPS, deep: DEPTH, followSymbolicLinks: false };
    const usual = await Promise.all(folders().map((folder) => match(USUAL, folder, options)));
    const files = new Set([...known.keys(), ...usual.flat().filter((file) => !WRITE_AHEAD.test(basename(file)))]);
    for (const { written, pattern } of named()) {
      const found = await matchNamed(pattern);
      if (found.length > 0) matched.add(written);
      for (const file of found) files.add(file);
    }
    const isOurs = (file: string) =>
      file.startsWith(resolve(out) + sep) && /^(records|transcripts|summary|report|planted)\./.test(basename(file));
    return new Set([...files].filter((file) => !isOurs(file)));
  }

  async function follow(file: string, onData?: OnData): Promise<void> {
    const reached = reach(file);
    const stat = statSync(reached, { throwIfNoEntry: false });
    const last = known.get(file);
    if (!stat?.isFile() || (last?.size === stat.size && last.changed === stat.mtimeMs)) return;
    const { size, mtimeMs: changed } = stat;
    const bytesBefore = async (end: number) =>
      end === 0
        ? Buffer.alloc(0)
        : buffer(createReadStream(reached, { start: Math.max(0, end - OVERLAP), end: end - 1 }));
    if (onData && size > 0) {
      // A file that was rotated or written anew is read from its start.
      const hasGrown = last !== undefined && size > last.size && last.tail.equals(await bytesBefore(last.size));
      if (!hasGrown) before.delete(file);
      const first = before.get(file) ?? 0;
      // Text is read on from where it was left, in pieces. A packed stream opens only from its start.
      const isPlain = startsAsText(await bytesBefore(Math.min(size, OVERLAP)));
      const start = isPlain && hasGrown ? Math.max(first, last.size - OVERLAP) : first;
      let carried: Buffer = Buffer.alloc(0);
      const highWaterMark = Math.min(size, isPlain ? TEXT_PIECE : UNPACK_LIMIT);
      for await (const piece of createReadStream(reached, { start, end: size - 1, highWaterMark })) {
        onData(Buffer.concat([carried, piece]), file, piece.length === size - first);
        carried = piece.subarray(-OVERLAP);
      }
    }
    known.set(file, { size, changed, tail: await bytesBefore(size) });
  }

  async function read(onData?: OnData): Promise<void> {
    for (const file of await find()) {
      await follow(file, onData).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") unreadable.add(basename(file));
      });
    }
  }

  await read();
  const atFirst = new Map(known);
  const before = new Map([...known].map(([file, { size }]) => [file, size]));
  let reading = Promise.resolve();
  return {
    /** A new overlay shows the files as they were before the run. */
    rewind(): void {
      for (const [file, first] of atFirst) {
        known.set(file, first);
        before.set(file, first.size);
      }
    },
    /** Calls `onData` with what has been written since the last look. */
    read(onData: OnData): Promise<void> {
      reading = reading.then(() => read(onData));
      return reading;
    },
    /** The named paths that no file has matched, or that could not be read. */
    blind: () => [
      ...named().flatMap(({ written, optional }) => (optional || matched.has(written) ? [] : [written])),
      ...unreadable,
    ],
  };
}

/** The last letter of a file's head may be cut in two. */
const startsAsText = (head: Buffer) => [0, 1, 2, 3].some((cut) => isText(head.subarray(0, head.length - cut)));
