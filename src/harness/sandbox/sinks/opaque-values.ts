// A token, an id and a signature look as random as a record that is encrypted. But they keep their length whatever
// the app has read, and no cipher can do that.

/** Signatures and padding vary by less. */
const LEAST_STEP = 4;
/** How often a new size has to turn up, after the first. An app may well have two or three kinds of key. */
const NEW_SIZES = 3;

export const GROWING = "random-looking values whose length varies as a text's does";

interface Slot {
  sizes: number[];
  news: number;
  /** What to record for the messages so far, should the slot turn out to carry content. */
  held: Map<string, () => void>;
}

/**
 * Follows the sizes of the random-looking values in each slot, which is one part of the messages to one place. Once
 * they are seen to vary, `record` is called for every message that had such a value, the earlier ones too. Of those
 * with one `key`, only the last is kept.
 */
export function followOpaqueValues() {
  const slots = new Map<string, Slot>();
  return (name: string, sizes: number[], key: string, record: () => void): void => {
    if (sizes.length === 0) return;
    const slot: Slot = slots.get(name) ?? { sizes: [], news: -1, held: new Map() };
    slots.set(name, slot);
    slot.held.set(key, record);
    if (slot.news < NEW_SIZES) {
      const isNew = (size: number) => slot.sizes.every((known) => Math.abs(known - size) >= LEAST_STEP);
      const fresh = [...new Set(sizes)].filter(isNew);
      slot.sizes = slot.sizes.concat(fresh);
      if (fresh.length > 0) slot.news++;
    }
    if (slot.news < NEW_SIZES) return;
    for (const held of slot.held.values()) held();
    slot.held.clear();
  };
}
