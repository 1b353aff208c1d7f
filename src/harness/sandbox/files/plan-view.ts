import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isInside } from "../../../base/is-inside.ts";
import type { Config } from "../../config/schema.ts";
import { servesPort, socketFiles } from "../network/sealed/mounts.ts";
import { ifAllowed } from "./adopt.ts";
import { ancestorsOf, findHidden, type Places } from "./hidden-files.ts";
import type { ViewPlan } from "./lay-out.ts";

/** Variables that the app inherits, and that name a folder in which its tools keep caches or locks. */
const CACHES = ["VIRTUAL_ENV", "GOPATH", "GOCACHE", "GOMODCACHE", "CARGO_HOME", "PYENV_ROOT"];

const RESULT_FILE = /^(\.(pipe|running)|records|transcripts|summary|report|planted|junit|results|search|earlier)\b/;

interface Parts extends Pick<Places, "settingOf"> {
  config: Config;
  /** The sandbox's folder. */
  shared: string;
  /** The results folder. */
  out?: string;
  /** On a sealed network, app.localOnly opens nothing. */
  isSealed: boolean;
}

/** Decides which folders take the app's writes, and what is hidden from it. */
export function planView({ config, shared, out, isSealed, settingOf }: Parts): ViewPlan {
  const { folder, app } = config;
  const ownHomes = [homedir(), ifAllowed(() => userInfo().homedir) ?? "/"].filter((home) => home !== "/");
  const shut = ancestorsOf(folder).filter(needsCapability);
  const homes = [...new Set([...ownHomes, ...shut])];
  const project = projectOf(config, homes);
  const ports = Object.values(app.services).flatMap(({ port }) => port ?? []);
  // Its records hold every canary, and an app may index or search its whole folder.
  const results = out === undefined || isInside(resolve(out), shared) ? [] : [{ path: resolve(out) }];
  return {
    projects: [project],
    others: ["/tmp", "/var/tmp", tmpdir(), ...homes, ...CACHES.flatMap((name) => process.env[name] || [])],
    hidden: [...findHidden({ folder, project, homes, settingOf }), ...results.filter(holdsOnlyResults)],
    shared,
    sockets: [
      ...(ports.length > 0 ? socketFiles().filter((path) => ports.some((port) => servesPort(path, port))) : []),
      ...(isSealed ? [] : app.localOnly).filter(
        (path) => isAbsolute(path) && ifAllowed(() => statSync(path).isSocket()),
      ),
    ],
  };
}

/** The outermost of the app's folder, the config's and their repository's, since a file cannot be renamed between overlays. */
function projectOf({ folder, file }: Config, homes: string[]): string {
  const above = [folder, ...ancestorsOf(folder)].filter(
    (one) => one === folder || ![...homes, tmpdir()].some((wide) => isInside(wide, one)),
  );
  const repository = above.find((one) => existsSync(join(one, ".git")));
  return above.findLast((one) => one === repository || one === resolve(dirname(file))) ?? folder;
}

/** Root passes through another user's folder only by a capability. An overlay's own top is ours. */
function needsCapability(folder: string): boolean {
  const { uid, mode } = statSync(folder);
  return process.getuid?.() === 0 && uid !== 0 && (mode & 0o001) === 0;
}

/** The results may have been sent to a folder that has other uses, such as /tmp or the app's data. */
function holdsOnlyResults({ path }: { path: string }): boolean {
  return ifAllowed(() => readdirSync(path))?.every((name) => RESULT_FILE.test(name)) ?? false;
}
