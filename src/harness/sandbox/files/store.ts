import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import { isInside } from "../../../base/is-inside.ts";
import { temporaryFolder } from "../network/processes/watchdog.ts";
import { ifAllowed } from "./adopt.ts";
import type { StorePlace, ViewPlan } from "./lay-out.ts";

const ON_DISK = "/var/tmp";
/** ext4, XFS and Btrfs, as statfs names them. */
const TAKES_OVERLAYS = [0xef53, 0x58465342, 0x9123683e];

export interface Store extends StorePlace {
  /** Called once the view is made, and `remove` once it is gone. */
  dropSeed(): void;
  remove(): Promise<void>;
}

export function createStore(plan: ViewPlan): Store {
  const onDisk = needsDisk() && mayUseDisk(plan) && ifAllowed(() => temporaryFolder(ON_DISK, "cofferdam-"));
  if (onDisk) {
    const { path } = onDisk;
    const remove = () => {
      // The overlay, and tools such as Go, make folders that their owner may not write.
      spawnSync("chmod", ["-R", "u+rwX", path]);
      return onDisk.remove();
    };
    return { path, seed: path, blanks: ON_DISK, dropSeed() {}, remove };
  }
  const path = mkdtempSync(join(plan.shared, "files-"));
  const seed = `${path}-seed`;
  return { path, seed, dropSeed: () => rmSync(seed, { recursive: true, force: true }), remove: async () => {} };
}

/** To remove a folder, an overlay sets an attribute. Before Linux 6.6, only the real root may do that in memory. */
function needsDisk(): boolean {
  const [major = 0, minor = 0] = release().split(".", 2).map(Number);
  const isRealRoot = process.getuid?.() === 0 && /\s4294967295$/m.test(readFileSync("/proc/self/uid_map", "utf8"));
  return !isRealRoot && major * 1000 + minor < 6006;
}

function mayUseDisk({ projects, others, shared }: ViewPlan): boolean {
  const needed = [...projects, shared, ...others.filter((folder) => folder !== ON_DISK)];
  return (
    TAKES_OVERLAYS.includes(ifAllowed(() => statfsSync(ON_DISK).type) ?? 0) &&
    !needed.some((folder) => isInside(folder, ON_DISK) || isInside(ON_DISK, folder))
  );
}
