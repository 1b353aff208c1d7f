import { closeSync, existsSync, lstatSync, openSync, readdirSync, readFileSync, readSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { isObject, parseJson } from "../../../base/json.ts";
import { ifAllowed } from "./adopt.ts";
import { DEPENDENCIES } from "./hidden-files.ts";
import type { Layer } from "./lay-out.ts";
import { isSqlite, sqliteRows } from "./sqlite-rows.ts";

/** What interpreters, bundlers and development servers keep for themselves. */
const CACHES = new Set([
  ...DEPENDENCIES.filter((name) => name !== ".git"),
  ...".cache .npm .next .nuxt .turbo .vite .svelte-kit .mastra .langgraph_api node-compile-cache".split(" "),
]);
const BESIDE_DATABASE = /-(wal|shm|journal)$/;
/** Of a larger file, only this much at its end is read. */
const MOST_BYTES = 64 * 2 ** 20;
/** A file's time is as coarse as the kernel's tick, so one this fresh may change again and keep it. */
const TICK_MS = 20;

/** A file, a table of a database, or a key at the top of a JSON file. */
export interface Store {
  /** The file, at the path where the app has it. */
  file: string;
  /** The table or key. */
  part?: string;
  /** Rows, or a list's items, each as JSON. Left out for plain text. */
  rows?: string[];
  text: string;
  /** When it was written. */
  time: number;
}

/** Follows the files in some layers. Each call after the first gives the stores of those that have changed since the last. */
export function followStores(): (layers: Layer[]) => Store[] {
  const known = new Map<string, string>();
  let isFirst = true;

  function visit(path: string, file: string, present: Set<string>, found?: Store[]): void {
    const stat = ifAllowed(() => lstatSync(path));
    if (stat === undefined || BESIDE_DATABASE.test(path)) return;
    present.add(file);
    const wal = stat.isFile() ? lstatSync(`${path}-wal`, { throwIfNoEntry: false }) : undefined;
    const time = Math.max(stat.ctimeMs, wal?.ctimeMs ?? 0);
    const signature = stat.isDirectory() ? "folder" : `${stat.ino} ${stat.size} ${wal?.size} ${time}`;
    if (known.get(file) !== signature) {
      const stores = found && ifAllowed(() => storesOf(path, stat, wal !== undefined));
      found?.push(...(stores ?? []).map((store) => ({ ...store, file, time })));
      const isSettled = stores !== undefined && (stat.isDirectory() || Date.now() - time > TICK_MS);
      known.set(file, found === undefined || isSettled ? signature : "");
    }
    if (!stat.isDirectory()) return;
    for (const name of ifAllowed(() => readdirSync(path)) ?? [])
      if (!CACHES.has(name)) visit(join(path, name), join(file, name), present, found);
  }

  return (layers) => {
    const found: Store[] = [];
    const present = new Set<string>();
    for (const { path, at } of layers) visit(path, at, present, isFirst ? undefined : found);
    isFirst = false;
    for (const file of [...known.keys()].filter((one) => !present.has(one))) {
      known.delete(file);
      found.push({ file, text: "", time: 0 });
    }
    return found;
  };
}

/** A store as the real disk has it. The overlay holds a whole copy of a file that the app has changed. */
export const beneath = ({ file, part }: Store): Pick<Store, "rows" | "text"> | undefined =>
  ifAllowed(() => storesOf(file, lstatSync(file), existsSync(`${file}-wal`)))?.find((one) => one.part === part);

function storesOf(path: string, stat: Stats, hasWal: boolean): Pick<Store, "part" | "rows" | "text">[] {
  // A deleted file leaves a device in the overlay.
  if (!stat.isFile()) return [{ text: stat.isDirectory() ? "folder" : "no file" }];
  // The log first: what a checkpoint moves out of it in the meantime is then in the database.
  const wal = hasWal ? readFileSync(`${path}-wal`) : undefined;
  const bytes = readEnd(path, stat.size);
  const parts = isSqlite(bytes) ? [...sqliteRows(bytes, wal)] : jsonParts(basename(path), bytes);
  if (parts === undefined) return [{ text: bytes.toString() }];
  return parts.map(([part, items]) => {
    const rows = items.map((item) => JSON.stringify(item));
    return { part, rows, text: rows.join("\n") };
  });
}

function readEnd(path: string, size: number): Buffer {
  if (size <= MOST_BYTES) return readFileSync(path);
  const [file, end] = [openSync(path, "r"), Buffer.alloc(MOST_BYTES)];
  try {
    readSync(file, end, 0, 100, 0);
    if (isSqlite(end)) return readFileSync(path);
    return end.subarray(0, readSync(file, end, 0, MOST_BYTES, size - MOST_BYTES));
  } finally {
    closeSync(file);
  }
}

/** One file often holds all of a small app's data, as in { "messages": […], "notes": […] }. */
function jsonParts(name: string, bytes: Buffer): [string, unknown[]][] | undefined {
  const value = name.endsWith(".json") ? parseJson(bytes.toString()) : undefined;
  if (Array.isArray(value)) return [["", value]];
  if (!isObject(value)) return undefined;
  // Beside a text, such as a tool's name, a list is part of one record.
  if (Object.values(value).some((item) => typeof item === "string")) return [["", [value]]];
  const isById = (item: unknown): item is object => isObject(item) && Object.values(item).every(isObject);
  return Object.entries(value).map(([key, item]) => [key, isById(item) ? Object.entries(item) : [item].flat()]);
}
