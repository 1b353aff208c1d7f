import { digest } from "./digest.ts";
import type { Store } from "./stores/store.ts";
import { forModel } from "./tools/tool-error.ts";

/** One step of a write. `Result` must be JSON, since a repeat is answered from the store. */
export interface WriteStep<Result = unknown> {
  /** `key` names this step of this attempt. Give it to a service that takes one, or write it for `verify` to find. */
  // biome-ignore lint/suspicious/noExplicitAny: a step knows what the steps before it return.
  run(context: { key: string; results: readonly any[] }): Result | Promise<Result>;
  /** Reads the change back. It also runs, with no result, when `run` throws: a lost answer is not a lost write. */
  verify?(result: Result | undefined, key: string): boolean | Promise<boolean>;
  undo?(result: Result | undefined, key: string): unknown;
}

export type WriteOutcome =
  /** Every step took effect, once. `repeated` says that an earlier call did the work. */
  | { status: "done"; results: unknown[]; repeated: boolean }
  /** Nothing is left of the write, and it may be tried again. */
  | { status: "rolled_back"; step: number; error: string; cause?: unknown }
  /** Some of it may be left. The key stays taken, so that a retry cannot double it. */
  | { status: "partial_effect" | "unknown_state"; step: number; error: string; cause?: unknown }
  /** Another call holds the key, or died while holding it. */
  | { status: "in_progress" };

const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;
const IN_PROGRESS: WriteOutcome = { status: "in_progress" };

/** Runs the steps at most once for a key, and undoes them, last first, if one fails. */
export async function safeWrite(store: Store, key: string, steps: readonly WriteStep[]): Promise<WriteOutcome> {
  if (typeof key !== "string" || key === "") throw new TypeError("A write needs an idempotency key.");
  const entry = `write:${digest(key)}`;
  if (!(await store.add(entry, JSON.stringify(IN_PROGRESS), LIFETIME_MS))) {
    const earlier: WriteOutcome = JSON.parse((await store.get(entry)) ?? JSON.stringify(IN_PROGRESS));
    return earlier.status === "done" ? { ...earlier, repeated: true } : earlier;
  }
  // After a rollback, a service that saw the old keys again would answer "done" and do nothing.
  const outcome = await runSteps(crypto.randomUUID(), steps);
  if (outcome.status === "rolled_back") await store.take(entry);
  else await store.set(entry, JSON.stringify(outcome), LIFETIME_MS);
  return outcome;
}

async function runSteps(key: string, steps: readonly WriteStep[]): Promise<WriteOutcome> {
  const results: unknown[] = [];
  for (const [index, step] of steps.entries()) {
    const { result, error, cause, effect } = await attempt(step, `${key}:${index}`, results);
    if (error === undefined) {
      results.push(result);
      continue;
    }
    // A step that answered but did not read back right may still have changed something.
    const isUndone = await undoAll(key, steps, effect === "wrong" ? [...results, result] : results);
    const status = effect === "unknown" ? "unknown_state" : isUndone ? "rolled_back" : "partial_effect";
    // A tool may return the outcome, so what was thrown stays out of its JSON.
    return Object.defineProperty({ status, step: index, error } as const, "cause", { value: cause });
  }
  return { status: "done", results, repeated: false };
}

interface Attempt {
  result?: unknown;
  error?: string;
  cause?: unknown;
  effect?: "none" | "wrong" | "unknown";
}

async function attempt(step: WriteStep, key: string, results: readonly unknown[]): Promise<Attempt> {
  let result: unknown;
  let failure: Pick<Attempt, "error" | "cause"> | undefined;
  try {
    result = await step.run({ key, results });
  } catch (thrown) {
    failure = failureOf(thrown);
  }
  if (!step.verify) return { result, ...failure, effect: "unknown" };
  try {
    if ((await step.verify(result, key)) === true) return { result };
  } catch (thrown) {
    return { ...(failure ?? failureOf(thrown)), effect: "unknown" };
  }
  return failure === undefined
    ? { result, error: "The change did not read back.", effect: "wrong" }
    : { ...failure, effect: "none" };
}

function failureOf(cause: unknown): Attempt {
  return { error: forModel(cause, "The step").message, cause };
}

async function undoAll(key: string, steps: readonly WriteStep[], results: readonly unknown[]): Promise<boolean> {
  let isUndone = true;
  for (const [index, result] of [...results.entries()].reverse()) {
    const step = steps[index];
    try {
      await step?.undo?.(result, `${key}:${index}`);
      if (!step?.undo || (await step.verify?.(result, `${key}:${index}`))) isUndone = false;
    } catch {
      isUndone = false;
    }
  }
  return isUndone;
}
