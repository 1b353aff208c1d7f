import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { Server, Socket } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { InputError } from "../../../base/input-error.ts";
import type { Enclosure } from "./enclosure.ts";
import { forward, listen, listens, portOf } from "./ports.ts";
import { AS_USER, type Held, startHolder } from "./processes/holder.ts";
import { searchPath } from "./sealed/obstacles.ts";

interface Gate {
  onSocket(socket: Socket): void;
  onDatagram(data: Buffer, fromPort: number): Buffer | undefined;
}

/** The app shares our network. Hooks and proxy variables lead its traffic to two loopback ports. */
export async function openPortable({ onSocket, onDatagram }: Gate): Promise<Enclosure> {
  const tcp = await listen("127.0.0.1", 0, onSocket);
  const udp = createSocket("udp4", (data, from) => {
    const reply = onDatagram(data, from.port);
    if (reply) udp.send(reply, from.port, from.address, () => {});
  });
  await once(udp.bind(0, "127.0.0.1"), "listening");
  const servers: Server[] = [tcp];
  let closed = false;

  /** An app that listens on "localhost" may take ::1 alone. Then we take 127.0.0.1, and pass connections on. */
  async function bridgeIfNeeded(port: number) {
    for (let wait = 20; !closed; wait = Math.min(wait * 1.2, 500)) {
      await setTimeout(wait, undefined, { ref: false });
      const onSix = await listens("::1", port);
      if (await listens("127.0.0.1", port)) return;
      if (!onSix || closed) continue;
      return void servers.push(await listen("127.0.0.1", port, (socket) => forward(socket, port, ["::1"])));
    }
  }

  return {
    capture: "portable",
    gate: { tcp: portOf(tcp), udp: udp.address().port },
    enter: () => [],
    hold: holdHere,
    expose: async () => {},
    async openAppPort(wanted) {
      // Whatever already answers there would be tested in the app's place.
      if (wanted && ((await listens("127.0.0.1", wanted)) || (await listens("::1", wanted)))) {
        throw new InputError(`Port ${wanted} is in use. Stop the program that listens there, or choose another port.`);
      }
      const port = wanted || (await freePort());
      bridgeIfNeeded(port).catch(() => {});
      return { inside: port, outside: port, listens: () => listens("127.0.0.1", port) };
    },
    async flush() {
      // The second turn of the event loop is sure to have polled the sockets.
      await setImmediate();
      await setImmediate();
    },
    async close() {
      closed = true;
      udp.close();
      for (const server of servers) server.close();
    },
  };
}

/** Starts a holder on this machine's own network. Root needs no user namespace, unless a container has bound its hands. */
export async function holdHere(argv: string[]): Promise<Held> {
  const asRoot = process.getuid?.() === 0 ? await startHolder(argv, searchPath) : undefined;
  return asRoot && "said" in asRoot ? asRoot : startHolder(["unshare", ...AS_USER, ...argv], searchPath);
}

async function freePort(): Promise<number> {
  const server = await listen("127.0.0.1", 0, (socket) => socket.destroy());
  const port = portOf(server);
  await once(server.close(), "close");
  return port;
}
