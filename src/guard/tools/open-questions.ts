import * as v from "valibot";
import type { Store } from "../stores/store.ts";
import { type ApprovalRequest, approvalRequestSchema } from "./approval-request.ts";

export const APPROVAL_LIFETIME_MS = 24 * 60 * 60 * 1000;
const MAX_OPEN = 100;

/** Where the store keeps one question. Its binding is there for as long as it can be answered. */
export type QuestionKeys = (id: string) => { binding: string; request: string };

/** The questions of one conversation that wait for an answer, as far as this request knows. */
export class OpenQuestions {
  open: readonly ApprovalRequest[];
  readonly keysOf: QuestionKeys;
  /** Asked by this request, and not yet listed in the store. */
  readonly #unlisted = new Set<string>();

  constructor(saved: readonly ApprovalRequest[], keysOf: QuestionKeys) {
    this.open = saved;
    this.keysOf = keysOf;
  }

  add(request: ApprovalRequest, replaces: (other: ApprovalRequest) => boolean): void {
    this.open = [...this.open.filter((other) => !replaces(other)), request].slice(-MAX_OPEN);
    this.#unlisted.add(request.id);
  }

  remove(id: string): void {
    this.open = this.open.filter((other) => other.id !== id);
  }

  /**
   * Joins these questions with those that the store lists, and leaves out the closed ones. One that both know is
   * looked up only if `isThorough`, since whoever answers a question takes it off the list.
   */
  async merge(store: Store, listed: readonly string[], isThorough: boolean): Promise<string[]> {
    const held = new Map(this.open.map((request) => [request.id, request]));
    const own = [...held.keys()].filter((id) => !listed.includes(id));
    const isNew = (id: string) => this.#unlisted.has(id);
    const find = async (id: string) => {
      const known = held.get(id);
      const isListed = !own.includes(id);
      if (known && isListed && !isThorough) return known;
      const keys = this.keysOf(id);
      if ((await store.get(keys.binding)) == null) return undefined;
      if (known && !isListed) await store.set(keys.request, JSON.stringify(known), APPROVAL_LIFETIME_MS);
      const text = known ? undefined : await store.get(keys.request);
      return text == null ? known : v.parse(approvalRequestSchema, JSON.parse(text));
    };
    const found = await Promise.all([...own.filter((id) => !isNew(id)), ...listed, ...own.filter(isNew)].map(find));
    for (const id of listed) this.#unlisted.delete(id);

    // Others may have been asked or answered here in the meantime.
    const isStillHeld = ({ id }: ApprovalRequest) => !held.has(id) || this.open.some((other) => other.id === id);
    const merged = found
      .filter((request) => request !== undefined)
      .filter(isStillHeld)
      .slice(-MAX_OPEN);
    const since = this.open.filter(({ id }) => !held.has(id) && !listed.includes(id));
    this.open = [...merged, ...since].slice(-MAX_OPEN);
    return merged.map(({ id }) => id);
  }
}
