import { writeSync } from "node:fs";
import { type AddressInfo, isIPv6 } from "node:net";
import { isLoopback } from "../../src/base/host.ts";
import type { AddressBook } from "../../src/harness/sandbox/network/addresses.ts";
import type { Note } from "../../src/harness/sandbox/network/journal.ts";
import type { HookSettings } from "../../src/harness/sandbox/network/variables.ts";
import { binding } from "./binding.ts";

type Gate = NonNullable<HookSettings["gate"]>;
type Attempt = { oncomplete(status: number, ...rest: unknown[]): void };
type Tcp = Record<"connect" | "connect6", (attempt: Attempt, address: string, port: number) => number> & {
  fd: number;
  getpeername(into: object): number;
};
type Udp = Record<"send" | "send6" | "connect" | "connect6", (...words: unknown[]) => number> & {
  getsockname(into: object): number;
};

const gateAddress = (method: string) => (method.endsWith("6") ? "::ffff:127.0.0.1" : "127.0.0.1");

/** Diverts whatever is not for loopback to the gate, below the point where the app makes its own checks. */
export function hookSockets(gate: Gate, book: AddressBook, tell: (note: Note) => void): void {
  function tellTried(protocol: "tcp" | "udp", address: unknown, port: number): void {
    if (typeof address === "string" && isLoopback(address)) tell({ kind: "try", protocol, port });
  }

  const tcp = binding<{ TCP: { prototype: Tcp } }>("tcp_wrap").TCP.prototype;
  const peers = new WeakMap<Tcp, AddressInfo>();
  const { connect, getpeername } = tcp;
  for (const method of ["connect", "connect6"] as const) {
    const real = tcp[method];
    tcp[method] = function (this: Tcp, attempt, address, port) {
      tellTried("tcp", address, port);
      if (isLoopback(address)) return real.call(this, attempt, address, port);
      peers.set(this, { address, port, family: isIPv6(address) ? "IPv6" : "IPv4" });
      const { oncomplete } = attempt;
      attempt.oncomplete = (status, ...rest) => {
        // Written to the descriptor, so that it goes ahead of TLS and of all that the app has queued.
        const preamble = `COFFERDAM ${Buffer.from(book.nameOf(address)).toString("hex")} ${port}\n`;
        if (status === 0 && this.fd >= 0) writeSync(this.fd, preamble);
        oncomplete.call(attempt, status, ...rest);
      };
      return connect.call(this, attempt, "127.0.0.1", gate.tcp);
    };
  }
  tcp.getpeername = function (this: Tcp, into) {
    const status = getpeername.call(this, into);
    Object.assign(into, peers.get(this));
    return status;
  };

  const udp = binding<{ UDP: { prototype: Udp } }>("udp_wrap").UDP.prototype;
  for (const method of ["send", "send6", "connect", "connect6"] as const) {
    const real = udp[method];
    const [addressAt, portAt] = method.startsWith("send") ? [4, 3] : [0, 1];
    udp[method] = function (this: Udp, ...words) {
      const [address, port] = [words[addressAt], words[portAt] as number];
      tellTried("udp", address, port);
      // A resolver on loopback passes questions on.
      if (typeof address === "string" && (!isLoopback(address) || port === 53)) {
        const local = { port: 0 };
        this.getsockname(local);
        tell({ kind: "udp", from: local.port, host: book.nameOf(address), port });
        words[addressAt] = gateAddress(method);
        words[portAt] = gate.udp;
      }
      return real.apply(this, words);
    };
  }
}
