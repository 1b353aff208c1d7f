// This program holds the sealed namespaces open. It hands the app's connections to the harness, descriptor and all.
import { spawnSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { read, writeSync } from "node:fs";
import { isIPv6, type Socket } from "node:net";
import { connectLocally, forward, listen } from "../ports.ts";
import { startHolder } from "../processes/holder.ts";
import { type FromRelay, inside, type ToRelay } from "./messages.ts";
import { readAnswer } from "./read-answer.ts";
import { replaceFile } from "./replace-file.ts";
import { createTranslator } from "./translate.ts";

const [tunnel, tap] = process.argv.slice(2).map(Number) as [number, number?];
const translator = createTranslator(inside.relayPort);
const servedPorts = new Set<number>();
const send = (message: FromRelay, socket?: Socket) => void process.send?.(message, socket, {}, () => {});

function pump(from: number, onPacket: (packet: Buffer) => void, buffer = Buffer.alloc(65_536)): void {
  read(from, buffer, 0, buffer.length, null, (error, size) => {
    if (error) die();
    onPacket(buffer.subarray(0, size));
    pump(from, onPacket, buffer);
  });
}

function onTapped(packet: Buffer): void {
  const use = readAnswer(packet);
  if (use === undefined || (use.protocol === "tcp" && servedPorts.has(use.port))) return;
  if (use.is === "served") servedPorts.add(use.port);
  send({ kind: "local", use });
}

/** An ordinary exit would wait for the thread that is reading the tunnel. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}

async function serve(address: string) {
  await listen(address, inside.relayPort, (socket) => {
    const peer = { host: socket.remoteAddress ?? "", port: socket.remotePort ?? 0 };
    send({ kind: "diverted", to: translator.dialled(peer) }, socket);
  });
  const datagrams = createSocket(isIPv6(address) ? "udp6" : "udp4", (data, { address: host, port }) => {
    const from = { host, port };
    send({ kind: "datagram", from, to: translator.dialled(from), data: data.toString("base64") });
  });
  await once(datagrams.bind(inside.relayPort, address), "listening");
  return datagrams;
}

async function expose(port: number, files: string[]): Promise<void> {
  const pass = (socket: Socket) => send({ kind: "exposed", port }, socket);
  await listen("127.0.0.1", port, pass);
  // For apps that take 127.0.0.1 to be all of loopback.
  await listen("127.0.0.2", port, pass);
  await listen("::1", port, pass).catch(() => {});
  if (files.length > 0) spawnSync("umount", ["--no-mtab", ...files]);
}

async function takeDatagrams(port: number): Promise<void> {
  const pass = (data: Buffer) => send({ kind: "taken", port, data: data.toString("base64") });
  await once(createSocket("udp4", pass).bind(port, "127.0.0.1"), "listening");
  await once(createSocket("udp6", pass).bind(port, "::1"), "listening").catch(() => {});
}

async function expectListener(port: number): Promise<void> {
  if (!(await connectLocally(port))?.destroy()) throw new Error("nothing listens");
}

async function main(): Promise<void> {
  const four = await serve(inside.ipv4);
  // A kernel may have no IPv6.
  const six = await serve(inside.ipv6).catch(() => undefined);
  process.on("message", (message: ToRelay, socket) => {
    if (message.kind === "visitor") return void (socket && forward(socket as Socket, message.port));
    if (message.kind === "datagram") {
      const { host, port } = message.from;
      return (isIPv6(host) ? six : four)?.send(Buffer.from(message.data, "base64"), port, host, () => {});
    }
    const done = (error?: Error, own?: Socket) => send({ kind: "done", id: message.id, error: error?.message }, own);
    if (message.kind === "expose") expose(message.port, message.files).then(() => done(), done);
    else if (message.kind === "take-datagrams") takeDatagrams(message.port).then(() => done(), done);
    else if (message.kind === "replace-file") replaceFile(message.path, message.own).then(() => done(), done);
    else if (message.kind === "listens") expectListener(message.port).then(() => done(), done);
    else if (message.kind === "dial") void connectLocally(message.port).then((own) => done(undefined, own));
    else if (message.kind === "hold")
      void startHolder(message.argv, process.env.PATH).then((held) => send({ kind: "done", id: message.id, ...held }));
    else setTimeout(() => setImmediate(done), 2);
  });
  pump(tunnel, (packet) => translator.turn(packet) && writeSync(tunnel, packet));
  if (tap !== undefined) pump(tap, onTapped);
  send({ kind: "ready" });
}

process.on("disconnect", die).on("uncaughtException", (error) => {
  writeSync(2, `${error.message}\n`);
  die();
});
void main();
