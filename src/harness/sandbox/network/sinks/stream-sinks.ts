import type { Socket } from "node:net";
import { type SecureVersion, TLSSocket, type TLSSocketOptions } from "node:tls";
import { canonicalHost } from "../../../../base/host.ts";
import { isLogStream } from "../../../../base/trace-exports.ts";
import { serverOptions } from "../../http-server.ts";
import type { AddressBook, HostAndPort } from "../addresses.ts";
import type { NetworkOptions, Sender } from "../network.ts";
import type { Authority } from "./authority.ts";
import { isSaferWithTls12 } from "./client-hello.ts";
import { type Connection, keepBytes, readHead, reportUnreadable } from "./connection.ts";
import { createHttpSink, requestLine } from "./http-sink.ts";
import { serveSmtp, smtpPorts } from "./smtp-sink.ts";

type Observers = Pick<NetworkOptions, "onRequest" | "onContact">;

/** What a hook sends ahead of the app's own bytes. */
const preamble = /^COFFERDAM (\S+) (\d+)$/;
const tlsHandshake = 0x16;

const hasFirstLine = (head: Buffer) =>
  head.includes("\n") ||
  head.length > serverOptions.maxHeaderSize ||
  !/^[A-Z-]+( |$)/.test(head.toString("latin1", 0, 20));
const firstLine = (head: Buffer) => head.toString("latin1", 0, Math.max(0, head.indexOf("\n")));

/** Takes TCP connections, and tells their protocol from their first bytes, whatever the port. */
export function createStreamSinks({ onRequest, onContact }: Observers, authority: Authority, book: AddressBook) {
  const open = new Map<Socket, Sender>();
  const trusting = new Set<string>();
  const http = createHttpSink({ onRequest, nameOf: book.nameOf, onTunnel: dial });

  function dial(connection: Connection, to: HostAndPort) {
    const dialled = canonicalHost(book.nameOf(to.host));
    const host = book.nameOf(dialled);
    onContact({ kind: "connect", by: connection.by, host, port: to.port });
    sniff({ ...connection, host, port: to.port, secure: false });
  }

  function sniff(connection: Connection) {
    const { socket, port, secure } = connection;
    // A mail client waits for the server to speak, unless it starts with TLS.
    const greeting = smtpPorts.has(port) && (secure || port !== 465) ? setTimeout(greet, secure ? 0 : 50) : undefined;
    const cancel = readHead(socket, hasFirstLine, (head) => {
      clearTimeout(greeting);
      if (secure && head.length > 0) trusting.add(connection.host);
      if (socket.readableEnded || socket.destroyed) return endedEarly(connection, head);
      const line = firstLine(head);
      const [, host, dialledPort] = preamble.exec(line) ?? [];
      if (host) {
        socket.unshift(head.subarray(line.length + 1));
        return dial(connection, { host: Buffer.from(host, "hex").toString(), port: Number(dialledPort) });
      }
      if (line === "PRI * HTTP/2.0\r") return void http.http2(connection, head);
      if (requestLine.test(line)) return http.http1(connection, head);
      socket.unshift(head);
      if (head[0] === tlsHandshake) return decrypt(connection, sniff, isSaferWithTls12(head) ? "TLSv1.2" : undefined);
      // A logger waits for no reply, and would lose its next lines to a hang-up.
      if (isLogStream(port, head)) keepBytes(connection).reportWhenSilent();
      else keepBytes(connection).hangUpWhenSilent();
      socket.on("end", () => socket.end()).resume();
    });
    function greet() {
      cancel();
      socket.write("220 mail ESMTP\r\n");
      serveSmtp(connection, () => decrypt(connection, (inner) => serveSmtp(inner, () => inner.socket.destroy())));
    }
  }

  function endedEarly({ socket, by, host, port }: Connection, data: Buffer) {
    if (data.length > 0) onContact({ kind: "bytes", by, host, port, data });
    socket.destroy();
  }

  function decrypt(connection: Connection, next: (inner: Connection) => void, maxVersion?: SecureVersion) {
    const options: TLSSocketOptions & { ALPNCallback(offer: { protocols: string[] }): string | undefined } = {
      isServer: true,
      secureContext: authority.contextFor(connection.host, maxVersion),
      SNICallback: (name, use) => use(null, authority.contextFor(name.toLowerCase(), maxVersion)),
      ALPNCallback: ({ protocols }) => ["http/1.1", "h2"].find((name) => protocols.includes(name)) ?? protocols[0],
    };
    const socket = track(new TLSSocket(connection.socket, options), connection.by);
    const begun = performance.now();
    let shaken = false;
    socket.once("secure", () => {
      shaken = true;
      next({ ...connection, socket, secure: true });
    });
    socket.once("end", () => shaken || socket.destroy());
    socket.once("close", () => {
      // Some clients finish the handshake before they check the certificate, and then hang up at once.
      // A pool also opens spare connections, but to hosts that it has spoken to.
      const unused = socket.bytesRead === 0 && !trusting.has(connection.host);
      const refused = !shaken || (unused && performance.now() - begun < 1000);
      if (refused && connection.by === "app") reportUnreadable(connection, "it did not accept the test certificate");
    });
  }

  function track<Stream extends Socket>(socket: Stream, by: Sender): Stream {
    open.set(socket, by);
    socket.on("error", () => socket.destroy()).on("close", () => open.delete(socket));
    return socket;
  }

  function connectionOf(socket: Socket, by: Sender): Connection {
    socket.allowHalfOpen = true;
    track(socket, by).setNoDelay();
    return { socket, by, host: "127.0.0.1", port: socket.localPort ?? 0, secure: false, onContact };
  }

  const closed = (socket: Socket) => new Promise((resolve) => socket.once("close", resolve));

  return {
    /** A connection to one of our own ports, from a proxy's client, a hook, or a sender that means that very port. */
    accept: (socket: Socket, by: Sender): void => sniff(connectionOf(socket, by)),
    /** A connection that the app made to `to`. */
    acceptDiverted: (socket: Socket, to: HostAndPort): void => dial(connectionOf(socket, "app"), to),
    /** Reads the last bytes of an app that has gone, and reports what is unfinished. */
    async close(): Promise<void> {
      const cut = () => {
        for (const socket of open.keys()) socket.destroy();
      };
      const deadline = setTimeout(cut, 250);
      for (const [socket, by] of open) if (by === "browser") socket.destroy();
      while (open.size > 0) await Promise.all([...open.keys()].map(closed));
      clearTimeout(deadline);
    },
  };
}
