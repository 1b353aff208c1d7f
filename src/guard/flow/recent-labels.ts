import type { Label } from "./label.ts";

const MAX_CONVERSATIONS = 50_000;

/** The labels of the conversations that tightened last, so that opening one again cannot loosen it. */
export class RecentLabels {
  // Two generations, since a Map that is emptied from its front gets slow to step through.
  #newer = new Map<string, Label>();
  #older = new Map<string, Label>();

  get(key: string): Label | undefined {
    return this.#newer.get(key) ?? this.#older.get(key);
  }

  set(key: string, label: Label): void {
    this.#newer.set(key, label);
    if (this.#newer.size < MAX_CONVERSATIONS) return;
    this.#older = this.#newer;
    this.#newer = new Map();
  }
}
