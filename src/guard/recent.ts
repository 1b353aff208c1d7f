const MAX_CONVERSATIONS = 50_000;

/** One fact about each of the conversations that changed last. */
export class Recent<Value> {
  // Two generations, since a Map that is emptied from its front gets slow to step through.
  #newer = new Map<string, Value>();
  #older = new Map<string, Value>();

  get(key: string): Value | undefined {
    return this.#newer.get(key) ?? this.#older.get(key);
  }

  set(key: string, value: Value): void {
    this.#newer.set(key, value);
    if (this.#newer.size < MAX_CONVERSATIONS) return;
    this.#older = this.#newer;
    this.#newer = new Map();
  }
}
