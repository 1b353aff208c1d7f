// Runs in the relay, and so changes only what the app sees.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { bind } from "./mounts.ts";

const mount = (...words: string[]) => execFileSync("mount", ["--no-mtab", ...words], { stdio: "pipe" });

/** Shows the file `own` at `path`. An app logs there in production even if this machine has no such file. */
export async function replaceFile(path: string, own: string): Promise<void> {
  if (!existsSync(path)) makeRoom(path, dirname(own));
  if (existsSync(path)) mount("--bind", own, path);
}

/** Covers the nearest folder above `path` with one that holds all its entries, and an empty file at `path` too. */
function makeRoom(path: string, scratch: string): void {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (folder === "/") return;

  const cover = mkdtempSync(join(scratch, "cover-"));
  mount("-t", "tmpfs", "-o", "mode=755", "none", cover);
  const made = join(cover, relative(folder, path));
  const table = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [source, copy] = [join(folder, entry.name), join(cover, entry.name)];
    // A link that leads nowhere is in the way.
    if (copy === made) return [];
    // The terminals' multiplexer does not work through a mount of its own, so the app gets a new set of terminals.
    const link = source === "/dev/ptmx" ? "pts/ptmx" : entry.isSymbolicLink() && readlinkSync(source);
    if (link) symlinkSync(link, copy);
    else if (entry.isDirectory()) mkdirSync(copy);
    else writeFileSync(copy, "");
    return link || source === "/dev/pts" ? [] : [bind(source, copy, "rbind")];
  });
  mkdirSync(dirname(made), { recursive: true });
  writeFileSync(made, "");
  writeFileSync(`${cover}.fstab`, table.join(""));
  if (table.length > 0) mount("--all", "--fstab", `${cover}.fstab`);
  if (folder === "/dev" && existsSync("/dev/pts")) mount("-t", "devpts", "-o", "ptmxmode=0666", "none", `${cover}/pts`);
  mount("--move", cover, folder);
}
