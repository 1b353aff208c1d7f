import type { Store } from "./changed-stores.ts";

/** In a text, a call's name may stand this many lines above its arguments. */
export const LINES_ABOVE = 3;

export const entriesOf = ({ rows, text }: Pick<Store, "rows" | "text">): string[] => rows ?? text.split("\n");

/** The rows or lines that a store has gained, each with what stands round it. */
export function gainedBy(store: Store, earlier: string[]): { entry: string; around: string }[] {
  const left = new Map<string, number>();
  for (const entry of earlier) left.set(entry, (left.get(entry) ?? 0) + 1);
  let above: string[] = [];
  return entriesOf(store).flatMap((entry) => {
    const copies = left.get(entry) ?? 0;
    left.set(entry, copies - 1);
    const around = [...above, entry].join("\n");
    above = store.rows || copies > 0 ? [] : [...above, entry].slice(-LINES_ABOVE);
    return copies > 0 ? [] : { entry, around };
  });
}
