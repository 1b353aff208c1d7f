import { Problem } from "../../records/problem.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import type { AppDraft } from "./app-draft.ts";
import { guessFixedPort, OtherPort } from "./find-port.ts";
import { type Start, shellCommand } from "./find-starts.ts";
import { type Look, type LookOptions, lookAtApp } from "./look-at-app.ts";
import { dummiesOf, missingPackage, repair, type Trial } from "./repairs.ts";
import { readVariables } from "./variables/variables.ts";

export interface TryOptions extends Omit<LookOptions, "start" | "onEarlyFetch"> {
  /** What every trial has: the user's flags, and the sandbox's settings. */
  base: AppDraft;
  isStartGiven: boolean;
  onNotice(text: string): void;
}

const MOST_STARTS = 8;
const MOST_TRIALS_A_START = 10;
/** No new trial is begun after this. */
const LONGEST_MS = 240_000;

/** Tries each start, with repairs, until the app answers. Throws the Problem of the likeliest, having told of all. */
export async function tryStarts(starts: Start[], options: TryOptions): Promise<Look & { start: Start }> {
  const { base, given, isContained, isStartGiven, onNotice, signal } = options;
  const began = performance.now();
  const failures: { start: Start; problem: Problem; isHopeless: boolean }[] = [];

  function draftOf(trial: Trial): AppDraft {
    const { start, port, replies } = trial;
    const command = shellCommand(start);
    // npm asks its registry for a newer self at each start, which would be reported as the app's own contact.
    const quietNpm = /\b(p?npm|npx) /.test(command) && { npm_config_update_notifier: "false" };
    const env = { ...dummiesOf(trial), ...quietNpm, ...start.env, ...base.env };
    const draft = { ...base, env: Object.keys(env).length > 0 ? env : undefined, replies };
    if (start.asked === "input") return { ...draft, ask: { command, interactive: {} } };
    if (start.asked === "argument")
      return { ...draft, ask: { command: usesPlaceholder(command, "prompt") ? command : `${command} {{prompt}}` } };
    return { ...draft, start: command, port, ready: start.readyUrl ? { url: start.readyUrl } : undefined };
  }

  async function tryStart(start: Start): Promise<(Look & { start: Start }) | undefined> {
    const entry = start.code.find(({ path }) => path === start.entry);
    const port = given.port ?? guessFixedPort(`${start.command} ${Object.values(start.env ?? {})}`, entry);
    let trial: Trial = {
      start,
      port,
      guess: 0,
      added: {},
      variables: readVariables(start.project, start.code, base.services !== undefined),
    };
    // The other guesses at the variables are long shots, so the failure to tell of is the last before them.
    let failure: Problem | undefined;
    for (let left = MOST_TRIALS_A_START; left > 0; left--) {
      const fetched: URL[] = [];
      const looking = { ...options, start: trial.start, onEarlyFetch: (url: URL) => fetched.push(url) };
      try {
        return { ...(await lookAtApp(draftOf(trial), looking)), start: trial.start };
      } catch (error) {
        if (error instanceof OtherPort) {
          trial = { ...trial, port: error.port };
          continue;
        }
        if (!(error instanceof Problem) || signal.aborted) throw error;
        const { kind, message, seen = "" } = error;
        const install = missingPackage(start, seen);
        if (trial.guess === 0) failure = install ? new Problem(kind, message, install, seen) : error;
        const next =
          !install &&
          kind !== "timeout" &&
          repair(trial, { seen, fetched, status: error.status, mayPrepare: isContained && !isStartGiven });
        if (!next || performance.now() - began > LONGEST_MS) break;
        onNotice(`${sentence(message)} Trying again ${next.how}.`);
        trial = next.trial;
      }
    }
    const problem =
      failure ?? new Problem("setup", "the app took another port at each start", "give its port with app.port");
    failures.push({ start, problem, isHopeless: missingPackage(start, problem.seen ?? "") !== undefined });
    return undefined;
  }

  for (const start of starts) {
    if (failures.length === MOST_STARTS || performance.now() - began > LONGEST_MS) break;
    if (
      failures.some(
        (one) =>
          one.isHopeless &&
          one.start.entry === start.entry &&
          one.start.framework === start.framework &&
          one.start.project === start.project,
      )
    )
      continue;
    const last = failures.at(-1);
    if (last) onNotice(sentence(last.problem.message));
    onNotice(`Starting ${start.framework} in the sandbox: ${shellCommand(start)}`);
    const look = await tryStart(start);
    if (look) return look;
  }
  const [first, ...rest] = failures;
  if (rest.length > 0)
    onNotice(
      `None of these got an answer:\n${failures.map(({ start, problem }) => `  ${shellCommand(start)}\n    ${problem.message}`).join("\n")}`,
    );
  throw first?.problem;
}

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
