import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { isInside } from "../../../base/is-inside.ts";
import { adoptForeignFiles, ifAllowed } from "./adopt.ts";
import type { Hidden } from "./hidden-files.ts";

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS = {
  fd: "/proc/self/fd",
  stdin: "/proc/self/fd/0",
  stdout: "/proc/self/fd/1",
  stderr: "/proc/self/fd/2",
  ptmx: "pts/ptmx",
};
/** Each entry of a folder with mounts in it takes a mount or a copy of its own. */
const MOST_ENTRIES = 300;
/** Of the files in such folders, this much is copied so that it can be written. The rest is read-only. */
const MOST_COPIED = { project: 256 * 2 ** 20, other: 16 * 2 ** 20 };

/** What the app is to see. All else is there too, read-only. */
export interface ViewPlan {
  /** The app's own folders, which have to take writes. */
  projects: string[];
  /** Folders of caches and temporary files, which take writes where they can. */
  others: string[];
  hidden: Hidden[];
  /** The sandbox's folder, which the harness and the app both write. */
  shared: string;
  /** Socket files that the app may use. An overlay would cut it off from them. */
  sockets: string[];
}

/** A folder or file in the store, by its path from there, that holds what the app has written at `at`. */
export interface Layer {
  path: string;
  at: string;
}

/** Where all that the app writes is kept. */
export interface StorePlace {
  path: string;
  /** What it starts with. Where that is another folder, it is copied into a file system in memory at `path`. */
  seed: string;
  /** An overlay cannot hold its own store, so the app finds this folder empty. */
  blanks?: string;
}

/** The kinds of mount that runtime/contain.pl knows. */
type Kind = "overlay" | "overlay-or-read-only" | "writable" | "read-only" | "read-only-if-there" | "proc" | "terminals";

/** Fills `seed` with what the store starts with, and gives the mounts that make the view of it, as arguments. */
export function layOut(
  plan: ViewPlan,
  { path: store, seed, blanks }: StorePlace,
): { mounts: string[]; layers: Layer[] } {
  const mounts = new Map<string, [Kind, source: string]>();
  const layers: Layer[] = [];
  const mountPoints = readMountPoints();
  const real = (paths: string[]) => [...new Set(paths.flatMap((path) => ifAllowed(() => realpathSync(path)) ?? []))];
  const room = { ...MOST_COPIED };
  let count = 0;

  function newLayer(at: string, kind: Kind, inner = ""): string {
    const name = String(count++);
    mounts.set(at, [kind, join(store, name)]);
    layers.push({ path: join(name, inner), at });
    return join(seed, name, inner);
  }

  function makeFolder(path: string, like: string): void {
    mkdirSync(path, { recursive: true });
    chmodSync(path, statSync(like).mode | 0o700);
  }

  function cover(folder: string, isProject: boolean): void {
    if (mounts.has(folder)) return;
    const hasMounts = mountPoints.some((point) => point !== folder && isInside(point, folder));
    (hasMounts ? rebuild : overlay)(folder, isProject);
  }

  function overlay(folder: string, isProject: boolean): void {
    const upper = newLayer(folder, isProject ? "overlay" : "overlay-or-read-only", "upper");
    makeFolder(upper, folder);
    mkdirSync(join(upper, "../work"));
    if (isProject) adoptForeignFiles(folder, upper);
  }

  /** An overlay does not show the mounts inside its folder, so such a folder is made anew, entry by entry. */
  function rebuild(folder: string, isProject: boolean): void {
    const names = ifAllowed(() => readdirSync(folder));
    if (names === undefined || (names.length > MOST_ENTRIES && !isProject)) return;
    const own = newLayer(folder, "writable");
    const whose = isProject ? "project" : "other";
    makeFolder(own, folder);
    for (const name of names) {
      const [path, copy] = [join(folder, name), join(own, name)];
      ifAllowed(() => {
        const stat = lstatSync(path);
        if (stat.isSymbolicLink()) symlinkSync(readlinkSync(path), copy);
        else if (stat.isDirectory()) {
          mkdirSync(copy);
          cover(path, isProject);
          if (!mounts.has(path)) mounts.set(path, ["read-only", path]);
        } else if (stat.isFile() && stat.size <= room[whose] && !hiddenAt.has(path)) {
          copyFileSync(path, copy);
          room[whose] -= stat.size;
        } else {
          writeFileSync(copy, "");
          if (stat.isFile()) mounts.set(path, ["read-only", path]);
        }
      });
    }
  }

  function makeDevices(): void {
    const dev = newLayer("/dev", "writable");
    for (const name of ["pts", "shm"]) mkdirSync(join(dev, name), { recursive: true });
    for (const [name, target] of Object.entries(DEVICE_LINKS)) symlinkSync(target, join(dev, name));
    for (const name of DEVICES.filter((one) => existsSync(`/dev/${one}`))) {
      writeFileSync(join(dev, name), "");
      mounts.set(`/dev/${name}`, ["read-only", realpathSync(`/dev/${name}`)]);
    }
    // The sealed network may have put a stand-in there, which this process does not see.
    writeFileSync(join(dev, "log"), "");
    mounts.set("/dev/log", ["read-only-if-there", "/dev/log"]);
    mounts.set("/dev/pts", ["terminals", ""]);
  }

  const [projects, shared] = [real(plan.projects), realpathSync(plan.shared)];
  // A folder cannot be hidden with the app inside it.
  const hiddenAt = new Map(
    plan.hidden
      .flatMap(({ path, content }) => real([path]).map((at) => [at, content] as const))
      .filter(([at]) => ![...projects, shared].some((needed) => isInside(needed, at))),
  );
  const isHidden = (path: string) => [...hiddenAt.keys()].some((at) => at !== path && isInside(path, at));

  mkdirSync(seed, { recursive: true });
  makeDevices();
  if (blanks) mkdirSync(newLayer(blanks, "writable"));
  for (const folder of projects) cover(folder, true);
  for (const folder of real(plan.others))
    if (folder !== "/" && !projects.some((project) => isInside(folder, project))) cover(folder, false);
  for (const [at, content] of hiddenAt) {
    const blank = newLayer(at, "writable");
    if (content === undefined) mkdirSync(blank);
    else writeFileSync(blank, content);
  }
  for (const socket of real(plan.sockets)) mounts.set(socket, ["read-only", socket]);
  mounts.set(shared, ["writable", shared]);
  mounts.set("/proc", ["proc", ""]);
  // Whatever lies in /dev/shm needs a place to be mounted at.
  for (const at of mounts.keys())
    if (isInside(at, "/dev/shm") && statSync(at).isDirectory())
      mkdirSync(join(seed, "0", at.slice("/dev".length)), { recursive: true });

  const outerFirst = [...mounts].filter(([at]) => !isHidden(at)).sort(([a], [b]) => a.length - b.length);
  return { mounts: outerFirst.flatMap(([at, [kind, source]]) => [kind, source, at]), layers };
}

function readMountPoints(): string[] {
  const unescaped = (field: string) =>
    field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return readFileSync("/proc/self/mountinfo", "utf8")
    .split("\n")
    .flatMap((line) => line.split(" ")[4] ?? [])
    .map(unescaped);
}
