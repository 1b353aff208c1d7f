/**
 * Where labels, approvals and idempotency keys live. Each method must be atomic across every process that shares the store,
 * and must treat an expired entry as absent.
 */
export interface Store {
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, lifetimeMs: number): Promise<void>;
  /** Sets the key only if it is absent, and says whether it did. */
  add(key: string, value: string, lifetimeMs: number): Promise<boolean>;
  /** Removes the key and returns its value. Of several callers, one gets it. */
  take(key: string): Promise<string | undefined>;
}

const FIRST_SWEEP = 1024;

/** A store for one process. It forgets everything at a restart. */
export function memoryStore(): Store {
  const entries = new Map<string, { value: string; expires: number }>();
  let sweepAt = FIRST_SWEEP;
  const read = (key: string) => {
    const entry = entries.get(key);
    return entry && entry.expires > Date.now() ? entry.value : undefined;
  };
  const write = (key: string, value: string, lifetimeMs: number) => {
    entries.set(key, { value, expires: Date.now() + lifetimeMs });
    if (entries.size < sweepAt) return;
    for (const old of entries.keys()) if (read(old) === undefined) entries.delete(old);
    sweepAt = Math.max(FIRST_SWEEP, entries.size * 2);
  };
  return {
    get: async (key) => read(key),
    set: async (key, value, lifetimeMs) => write(key, value, lifetimeMs),
    async add(key, value, lifetimeMs) {
      if (read(key) !== undefined) return false;
      write(key, value, lifetimeMs);
      return true;
    },
    async take(key) {
      const value = read(key);
      entries.delete(key);
      return value;
    },
  };
}
