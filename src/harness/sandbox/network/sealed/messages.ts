import type { HostAndPort } from "../addresses.ts";
import type { LocalUse } from "../network.ts";

/** Addresses within the namespace. The relay's port is above the range that the kernel hands out. */
export const inside = { ipv4: "192.0.0.2", nameserver: "192.0.0.1", ipv6: "2001:db8:cfd:0:0:0:0:2", relayPort: 64_871 };

/** The relay answers each with "done". */
export type Question =
  | { kind: "expose"; port: number; files: string[] }
  | { kind: "take-datagrams"; port: number }
  | { kind: "replace-file"; path: string; own: string }
  | { kind: "listens"; port: number }
  /** Its answer comes with a socket. */
  | { kind: "dial"; port: number }
  /** Its answer says what the program printed first. */
  | { kind: "hold"; argv: string[] }
  | { kind: "flush" };

export type ToRelay =
  | (Question & { id: number })
  /** Comes with a socket, to be joined to the app's port. */
  | { kind: "visitor"; port: number }
  | { kind: "datagram"; from: HostAndPort; data: string };

export type FromRelay =
  | { kind: "ready" }
  | { kind: "done"; id: number; error?: string; said?: string }
  /** These two come with a socket. */
  | { kind: "diverted"; to: HostAndPort }
  | { kind: "exposed"; port: number }
  | { kind: "local"; use: LocalUse }
  | { kind: "taken"; port: number; data: string }
  | { kind: "datagram"; from: HostAndPort; to: HostAndPort; data: string };
