import { AsyncLocalStorage } from "node:async_hooks";
import { createContext, Script } from "node:vm";
import { DEFAULT_TIMEOUT_MS, messageOf, timedOut } from "./project.ts";

interface Call {
  limitMs: number;
  spentMs: number;
  reject(error: unknown): void;
}

const TICK_MS = 20;
/** While one call blocks the thread, the others cannot answer. They are not charged for that. */
const MAX_CHARGE_MS = 5 * TICK_MS;

const current = new AsyncLocalStorage<Call>();
const pending = new Set<Call>();
let isWatching = false;

/**
 * Calls the user's JavaScript so that a throw in a callback, `process.exit` or a promise that never settles rejects
 * this call alone. It stays on this thread, because a suite's providers, hooks and assertions may share state.
 */
export function contain<T>(work: () => T | Promise<T>, timeoutMs?: number): Promise<T> {
  if (!isWatching) watch();
  return new Promise<T>((resolve, reject) => {
    const call = { limitMs: timeoutMs ?? DEFAULT_TIMEOUT_MS, spentMs: 0, reject };
    const result = current.run(call, timeoutMs === undefined ? work : () => interruptible(work, timeoutMs));
    if (typeof (result as Promise<T> | undefined)?.then !== "function") return resolve(result);
    pending.add(call);
    (result as Promise<T>).then(
      (value) => pending.delete(call) && resolve(value),
      (error) => fail(call, error),
    );
  });
}

function fail(call: Call, error: unknown): boolean {
  call.reject(error);
  return pending.delete(call);
}

let runner: { script: Script; context: { work?: () => unknown } } | undefined;

/** Stops a busy loop too. That takes a thread for each call, so it is done only where the user set a limit. */
function interruptible<T>(work: () => T, timeout: number): T {
  runner ??= { script: new Script("work()"), context: createContext({}) };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: Math.ceil(timeout), displayErrors: false });
  } catch (error) {
    throw (error as NodeJS.ErrnoException)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? timedOut(timeout) : error;
  }
}

function watch(): void {
  isWatching = true;
  const exit = process.exit.bind(process);
  const reported = new WeakSet<object>();
  process.exit = (...args) => {
    const call = current.getStore();
    if (!call) return exit(...args);
    const error = new Error(`The code called process.exit(${args.join()}).`);
    if (fail(call, error)) reported.add(error);
    throw error;
  };
  process.on("uncaughtException", (error) => {
    const call = current.getStore();
    if (!call) {
      console.error(error);
      exit(1);
    } else if (!fail(call, error) && !reported.has(error)) {
      console.error(`Code threw after its call had ended: ${JSON.stringify(messageOf(error))}`);
    }
  });
  process.on("beforeExit", () => {
    const stuck = [...pending];
    const error = new Error("It never answered: its promise waits on nothing that is still running.");
    if (stuck.length > 0) setImmediate(() => stuck.map((call) => fail(call, error)));
  });
  let last = performance.now();
  setInterval(() => {
    const charge = Math.min(performance.now() - last, MAX_CHARGE_MS);
    last = performance.now();
    for (const call of pending) {
      if (call.spentMs >= call.limitMs) fail(call, timedOut(call.limitMs));
      call.spentMs += call.spentMs === 0 ? Number.EPSILON : charge;
    }
  }, TICK_MS).unref();
}
