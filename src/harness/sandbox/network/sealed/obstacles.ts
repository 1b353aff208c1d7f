import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const TUNNEL = "/dev/net/tun";
const PACKAGES = { unshare: "util-linux", nsenter: "util-linux", mount: "mount", perl: "perl" };
const INSTALLERS = {
  "apt-get": "apt-get install -y",
  dnf: "dnf install -y",
  apk: "apk add",
  zypper: "zypper install -y",
  pacman: "pacman -S --noconfirm",
};
/** Each kernel setting that can forbid a namespace: the value that does, and one that does not. */
const SETTINGS = [
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0"],
  ["kernel.unprivileged_userns_clone", "0", "1"],
  ["user.max_user_namespaces", "0", "15000"],
  ["user.max_net_namespaces", "0", "15000"],
  ["user.max_mnt_namespaces", "0", "15000"],
] as const;
const CONTAINER_OPTIONS = "--device /dev/net/tun --security-opt seccomp=unconfined --security-opt apparmor=unconfined";

export const searchPath = `${process.env.PATH}:/usr/bin:/bin:/usr/sbin:/sbin`;
export const locate = (program: string): string | undefined =>
  searchPath
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => path.startsWith("/") && existsSync(path));

/** Why there is no sealed network, and what would bring one. */
export interface Unsealed {
  why: string;
  remedy: string;
}

export interface LinuxMachine {
  isRoot: boolean;
  container?: "docker" | "podman";
  tunnel: "usable" | "missing" | "forbidden";
  has(program: string): boolean;
  setting(name: string): string | undefined;
}

export function thisMachine(): LinuxMachine {
  const isDocker = existsSync("/.dockerenv") || process.env.KUBERNETES_SERVICE_HOST !== undefined;
  return {
    isRoot: process.getuid?.() === 0,
    container: existsSync("/run/.containerenv") ? "podman" : isDocker ? "docker" : undefined,
    tunnel: !existsSync(TUNNEL) ? "missing" : mayOpen(TUNNEL) ? "usable" : "forbidden",
    has: (program) => locate(program) !== undefined,
    setting(name) {
      const path = `/proc/sys/${name.replace(".", "/")}`;
      return existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
    },
  };
}

function mayOpen(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Names all that stands in the way, with one command that clears it. `refusal` is what the system said to our attempt. */
export function explainUnsealed(
  machine: LinuxMachine,
  refusal: string,
  alsoNeeded: Record<string, string> = {},
): Unsealed {
  const { isRoot, container, tunnel, has, setting } = machine;
  const obstacles: { why: string; command: string }[] = [];
  const asRoot = (why: string, command: string) =>
    obstacles.push({ why, command: isRoot ? command : `sudo ${command}` });

  const missing = Object.entries({ ...PACKAGES, ...alsoNeeded }).filter(([program]) => !has(program));
  if (missing.length > 0) {
    const [manager, install] = Object.entries(INSTALLERS).find(([name]) => has(name)) ?? [
      "apt-get",
      INSTALLERS["apt-get"],
    ];
    // Only Debian and Alpine keep mount apart.
    const names = missing.map(([, name]) => (name === "mount" && !/^ap/.test(manager) ? "util-linux" : name));
    asRoot(
      `there is no ${missing.map(([program]) => program).join(" or ")}`,
      `${install} ${[...new Set(names)].join(" ")}`,
    );
  }
  const forbidding = SETTINGS.filter(
    ([name, value]) => setting(name) === value && !(isRoot && /unprivileged/.test(name)),
  );
  if (forbidding.length > 0) {
    asRoot(
      forbidding.map(([name, value]) => `${name} is ${value}`).join(", and "),
      `sysctl ${forbidding.map(([name, , value]) => `${name}=${value}`).join(" ")}`,
    );
  }
  const noTunnel = tunnel === "missing" ? `there is no ${TUNNEL}` : `${TUNNEL} may not be opened`;
  if (!container && tunnel !== "usable")
    asRoot(noTunnel, tunnel === "missing" ? "modprobe tun" : `chmod 666 ${TUNNEL}`);

  const refused = `the system refused a namespace (${refusal})`;
  const whys = obstacles.map(({ why }) => why);
  const command = obstacles.map((obstacle) => obstacle.command).join(" && ");
  if (container && (tunnel !== "usable" || obstacles.length === 0)) {
    const inside = command && `, and in it run: ${command}`;
    return {
      why: [tunnel === "usable" ? refused : noTunnel, ...whys].join(", and "),
      remedy: `start the container with: ${container} run ${CONTAINER_OPTIONS} …${inside}`,
    };
  }
  if (obstacles.length > 0) return { why: whys.join(", and "), remedy: `run: ${command}` };
  const isOld = /unrecognized option/.test(refusal);
  return {
    why: refused,
    remedy: isOld ? "upgrade util-linux to 2.35" : "run Cofferdam where it may create namespaces",
  };
}
