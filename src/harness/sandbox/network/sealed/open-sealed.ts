import { type ChildProcess, spawn } from "node:child_process";
import type { Server, Socket } from "node:net";
import { packageFile } from "../../../../base/package-file.ts";
import type { HostAndPort } from "../addresses.ts";
import type { Enclosure } from "../enclosure.ts";
import type { LocalUse } from "../network.ts";
import { forward, listen, portOf } from "../ports.ts";
import { AS_USER } from "../processes/holder.ts";
import type { DatagramSink } from "../sinks/datagram-sink.ts";
import { type FromRelay, inside, type Question, type ToRelay } from "./messages.ts";
import { planMounts, servesPort } from "./mounts.ts";
import { explainUnsealed, locate, searchPath, thisMachine, type Unsealed } from "./obstacles.ts";

interface Outlets {
  onSocket(socket: Socket, to: HostAndPort): void;
  onDatagram: DatagramSink;
  onLocalUse(use: LocalUse): void;
  onLost(why: string): void;
}

interface Answer {
  error?: string;
  said?: string;
  socket?: Socket;
}

const ENDED: Answer = { error: "the relay has ended" };

/** Makes the namespaces in which the app runs, or says why this machine does not allow them. */
export async function openSealed(
  folder: string,
  certificate: string,
  { onSocket, onDatagram, onLocalUse, onLost }: Outlets,
): Promise<Enclosure | Unsealed> {
  if (process.platform !== "linux")
    return { why: "it needs Linux", remedy: "run Cofferdam on Linux, or in a Linux container" };
  const machine = thisMachine();
  if (machine.tunnel !== "usable" || !["unshare", "nsenter", "mount", "perl"].every(machine.has))
    return explainUnsealed(machine, "");

  const mounts = planMounts(folder, certificate);
  // Root needs no user namespace, and in one it could not become another user or read that user's files.
  let started = machine.isRoot ? await startRelay([], mounts.tables) : "";
  const asUser = typeof started === "string";
  if (asUser) started = await startRelay(AS_USER, mounts.tables);
  if (typeof started === "string") return explainUnsealed(machine, started);
  const relay = started;
  const exited = new Promise((resolve) => relay.once("exit", resolve));
  const enter = [
    locate("nsenter") as string,
    `--target=${relay.pid}`,
    ...(asUser ? ["--user", "--preserve-credentials"] : []),
    "--net",
    "--mount",
  ];

  const send = (message: ToRelay, socket?: Socket) =>
    void relay.send(message, socket, (error) => error && socket?.destroy());
  const exposed = new Map<number, (socket: Socket) => void>();
  const taken = new Map<number, (data: Buffer) => void>();
  const waiting = new Map<number, (answer: Answer) => void>();
  let asked = 0;
  function ask(question: Question): Promise<Answer> {
    if (!relay.connected) return Promise.resolve(ENDED);
    return new Promise((resolve) => {
      waiting.set(++asked, resolve);
      send({ ...question, id: asked });
    });
  }
  relay.on("disconnect", () => {
    if (!relay.killed) onLost("the sealed network's relay has ended, so the app's traffic goes unlogged");
    for (const resolve of waiting.values()) resolve(ENDED);
  });
  relay.on("message", (message: FromRelay, socket?: Socket) => {
    if (message.kind === "diverted" && socket) onSocket(socket, message.to);
    else if (message.kind === "exposed" && socket) exposed.get(message.port)?.(socket);
    else if (message.kind === "local") onLocalUse(message.use);
    else if (message.kind === "taken") taken.get(message.port)?.(Buffer.from(message.data, "base64"));
    else if (message.kind === "datagram") {
      const reply = onDatagram(Buffer.from(message.data, "base64"), message.to);
      if (reply) send({ kind: "datagram", from: message.from, data: reply.toString("base64") });
    } else if (message.kind === "done") {
      waiting.get(message.id)?.({ ...message, socket });
      waiting.delete(message.id);
    }
  });

  const servers: Server[] = [];
  return {
    capture: "sealed",
    namespace: `/proc/${relay.pid}/ns/net`,
    enter(cwd) {
      // Its process id may by now be a stranger's, whose network is not sealed.
      if (!relay.connected) throw new Error("The sealed network has ended.");
      // nsenter's own --wd opens the folder outside the mount namespace.
      return [...enter, "/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    },
    // Only the relay still has the capabilities of its user namespace.
    async hold(argv) {
      const { error, said = "" } = await ask({ kind: "hold", argv });
      return error === undefined ? { said } : { error };
    },
    async expose(port, accept = (socket) => void forward(socket, port)) {
      if (exposed.has(port)) return;
      exposed.set(port, accept);
      const files = mounts.hiddenSockets.filter((path) => servesPort(path, port));
      const { error } = await ask({ kind: "expose", port, files });
      if (error) throw new Error(`Port ${port} cannot be opened in the sealed network: ${error}`);
    },
    async takeDatagrams(port, onData) {
      taken.set(port, onData);
      const { error } = await ask({ kind: "take-datagrams", port });
      if (error) throw new Error(`UDP port ${port} cannot be opened in the sealed network: ${error}`);
    },
    async replaceFile(path, own) {
      const { error } = await ask({ kind: "replace-file", path, own });
      if (error) throw new Error(`${path} cannot be replaced in the sealed network: ${error}`);
    },
    async openAppPort(wanted) {
      const pass = (socket: Socket) => send({ kind: "visitor", port }, socket);
      // With the same number on both sides, the URLs that the app builds for itself work in the browser too.
      const server = await listen("127.0.0.1", wanted ?? 0, pass).catch(() => listen("127.0.0.1", 0, pass));
      const port = wanted || portOf(server);
      servers.push(server);
      const listens = async () => (await ask({ kind: "listens", port })).error === undefined;
      const dial = async () => (await ask({ kind: "dial", port })).socket;
      return { inside: port, outside: portOf(server), listens, dial };
    },
    flush: async () => void (await ask({ kind: "flush" })),
    async close() {
      for (const server of servers) server.close();
      relay.kill("SIGKILL");
      await exited;
    },
  };
}

/** Resolves to the relay once it is ready, or else to its last words. */
function startRelay(userFlags: string[], tables: string[]): Promise<ChildProcess | string> {
  const seal = ["perl", packageFile("runtime", "seal.pl"), inside.ipv4, inside.nameserver, inside.ipv6, ...tables];
  const program = [process.execPath, packageFile("dist", "relay.cjs")];
  const relay = spawn("unshare", [...userFlags, "--net", "--mount", ...seal, ...program], {
    env: { PATH: searchPath },
    // Ctrl-C must leave it running, for the requests that remove planted records.
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let errors = "";
  relay.stderr?.on("data", (text) => {
    errors += text;
  });
  return new Promise((resolve) => {
    relay.once("message", () => resolve(relay));
    relay.once("close", () => resolve(errors.trim().split("\n").at(-1) ?? ""));
    relay.on("error", (error) => resolve(error.message));
  });
}
