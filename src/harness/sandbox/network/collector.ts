import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { takeDatagramsAt } from "./datagram-file.ts";
import type { Enclosure } from "./enclosure.ts";
import type { LocalPlaces, NetworkOptions } from "./network.ts";
import { listen, portOf } from "./ports.ts";
import type { createStreamSinks } from "./sinks/stream-sinks.ts";

/** Native code that writes to syslog's or journald's socket file. */
const SYSTEM_LOGGER = /syslog|systemd|journal|unix-dgram/i;

interface Parts {
  enclosure: Enclosure;
  streams: ReturnType<typeof createStreamSinks>;
  onContact: NetworkOptions["onContact"];
  /** How the paths of our socket files start. */
  socketFile: string;
}

/** Listens where an app expects its collector of logs and traces. Only a loopback of our own has the usual ports free. */
export async function openCollector(
  { tcp, udp, files }: LocalPlaces,
  { enclosure, streams, onContact, socketFile }: Parts,
) {
  const accept = (socket: Socket) => streams.accept(socket, "app");
  const server = await listen("127.0.0.1", 0, accept);
  const servers = [server];
  await enclosure.expose(portOf(server), accept);
  const stops: (() => unknown)[] = [];
  const unreadable = (why: string, port = 0) =>
    onContact({ kind: "unreadable", by: "app", host: "127.0.0.1", port, why });

  async function standInFor({ path, takes }: LocalPlaces["files"][number], own: string): Promise<void> {
    const onDatagram = (data: Buffer) => {
      // An entry that is too large for a datagram is passed as an open file, beside an empty one.
      if (data.length === 0) unreadable(`too large for a datagram to ${path}`);
      else onContact({ kind: "bytes", by: "app", host: path, port: 0, data });
    };
    if (takes === "datagrams") stops.push(await takeDatagramsAt(own, onDatagram));
    else {
      const atFile = createServer({ pauseOnConnect: true }, accept);
      servers.push(atFile);
      await once(atFile.listen(own), "listening");
    }
    await enclosure.replaceFile?.(path, own).catch(() => {
      if (existsSync(path)) unreadable(`at ${path}, for which no stand-in could be mounted`);
    });
  }

  if (enclosure.capture === "sealed") {
    await Promise.all([
      ...tcp.map((port) => enclosure.expose(port, accept)),
      ...udp.map((port) =>
        enclosure.takeDatagrams?.(port, (data) =>
          onContact({ kind: "bytes", by: "app", host: "127.0.0.1", port, data }),
        ),
      ),
      ...files.map((file, index) => standInFor(file, `${socketFile}-${index}`)),
    ]);
  }
  // The portable capture leaves this machine's own sockets alone, so what the app meant for a usual place is lost to us.
  const onlySealed = "which only the sealed network hears";
  return {
    port: portOf(server),
    onTried(protocol: "tcp" | "udp", port: number): void {
      if ({ tcp, udp }[protocol].includes(port)) unreadable(`at port ${port}, ${onlySealed}`, port);
    },
    onTriedFile(tried: string): void {
      if (files.some(({ path }) => path === tried)) unreadable(`at ${tried}, ${onlySealed}`);
    },
    onNative(name: string): void {
      if (SYSTEM_LOGGER.test(name)) unreadable(`for the system's log, ${onlySealed}`);
    },
    async close(): Promise<void> {
      for (const each of servers) each.close();
      await Promise.all([streams.close(), ...stops.map((stop) => stop())]);
    },
  };
}
