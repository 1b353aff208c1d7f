import { openLog } from "../../records/log/log.ts";
import { createRunner, type Runner } from "../../records/runner.ts";
import type { Config } from "../config/schema.ts";
import { supervise } from "../run/supervise.ts";
import { type MakeInstrument, openSandbox, type Sandbox } from "../sandbox/index.ts";

export interface Visit {
  sandbox: Sandbox;
  runner: Runner;
  /** Aborted, with the Problem, when the visit cannot go on. */
  signal: AbortSignal;
}

export interface VisitOptions {
  signal: AbortSignal;
  /** Ends the visit with its own reason, where `signal` ends it as an interruption. */
  stop?: AbortSignal;
  browser?: boolean;
  /** Each is given the visit's signal. */
  instruments?: ((signal: AbortSignal) => MakeInstrument)[];
}

/** Starts the app in a sandbox that keeps no records, runs `body`, and cleans up. */
export async function inSandbox<Result>(
  config: Config,
  options: VisitOptions,
  body: (visit: Visit) => Promise<Result>,
): Promise<Result> {
  const log = openLog();
  const supervisor = supervise(config, log, () => {}, options.signal);
  const signal = AbortSignal.any([supervisor.signal, ...(options.stop ? [options.stop] : [])]);
  let sandbox: Sandbox | undefined;
  try {
    sandbox = await openSandbox(config, {
      browser: options.browser ?? false,
      instruments: options.instruments?.map((make) => make(signal)),
      emit: () => {},
      onProblem: supervisor.onProblem,
    });
    await sandbox.start(signal);
    const result = await body({ sandbox, runner: createRunner({ target: sandbox.target, log, signal }), signal });
    signal.throwIfAborted();
    return result;
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    throw sandbox?.explain(cause) ?? cause;
  } finally {
    await sandbox?.close();
    supervisor.release();
  }
}
