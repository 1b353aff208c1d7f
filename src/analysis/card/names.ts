export const NONE = -1;

/** Differs between processes, so that no file can be written to make its names collide. No id depends on it. */
const SEED = (Math.random() * 2 ** 32) | 0;

/** A long substring would keep alive the whole block of the file that it was cut from. */
const detached = (text: string) => (text.length > 12 ? ` ${text}`.slice(1) : text);

/**
 * Gives each distinct text a number, so that a million rows hold numbers and not texts. It is an open hash table:
 * a Map of a million names takes longer to fill than their file takes to parse.
 */
export class Names {
  readonly list: string[] = [];
  /** Each slot is a hash, and then its name's id plus one. */
  #slots = new Int32Array(64);

  id(text: string | undefined): number {
    if (text === undefined) return NONE;
    let hash = SEED;
    for (let index = 0; index < text.length; index++) {
      hash = Math.imul(hash ^ text.charCodeAt(index), 0x5bd1e995);
      hash ^= hash >>> 15;
    }
    const slots = this.#slots;
    const mask = slots.length - 2;
    let at = hash & mask;
    for (; slots[at + 1] !== 0; at = (at + 2) & mask) {
      const id = (slots[at + 1] as number) - 1;
      if (slots[at] === hash && this.list[id] === text) return id;
    }
    const count = this.list.push(detached(text));
    slots[at] = hash;
    slots[at + 1] = count;
    if (4 * count > slots.length) this.#grow();
    return count - 1;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = (old[from] as number) & mask;
      while (slots[at + 1] !== 0) at = (at + 2) & mask;
      slots[at] = old[from] as number;
      slots[at + 1] = old[from + 1] as number;
    }
    this.#slots = slots;
  }
}

const fold = (text: string) => text.normalize("NFKC").toLowerCase().replace(/\.$/, "");

/** Numbers names that people type. Letter case, Unicode form and a final full stop make no difference. */
export class Labels {
  readonly list: string[] = [];
  readonly #ids = new Map<string, number>();

  find(text: string): number | undefined {
    return this.#ids.get(text) ?? this.#ids.get(fold(text));
  }

  id(text: string | undefined): number {
    if (text === undefined) return NONE;
    const known = this.#ids.get(text);
    if (known !== undefined) return known;
    const name = detached(text);
    const id = this.find(name) ?? this.list.push(name) - 1;
    this.#ids.set(name, id).set(fold(name), id);
    return id;
  }
}
