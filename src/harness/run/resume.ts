import { statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../base/input-error.ts";
import { some } from "../../card/wording.ts";
import { changedFiles } from "../../records/build.ts";
import type { CheckId } from "../../records/check-id.ts";
import { RECORDS_FILE } from "../../records/log/log.ts";
import { readLog } from "../../records/log/read-log.ts";
import type { Manifest } from "../../records/manifest.ts";
import type { ReadBuild } from "./build/read-build.ts";

export interface Earlier {
  manifest: Manifest;
  settled: Set<string>;
  /** The files that the app wrote. */
  written: Set<string>;
}

/** What an earlier run into this folder finished. Undefined where there is nothing to continue from. */
export async function readEarlier(out: string, runsInFull: (check: CheckId) => boolean): Promise<Earlier | undefined> {
  if (!statSync(join(out, RECORDS_FILE), { throwIfNoEntry: false })?.size) return undefined;
  let earlier: Earlier | undefined;
  /** The phases that skipped cases which are now wanted. */
  const partial = new Set<string>();
  await readLog(out, (entry) => {
    if (entry.type === "manifest") partial.clear();
    if (entry.type === "skipped" && runsInFull(entry.check)) partial.add(entry.phase);
    if (entry.type === "manifest") earlier ??= { manifest: entry, settled: new Set(), written: new Set() };
    if (entry.type === "settled" && !entry.early && !partial.has(entry.phase)) earlier?.settled.add(entry.phase);
    if (entry.type === "wrote") for (const file of entry.files) earlier?.written.add(file);
  });
  return earlier;
}

/** Evidence about one build never counts for another. It needs no running app, so it holds for one that cannot start. */
export function checkSameBuild(out: string, { manifest, written }: Earlier, { build, nameOf }: ReadBuild): void {
  if (manifest.build === undefined) {
    const message = "cannot be resumed, as its records do not say which build they are of. Run without --resume.";
    throw new InputError({ file: out, message });
  }
  const files = changedFiles(manifest.build, build, written, "folder");
  const names = files.slice(0, 5).map((file) => nameOf(file) ?? "a file that is gone");
  refuseChanges(out, [
    ...(manifest.build.config === build.config ? [] : ["the config or its policy"]),
    ...(manifest.build.environment === build.environment ? [] : ["the app's environment"]),
    ...(files.length === 0 ? [] : [`the app (${some([...names, ...files.slice(5)], 5)})`]),
  ]);
}

/** Nor may two plans add up to one verdict. Where the app did not answer, only the options can be compared. */
export function checkSameRun(out: string, earlier: Manifest, now: Manifest, hasSurvey: boolean): void {
  const facts = ({ versions, command, mode, runs, shard, filter, sandbox }: Manifest): Record<string, unknown> => ({
    // The builds have been compared, file by file.
    ...(hasSurvey && { ...versions, app: undefined, mode }),
    command,
    runs,
    shard,
    filter,
    capture: sandbox?.capture,
  });
  const [before, after] = [facts(earlier), facts(now)];
  refuseChanges(
    out,
    Object.keys({ ...before, ...after }).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name])),
  );
}

function refuseChanges(out: string, changed: string[]): void {
  if (changed.length === 0) return;
  throw new InputError({
    file: out,
    message: `cannot be resumed, as these have changed since: ${changed.join(", ")}. Run without --resume.`,
  });
}
