import { closeSync, openSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { packageFile } from "../../../base/package-file.ts";
import type { Held } from "../network/processes/holder.ts";
import { locate } from "../network/sealed/obstacles.ts";
import { ifAllowed } from "./adopt.ts";
import { type Layer, layOut, type ViewPlan } from "./lay-out.ts";
import { createStore } from "./store.ts";

export const PROGRAMS = ["unshare", "nsenter", "setpriv", "perl"];
const NAMESPACES = { user: "--user", net: "--net", mnt: "--mount", pid: "--pid", ipc: "--ipc" };
const MOST_LINKS = 40;

/** The disk as the app sees it, with namespaces of its own for processes and IPC. */
export interface View {
  /** The words to put before a program so that it runs inside, with no capabilities, in the folder `cwd`. */
  enter(cwd: string): string[];
  /** The path at which we reach what the app has at `path`. */
  reach(path: string): string;
  /** `path` with its links followed. */
  resolve(path: string): string;
  /** Where we read all that the app has written. */
  layers: Layer[];
  /** Ends every process inside, and throws away what they wrote. */
  close(): Promise<void>;
}

/** `hold` starts a program with the right to mount. Resolves to what the system said, where it refuses. */
export async function openView(plan: ViewPlan, hold: (argv: string[]) => Promise<Held>): Promise<View | string> {
  const store = createStore(plan);
  const { mounts, layers } = layOut(plan, store);
  const unshare = ["unshare", "--mount", "--pid", "--ipc", "--kill-child"];
  const held = await hold([
    ...unshare,
    "perl",
    packageFile("runtime", "contain.pl"),
    store.seed,
    store.path,
    ...mounts,
  ]);
  store.dropSeed();
  if ("error" in held) return store.remove().then(() => held.error);

  // By descriptors, since the number of a process that has ended may be given to a stranger, who sees the real disk.
  const [pid, storeDescriptor] = held.said.split(" ");
  const descriptors: number[] = [];
  const pin = (name: string) => {
    descriptors.push(openSync(`/proc/${pid}/${name}`, "r"));
    return `/proc/${process.pid}/fd/${descriptors.at(-1)}`;
  };
  const [root, written, self] = [pin("root"), pin(`fd/${storeDescriptor}`), pin("")];
  const own = Object.entries(NAMESPACES).filter(
    ([name]) => readlinkSync(`${self}/ns/${name}`) !== readlinkSync(`/proc/self/ns/${name}`),
  );
  const nsenter = [
    locate("nsenter") as string,
    ...own.map(([name, flag]) => `${flag}=${pin(`ns/${name}`)}`),
    ...(own.some(([name]) => name === "user") ? ["--preserve-credentials"] : []),
  ];
  // Anyone but root loses every capability with the next program.
  const drop = process.getuid?.() === 0 ? ["--bounding-set=-all", "--inh-caps=-all"] : [];
  const setpriv = [locate("setpriv") as string, "--no-new-privs", ...drop];

  function expectOpen(): void {
    if (descriptors.length === 0) throw new Error("The app's disposable files are gone.");
  }

  return {
    enter(cwd) {
      expectOpen();
      return [...nsenter, ...setpriv, "/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    },
    reach(path) {
      expectOpen();
      return root + followLinks(root, path);
    },
    resolve: (path) => followLinks(root, path),
    layers: layers.map(({ path, at }) => ({ path: join(written, path), at })),
    async close() {
      if (descriptors.length === 0) return;
      if (ifAllowed(() => readlinkSync(`${self}/root`))) process.kill(Number(pid), "SIGKILL");
      for (const descriptor of descriptors.splice(0)) closeSync(descriptor);
      await store.remove();
    },
  };
}

/** The kernel would follow an absolute link from our own root, and so out of the view and onto the real disk. */
function followLinks(root: string, path: string): string {
  const ahead = resolve(path).split("/");
  let reached = "/";
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(reached, name);
    const target = ifAllowed(() => readlinkSync(next === "/" ? `${root}/` : root + next));
    if (target === undefined) reached = next;
    else if (++links > MOST_LINKS) throw Object.assign(new Error(`${path} has too many links.`), { code: "ELOOP" });
    else {
      reached = isAbsolute(target) ? "/" : dirname(next);
      ahead.unshift(...target.split("/"));
    }
  }
  return reached;
}
