import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { inside } from "./messages.ts";

const trustBundles = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Services that act for their callers. In a container, their sockets belong to another network and are not listed. */
const knownSockets = [
  "/run/docker.sock",
  "/var/run/docker.sock",
  "/run/containerd/containerd.sock",
  "/run/podman/podman.sock",
  "/run/nscd/socket",
  "/run/dbus/system_bus_socket",
  "/run/systemd/resolve/io.systemd.Resolve",
];

/** As in /run/user/1000/podman/podman.sock. */
const RUN_DEPTH = 4;

/** Writes two tables for mount(8): the system files that the app must see in our version, and the sockets to hide. */
export function planMounts(folder: string, certificate: string): { tables: string[]; hiddenSockets: string[] } {
  let count = 0;
  const write = (text: string) => {
    const path = join(folder, `mount-${count++}`);
    writeFileSync(path, text);
    return path;
  };
  const replace = (path: string, edit: (text: string) => string) =>
    existsSync(path) ? [bind(write(edit(readFileSync(path, "utf8"))), path)] : [];
  const bundles = new Set(trustBundles.filter(existsSync).map((path) => realpathSync(path)));
  const files = [
    ...replace("/etc/resolv.conf", () => `nameserver ${inside.nameserver}\nsearch .\n`),
    ...replace("/etc/nsswitch.conf", (text) => text.replace(/^hosts:.*/m, "hosts: files dns")),
    ...replace("/etc/hosts", (text) => `${loopbackLines(text)}\n127.0.0.1 localhost ${hostname()}\n`),
    ...[...bundles].flatMap((path) => replace(path, (text) => `${certificate}${text}`)),
  ];
  const hiddenSockets = socketFiles();
  const blank = write("");
  return {
    tables: [write(files.join("")), write(hiddenSockets.map((path) => bind(blank, path)).join(""))],
    hiddenSockets,
  };
}

/** Told to use localhost, the clients of PostgreSQL and MySQL go to the server's socket file, not to its port. */
export function servesPort(socketFile: string, port: number): boolean {
  return socketFile.endsWith(`.${port}`) || (port === 3306 && /\/mysqld?\.sock$/.test(socketFile));
}

const loopbackLines = (hosts: string) => hosts.match(/^(127\.|::1\s).*/gm)?.join("\n") ?? "";

export function bind(source: string, target: string, how: "bind" | "rbind" = "bind"): string {
  const field = (path: string) =>
    path.replace(/[ \t\n\\]/g, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `${field(source)} ${field(target)} none ${how} 0 0\n`;
}

export function socketFiles(): string[] {
  const listed = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*/g) ?? [];
  const paths = [...new Set([...knownSockets, ...listed, ...socketsUnder("/run", RUN_DEPTH)])].flatMap((path) => {
    try {
      return statSync(path).isSocket() ? [realpathSync(path)] : [];
    } catch {
      // What we cannot reach, the app cannot reach either.
      return [];
    }
  });
  return [...new Set(paths)];
}

/** A database in another container may share its socket as a volume. The kernel lists only those of our own network. */
export function socketsUnder(folder: string, depth: number): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return depth > 1 ? socketsUnder(path, depth - 1) : [];
      // A socket that is mounted by itself is listed as the file that it covers.
      return entry.isSocket() || /\.sock(et)?$|^\.s\./.test(entry.name) ? path : [];
    });
  } catch {
    return [];
  }
}
