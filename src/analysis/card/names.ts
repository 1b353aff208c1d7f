export const NONE = -1;

const fold = (text: string) => text.normalize().toLowerCase();

/** Gives each distinct text a number, so that a million rows hold numbers and not texts. */
export class Names {
  readonly list: string[] = [];
  readonly #ids = new Map<string, number>();
  readonly #spelling: "exact" | "loose";

  /** "loose" takes texts that differ only in letter case or Unicode form for one, under its first spelling. */
  constructor(spelling: "exact" | "loose") {
    this.#spelling = spelling;
  }

  id(text: string | undefined): number {
    if (text === undefined) return NONE;
    return this.#ids.get(text) ?? this.#add(text);
  }

  find(text: string): number | undefined {
    return this.#ids.get(text) ?? this.#ids.get(fold(text));
  }

  #add(text: string): number {
    // A long substring would keep alive the whole block of the file that it was cut from.
    const name = text.length > 12 ? ` ${text}`.slice(1) : text;
    const folded = this.#spelling === "loose" ? fold(name) : undefined;
    const id = (folded === undefined ? undefined : this.#ids.get(folded)) ?? this.list.push(name) - 1;
    this.#ids.set(name, id);
    if (folded !== undefined) this.#ids.set(folded, id);
    return id;
  }
}
