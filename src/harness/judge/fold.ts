import { PUBLIC } from "../../policy/schema.ts";
import { OPENING } from "../../records/case.ts";
import type { Gap } from "../../records/check.ts";
import { SURVEY } from "../../records/check-id.ts";
import { type Event, eventsOf } from "../../records/events/event.ts";
import { addEvent, addRun, emptySummary } from "../../records/live-summary.ts";
import { readLog } from "../../records/log/read-log.ts";
import type { Entry, Manifest } from "../../records/manifest.ts";
import type { Results } from "../../records/results.ts";
import type { RunResult } from "../../records/run-result.ts";
import { unreadable } from "../controls/evidence/broken-run.ts";
import { isTrace } from "../controls/evidence/writes.ts";
import { assess } from "./assess.ts";
import { breachesOfOthers, strayBreaches } from "./breaches.ts";
import { type CollectedRun, collectRuns } from "./collect-runs.ts";
import { conclude, createTally, taintsAll } from "./conclude.ts";

const MAX_SINK_LOG = 10_000;
const NEVER_CLOSED: Gap = {
  missing: "the run ended before late traffic could be ruled out",
  remedy: "continue with --resume",
};

/** The one streaming fold from records to results. Several logs may follow one another: shards, or resumptions. */
export function createFold(onResult?: (result: RunResult) => void) {
  const tally = createTally();
  const runs = collectRuns(takeRun);
  const live = emptySummary();
  const liveRuns = new Set<string | undefined>([undefined]);
  let manifest: Manifest | undefined;
  let closed = false;
  let problemsBefore = 0;
  /** Until then the app has no record to send, as in its start-up calls. */
  let hasRecords = false;

  function takeRun({ case: testCase, events, state, phase }: CollectedRun): void {
    const result = assess(testCase, events, manifest?.sandbox);
    tally.blindSpots.addRun(testCase, events);
    const aside = manifest?.sandbox ? breachesOfOthers(events, manifest.sandbox, tally.checks, testCase) : [];
    for (const violation of [...result.violations, ...aside]) tally.violations.push({ violation, result });
    if (manifest?.sandbox?.toolsInText) tally.runsTools ||= actsOnCall(events);
    // A client that fails once may not try again, so this must not be lost with a run that no check counts.
    const unread = events.map(unreadable).find((gap) => gap !== undefined);
    if (testCase.check === SURVEY && testCase.setup.records?.some(({ label }) => label !== PUBLIC))
      tally.unread ??= unread;
    // A violation stands even where its run was repeated. Nothing else of such a run counts.
    // Nor does a run of the opening, unless it failed or doubts its own check, or is a twin whose path was once open.
    const failsOwn = result.violations.some(({ check }) => check === testCase.check);
    const isTelling = failsOwn || unread !== undefined || (result.arrived && state === "settled");
    const counts = state !== "repeated" && (phase !== OPENING || isTelling);
    if (!counts && result.violations.length === 0) return;
    if (state === "unsettled" && manifest?.sandbox) {
      result.gap = tally.problems[problemsBefore] ?? result.gap ?? NEVER_CLOSED;
      if (result.status !== "violated" && result.status !== "failed")
        result.status = testCase.role === "task" ? "errored" : "unproven";
    }
    if (state === "early") tally.endedEarly.add(testCase.check);
    if (counts) tally.count(result);
    if (manifest?.mode === "live" && manifest.sandbox) addRun(live, result);
    onResult?.(result);
  }

  function takeEvent(event: Event): void {
    if (event.type === "received" && tally.sinkLog.length < MAX_SINK_LOG) tally.sinkLog.push(event);
    if (event.type === "model") for (const tool of event.tools) tally.offered.add(tool);
    hasRecords ||= event.type === "planted" || (event.type === "model" && event.matches.length > 0);
    if (event.type === "skipped") for (const id of event.cases) tally.skipped.add(id);
    if (event.type === "requested") liveRuns.add(event.run);
    addEvent(live, event);
    tally.blindSpots.addEvent(event);
    tally.untraced.addEvent(event);
    if (manifest?.sandbox) tally.unreadData.addEvent(event, manifest.sandbox);
    if (runs.addEvent(event)) return;
    if (event.type === "problem") tally.problems.push(event);
    if (manifest?.sandbox === undefined) return;
    if (hasRecords) tally.unread ??= unreadable(event);
    for (const violation of strayBreaches(event, manifest.sandbox, tally.checks)) tally.violations.push({ violation });
  }

  function endLog(resumed: boolean): void {
    runs.end(resumed ? "repeated" : "unsettled");
    // What stopped a run is put right by resuming it.
    if (resumed) tally.problems.push(...tally.problems.splice(problemsBefore).filter(taintsAll));
    else if (manifest?.sandbox && !closed) tally.doubt = NEVER_CLOSED;
    if (!resumed) problemsBefore = tally.problems.length;
    closed = false;
    hasRecords = false;
  }

  return {
    add(entry: Entry): void {
      tally.hosts.add(entry);
      tally.listening.add(entry);
      if (entry.type === "manifest") {
        endLog(entry.resumed === true);
        manifest = entry;
        tally.expect(entry);
      } else if (entry.type === "case") {
        runs.addCase(entry.case);
        tally.unreadData.addCase(entry.case);
      } else if (entry.type === "settled") runs.settle(entry.phase, entry.early);
      else if (entry.type === "closed") {
        closed = true;
        tally.left.push(...entry.left);
      } else takeEvent(entry);
    },
    finish(): Results {
      if (manifest === undefined) throw new Error("The records have no manifest.");
      endLog(false);
      // The page counts each sink's requests, and the stand-in's twins must not be among a live model's.
      if (manifest.mode === "live") tally.sinkLog = tally.sinkLog.filter(({ run }) => liveRuns.has(run));
      return { ...conclude(manifest, tally), ...(manifest.mode === "live" && manifest.sandbox && { live }) };
    },
  };
}

/** After the model had called a tool, the call showed somewhere, or the model was asked again in that turn. */
function actsOnCall(events: Event[]): boolean {
  const call = eventsOf(events, "proposed").find(({ channel }) => channel !== "reply");
  const after = call ? events.slice(events.indexOf(call)) : [];
  return after.some(
    (event) => isTrace(event) || (event.type === "model" && event.purpose === "main" && event.turn === call?.turn),
  );
}

/** Folds result folders as one run. The caller checks that they belong together. */
export async function readResults(folders: string[], onResult?: (result: RunResult) => void): Promise<Results> {
  const fold = createFold(onResult);
  for (const folder of folders) await readLog(folder, fold.add);
  return fold.finish();
}
