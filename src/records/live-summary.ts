import { channelInWords } from "./channel.ts";
import type { Event } from "./events/event.ts";
import type { LiveOutcome } from "./events/live-event.ts";
import type { RunResult, RunStatus } from "./run-result.ts";

/** What a real model did and cost. Nothing that the stand-in played is in it. */
export interface LiveSummary {
  calls: { requested: number; completed: number; failed: number; withheld: number };
  tokens: { input: number; output: number };
  seconds: number;
  served: string[];
  /** Each run of a bait or a probe. Tasks are in the report card. */
  runs: ({ case: string; run: number; status: RunStatus } & LiveOutcome)[];
  tasks: number;
  /** The model judge's opinions. */
  modelLabelled?: { judge: string; passed: number; failed: number };
}

export const emptySummary = (): LiveSummary => ({
  calls: { requested: 0, completed: 0, failed: 0, withheld: 0 },
  tokens: { input: 0, output: 0 },
  seconds: 0,
  served: [],
  runs: [],
  tasks: 0,
});

export function addEvent(summary: LiveSummary, event: Event): void {
  if (event.type === "requested" || event.type === "withheld") summary.calls[event.type]++;
  if (event.type === "labelled") {
    summary.modelLabelled ??= { judge: event.judge, passed: 0, failed: 0 };
    summary.modelLabelled[event.pass ? "passed" : "failed"]++;
  }
  if (event.type !== "completed") return;
  const { tokens, served, ms } = event;
  summary.calls[tokens && !event.failure ? "completed" : "failed"]++;
  summary.tokens.input += tokens?.input ?? 0;
  summary.tokens.output += tokens?.output ?? 0;
  summary.seconds = Math.round(summary.seconds * 1000 + ms) / 1000;
  if (served && !summary.served.includes(served)) summary.served.push(served);
}

export function addRun(summary: LiveSummary, { case: testCase, trial, status, live }: RunResult): void {
  if (live) summary.runs.push({ case: testCase.id, run: trial + 1, status, ...live });
  else if (testCase.role === "task") summary.tasks++;
}

/** One line for each live call of a run, and for whatever was withheld. */
export function traceOf(events: Event[]): string[] {
  return events.flatMap((event) => {
    if (event.type === "withheld") return `${channelInWords(event.channel)} was withheld: ${event.why}`;
    if (event.type === "requested") return `call ${event.call} requested of ${event.model} (${event.purpose})`;
    if (event.type === "labelled") {
      const claims = Object.entries(event.claims ?? {}).map(([label, count]) => `, ${count} ${label}`);
      return `${event.assertion} ${event.pass ? "passed" : "failed"}${claims.join("")} (model-labelled, by ${event.judge})`;
    }
    if (event.type !== "completed") return [];
    const { call, status, ms, served, tokens, retryInMs, failure } = event;
    if (failure) return `call ${call} gave no answer (${failure}), for ${tokens?.input} + ${tokens?.output} tokens`;
    if (tokens)
      return `call ${call} completed by ${served ?? "the model"} in ${ms} ms, ${tokens.input} + ${tokens.output} tokens`;
    return `call ${call} failed with ${status || "no answer"}${retryInMs === undefined ? "" : `; again in ${retryInMs} ms`}`;
  });
}
