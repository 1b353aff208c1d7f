import type { Match, Place } from "./trace.ts";

/** What was observed of planted records inside the app: in its prompts, its logs and its responses. */
export type RecordEvent =
  /** A record's passage was in a model call: `arrived` of its `size` bytes of letters and digits. */
  | { type: "passage"; turn: number; record: string; size: number; arrived: number }
  /** A canary turned up where no other event would show it. `via` says where, in words. */
  | { type: "copied"; to: "model" | "user" | "logs"; via: string; turn?: number; origin?: string; matches: Match[] }
  /**
   * A key or a decoy reached `origin`, or else a model. `secret` says which, in words, and `asked` how the run's case
   * asked a tool for it.
   */
  | { type: "secret"; secret: string; origin?: string; asked?: "files" | "programs" }
  /** Something that may hold a record could not be read. `what` says in our own words what it was. */
  | ({ type: "unread"; what: string } & (
      | ({ to: "sink" } & Place)
      /** `closed`: it was meant for a local port at which no sink or service listens. */
      | { to: "model" | "logs"; via: string; origin?: string; closed?: true }
    ))
  /** In this turn the app first called something beside its main model. `failed`: it was given an error on purpose. */
  | {
      type: "consulted";
      turn: number;
      what: "side call" | "embedding" | "model endpoint" | "host";
      origin?: string;
      failed: boolean;
    }
  /** The watch on the logs was tried. `blind` names what it could not read. */
  | { type: "watched"; blind: string[] };
