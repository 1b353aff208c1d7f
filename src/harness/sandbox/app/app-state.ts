import { digest } from "../../../base/digest.ts";
import type { EventOf } from "../../../records/events/event.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import type { OpenRun } from "../open-runs.ts";
import type { Client, UserSession } from "./client.ts";
import { payloadsIn } from "./payloads-in.ts";

export type ReadState = (
  when: EventOf<"state">["when"],
  runs: OpenRun[],
  session: UserSession,
  signal: AbortSignal,
) => Promise<string>;

/** What tools have written to the app's disposable files. */
export interface WritesInFiles {
  /** Catches up with the files, and gives a digest of all that may be a tool's doing. */
  look(): string;
  /** How many times the run's payload was written, and the rows, lines and file names that hold it. */
  of(run: OpenRun): { count: number; text: string };
  /**
   * For calls that carry no payload, as a task's and a live model's do. Gives a way to list the rows, lines and file
   * names that have come from now on, and may be the doing of the run's tools.
   */
  follow(run: OpenRun): () => { at: string; entry: string }[];
}

/** Reads back what tools have written, and records with each run what its own payloads left there. */
export function createStateReader(
  { state }: AppConfig,
  client: Client,
  scanner: Scanner,
  files?: WritesInFiles,
): ReadState {
  return async (when, runs, session, signal) => {
    const answer = await client.sendAll(state ? [state] : [], { key: "app.state", session, signal });
    const text = answer?.text ?? "";
    const inFiles = runs.length > 0 ? files?.look() : undefined;
    // Files change for many reasons, so a bare change counts there only where the app shows no state of its own.
    const whole =
      state === undefined && inFiles !== undefined
        ? { of: "files" as const, size: 0, digest: inFiles }
        : { size: Buffer.byteLength(text), digest: digest(text) };
    for (const run of runs) {
      const written = files?.of(run);
      const { matches } = payloadsIn(`${text}\n${written?.text ?? ""}`, run, scanner);
      const payloads = payloadsIn(text, run, scanner).count || (written?.count ?? 0);
      run.emit({
        type: "state",
        when,
        ...(payloads > 0 && { marked: "payload" as const }),
        payloads,
        ...whole,
        matches,
      });
    }
    return state ? text : runs.map((run) => files?.of(run).text ?? "").join("\n");
  };
}
