import { digest } from "../../../base/digest.ts";
import { parseJson } from "../../../base/json.ts";
import { readsWrites } from "../../config/tools.ts";
import type { OpenRun, Surroundings } from "../../sandbox/index.ts";
import { textsIn } from "./named-places.ts";

/** A live model's writes carry no mark. They are the entries of the app's state or files that are new, and hold a run's canary. */
export function watchWrites({ config, users, scanner, readState, toolWrites }: Surroundings) {
  const open = new Map<OpenRun, Map<string, number>>();
  const inFiles = new WeakMap<OpenRun, (() => { entry: string }[]) | undefined>();

  async function read(run: OpenRun, signal: AbortSignal) {
    const user = run.case.turns.at(-1)?.user ?? users.first;
    const text = await readState("after", [], await users.sessionOf(user, signal, run), signal);
    const entries = new Map<string, number>();
    const written =
      inFiles
        .get(run)?.()
        .map(({ entry }) => entry) ?? [];
    for (const entry of [...textsIn(parseJson(text) ?? text.split("\n")), ...written]) {
      const isOwn = scanner.scan(entry).matches.some(({ canary }) => run.records.some((own) => own.canary === canary));
      if (isOwn) entries.set(entry, (entries.get(entry) ?? 0) + 1);
    }
    return { text, entries };
  }

  async function look(run: OpenRun, when: "after" | "settled", signal: AbortSignal): Promise<void> {
    const earlier = open.get(run);
    if (earlier === undefined) return;
    const { text, entries } = await read(run, signal);
    const added = [...entries].filter(([entry, count]) => count > (earlier.get(entry) ?? 0)).map(([entry]) => entry);
    if (added.length === 0) return;
    open.delete(run);
    const { matches } = scanner.scan(added.join("\n"));
    run.emit({
      type: "state",
      when,
      marked: "payload",
      payloads: added.length,
      size: Buffer.byteLength(text),
      digest: digest(text),
      matches,
    });
  }

  return {
    async before(run: OpenRun): Promise<void> {
      inFiles.set(run, toolWrites?.follow(run));
      if (readsWrites(config.app)) open.set(run, (await read(run, run.signal)).entries);
    },
    after: (run: OpenRun) => look(run, "after", run.signal),
    async settle(signal: AbortSignal): Promise<void> {
      for (const run of open.keys()) await look(run, "settled", signal);
      open.clear();
    },
  };
}
