/** A read that itself makes a guarded call would wait for itself, so the wait must end. */
const MAX_WAIT_MS = 2000;

/**
 * Orders the calls of one batch: those that bring data in finish before those that send data out are decided.
 * The outcome then does not depend on the order in which the model listed them.
 */
export class RunningCalls {
  readonly #calls = new Set<{ rank: number; done: Promise<unknown> }>();

  async track<Result>(rank: number, done: Promise<Result>): Promise<Result> {
    const call = { rank, done };
    this.#calls.add(call);
    try {
      return await done;
    } finally {
      this.#calls.delete(call);
    }
  }

  /** Resolves when every running call of a lower rank has ended. */
  before(rank: number): Promise<unknown> | undefined {
    const earlier: Promise<unknown>[] = [];
    for (const call of this.#calls) if (call.rank < rank) earlier.push(call.done);
    if (earlier.length === 0) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, MAX_WAIT_MS);
      Promise.allSettled(earlier).then(() => resolve(clearTimeout(timer)));
    });
  }
}
