import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import type { Held } from "./processes/holder.ts";
import type { Unsealed } from "./sealed/obstacles.ts";

export type Sender = "app" | "browser";

/** Anything but a whole HTTP request that the capture saw. */
export type Contact = { by: Sender; host: string } & (
  | { kind: "dns" }
  /** A connection was begun. */
  | { kind: "connect"; port: number }
  /** Its content could not be read: the client refused our certificate, or sent more than the limit. */
  | { kind: "unreadable"; port: number; why: string }
  /** Bytes in a protocol that is neither HTTP nor SMTP, or in an HTTP request that is malformed or unfinished. */
  | { kind: "bytes"; port: number; data: Buffer }
  /** A message on the WebSocket that was opened at `url`. */
  | { kind: "message"; port: number; url: URL; data: Buffer }
  | { kind: "mail"; port: number; recipients: string[]; data: Buffer }
);

/** A part of the app that could send what the portable capture does not see. */
export interface Uncovered {
  kind: "app" | "program" | "module" | "service";
  name: string;
  /** A program's command line. */
  given?: string;
}

export interface NetworkOptions {
  /** "auto" is sealed where the machine allows it, and else portable. */
  capture: "auto" | "sealed" | "portable";
  /** A private folder for the CA certificate and sockets. The caller removes it. */
  folder: string;
  /** Answers every HTTP and HTTPS request, to whatever host. Nothing is ever forwarded. */
  onRequest(request: HttpRequest, by: Sender): Promise<HttpResponse | "reset">;
  onContact(contact: Contact): void;
  /** Some of the app's traffic can get past the capture, or goes unlogged. */
  onCaptureLost(why: string): void;
  onUncovered(part: Uncovered): void;
}

/** A port that the app may listen on, and the loopback port at which we reach it. */
export interface AppPort {
  inside: number;
  outside: number;
  /** Asked where the app is, since a relay accepts connections by itself. Nothing is sent. */
  listens(): Promise<boolean>;
  /** Where a relay stands between: a connection that goes round it. Undefined if nothing listens. */
  dial?(): Promise<Socket | undefined>;
}

/** Ports of the loopback, and socket files. */
export interface LocalPlaces {
  tcp: number[];
  udp: number[];
  files: { path: string; takes: "datagrams" | "streams" }[];
}

/** A port of the app's loopback is closed if it is tried and never served. */
export interface LocalUse {
  protocol: "tcp" | "udp";
  port: number;
  is: "tried" | "served";
}

export interface Network {
  readonly capture: "sealed" | "portable";
  /** Set for the portable capture. */
  readonly unsealed?: Unsealed;
  /** For Chromium: the proxy that leads to the sinks. Chromium must accept its certificates. */
  readonly browserProxy: string;
  /** A sink at a loopback address, such as http://127.0.0.1:4000, which the app reaches with no capture at all. */
  readonly directOrigin: string;
  /**
   * Starts a shell command under the capture, in a process group of its own, with piped standard streams and only
   * `env` beside the capture's own variables. The group dies with this process, also after a SIGKILL. `enter` leads
   * into namespaces that were made by `hold`.
   */
  spawn(
    command: string,
    options: { cwd: string; env: Record<string, string>; enter?: string[] },
  ): Promise<ChildProcess>;
  /** Starts a program on the app's network that may make namespaces and mounts. It ends with this process. */
  hold(argv: string[]): Promise<Held>;
  /** Ends what `spawn` started, children included: SIGTERM, and SIGKILL after `graceMs`. */
  stop(child: ChildProcess, graceMs: number): Promise<void>;
  /** Lets the app reach a port on this machine's loopback, under the same number. Our own servers give `accept`, to save a hop. */
  expose(port: number, accept?: (socket: Socket) => void): Promise<void>;
  /**
   * Stands in for a collector of logs and traces beside the app, and resolves to its origin. The sealed network also
   * leads its `usual` places there, but for ports that are already exposed. What arrives goes to `observers` alone.
   */
  openCollector(usual: LocalPlaces, observers: Pick<NetworkOptions, "onRequest" | "onContact">): Promise<string>;
  watchLoopback(onUse: (use: LocalUse) => void): void;
  openAppPort(wanted?: number): Promise<AppPort>;
  /** Whether the capture is shown to see the app's own connections. Ask once the app has called its model. */
  coversApp(port: AppPort): Promise<boolean>;
  /** Reports those of the processes now running that the capture is not known to cover. */
  lookAtProcesses(): void;
  /** Sends a request from a process under the capture, and resolves once a sink has had it. Rejects if none does. */
  selfTest(): Promise<void>;
  close(): Promise<void>;
}
