import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** A public file as its host gave it, or the host's redirect to it. */
export type Download = { url: string } & ({ type: string; body: Buffer } | { location: string });

export const cacheFolder = (): string =>
  process.env.COFFERDAM_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cofferdam");

/** The address under which a file is kept and named. A key in it is the app's secret, and no part of that. */
export function publicAddress(address: string | URL): string {
  const url = new URL(address);
  Object.assign(url, { hash: "", username: "", password: "" });
  for (const name of [...url.searchParams.keys()])
    if (/key|token|secret|sig/i.test(name)) url.searchParams.delete(name);
  return url.href;
}

const fileOf = (url: string | URL) =>
  join(cacheFolder(), `${createHash("sha256").update(publicAddress(url)).digest("hex")}.download`);

/** An entry is a line of JSON, and then the body. */
function read(file: string): Download | undefined {
  try {
    const bytes = readFileSync(file);
    const end = bytes.indexOf("\n");
    return { ...JSON.parse(bytes.toString("utf8", 0, end)), body: bytes.subarray(end + 1) };
  } catch {
    return undefined;
  }
}

export function cached(url: string | URL): Download | undefined {
  const file = fileOf(url);
  return existsSync(file) ? read(file) : undefined;
}

export function allCached(): Download[] {
  const folder = cacheFolder();
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".download")) : [];
  return names.flatMap((name) => read(join(folder, name)) ?? []).sort((a, b) => a.url.localeCompare(b.url));
}

export function keep(download: Download): void {
  const { body, ...head } = { body: Buffer.alloc(0), ...download };
  const file = fileOf(download.url);
  mkdirSync(cacheFolder(), { recursive: true });
  // A run beside this command must never read half a file.
  writeFileSync(`${file}.${process.pid}`, Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), body]));
  renameSync(`${file}.${process.pid}`, file);
}
