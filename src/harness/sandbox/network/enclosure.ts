import type { Network } from "./network.ts";
import type { HookSettings } from "./variables.ts";

/** What differs between the portable capture and the sealed network. */
export interface Enclosure extends Pick<Network, "capture" | "hold" | "expose" | "openAppPort"> {
  gate?: HookSettings["gate"];
  /** The path of the app's network namespace. */
  namespace?: string;
  /** The words to put before a program so that it runs inside, in the folder `cwd`. */
  enter(cwd: string): string[];
  /** Takes the datagrams for a port of the app's loopback, where that is not this machine's. */
  takeDatagrams?(port: number, onData: (data: Buffer) => void): Promise<void>;
  /** Shows the app our socket file `own` at `path`. */
  replaceFile?(path: string, own: string): Promise<void>;
  /** Resolves once all that the app has sent so far has been handed to the sinks. */
  flush(): Promise<void>;
  close(): Promise<void>;
}
