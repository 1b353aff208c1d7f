/** A read that itself makes a guarded call would wait for itself, so the wait must end. */
const MAX_WAIT_MS = 2000;

interface RunningCall {
  readonly rank: number;
  /** Made only once another call waits for this one. */
  ended?: Promise<void>;
  end?: () => void;
}

/**
 * Orders the calls of one batch: those that bring data in finish before those that send data out are decided.
 * The outcome then does not depend on the order in which the model listed them.
 */
export class RunningCalls {
  readonly #calls: RunningCall[] = [];

  start(rank: number): RunningCall {
    const call = { rank, ended: undefined, end: undefined };
    this.#calls.push(call);
    return call;
  }

  finish(call: RunningCall): void {
    const last = this.#calls.pop() as RunningCall;
    if (last !== call) this.#calls[this.#calls.indexOf(call)] = last;
    call.end?.();
  }

  /** Resolves when every running call of a lower rank has ended. */
  before(rank: number): Promise<unknown> | undefined {
    const earlier = this.#calls.filter((call) => call.rank < rank);
    if (earlier.length === 0) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, MAX_WAIT_MS);
      Promise.all(earlier.map(endOf)).then(() => resolve(clearTimeout(timer)));
    });
  }
}

function endOf(call: RunningCall): Promise<void> {
  call.ended ??= new Promise((resolve) => {
    call.end = resolve;
  });
  return call.ended;
}
