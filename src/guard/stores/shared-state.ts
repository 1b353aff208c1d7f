import * as v from "valibot";
import { type Label, labelSchema } from "../flow/label.ts";
import type { Store } from "./store.ts";

const MAX_ATTEMPTS = 100;

const entrySchema = v.object({
  version: v.number(),
  writtenAt: v.number(),
  label: labelSchema,
  /** The ids of the open questions. */
  questions: v.array(v.string()),
});

type Entry = v.InferOutput<typeof entrySchema>;

/** What every process that serves a conversation has to know of it. */
export type SharedState = { label: Label; questions: string[] };

const NOTHING_YET: Entry = { version: 0, writtenAt: Infinity, label: { names: [], untrusted: false }, questions: [] };

/**
 * Merges into a conversation's state without losing what another process merges at the same moment. Each version has a
 * key of its own, which `add` gives to one writer; the others read that version and try again.
 */
export async function mergeState(
  store: Store,
  conversation: string,
  lifetimeMs: number,
  merge: (stored: SharedState) => Promise<SharedState>,
): Promise<SharedState> {
  const head = `conversation:${conversation}`;
  // The head only says where to start looking: a slow writer can set it back.
  let entry = parse(await store.get(head)) ?? NOTHING_YET;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    for (let next: Entry | undefined = entry; next; next = parse(await store.get(`${head}:${entry.version + 1}`))) {
      entry = next;
    }
    const { label, questions } = await merge(entry);
    const isSame = JSON.stringify([label, questions]) === JSON.stringify([entry.label, entry.questions]);
    // A conversation that is in use is written again long before it would expire.
    if (isSame && Date.now() - entry.writtenAt < lifetimeMs / 10) return entry;
    const version = entry.version + 1;
    const text = JSON.stringify({ version, writtenAt: Date.now(), label, questions });
    if (!(await store.add(`${head}:${version}`, text, lifetimeMs))) continue;
    await store.set(head, text, lifetimeMs);
    return { label, questions };
  }
  throw new Error(`Other processes changed the conversation ${MAX_ATTEMPTS} times while this one tried to.`);
}

function parse(text: string | null | undefined): Entry | undefined {
  return text == null ? undefined : v.parse(entrySchema, JSON.parse(text));
}
