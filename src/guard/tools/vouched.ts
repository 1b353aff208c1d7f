/** The kind of value that the user wrote in a message of their own. */
const TYPED = "typed";

/** Scripts that put no space between a word and what follows it. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}，。、：；！？（）「」『』`;
const STARTS_A_WORD = new RegExp(String.raw`(?:^|[\s([<,;${UNSPACED}]|:(?=['"]))['"‘“„«\x60]*$`, "u");
const ENDS_A_WORD = new RegExp(String.raw`^['"’”“»\x60)\]>.,;:!?]*(?:$|[\s${UNSPACED}])|^[,;](?!\d)`, "u");
const LOOK_AROUND = 8;

/** The values that the app stands behind in one conversation, by kind. */
export class Vouched {
  readonly #typed: Set<string>;
  readonly #values: Map<string, Set<string>>;

  constructor(typed: readonly string[] = [], values: readonly [string, string[]][] = []) {
    this.#typed = new Set(typed);
    this.#values = new Map(values.map(([kind, list]) => [kind, new Set(list)]));
  }

  addMessage(text: string): void {
    this.#typed.add(text);
  }

  add(kind: string, values: readonly unknown[]): void {
    const known = this.#values.get(kind) ?? new Set();
    for (const value of values) if (isWhole(value)) known.add(String(value));
    this.#values.set(kind, known);
  }

  has(kind: string, value: unknown): boolean {
    if (!isWhole(value)) return false;
    if (this.#values.get(kind)?.has(String(value))) return true;
    return kind === TYPED && [...this.#typed].some((message) => holdsWhole(message, String(value)));
  }

  hasAny(value: unknown): boolean {
    return [TYPED, ...this.#values.keys()].some((kind) => this.has(kind, value));
  }

  save(): { typed: string[]; vouched: [string, string[]][] } {
    return { typed: [...this.#typed], vouched: [...this.#values].map(([kind, values]) => [kind, [...values]]) };
  }
}

function isWhole(value: unknown): value is string | number {
  return typeof value === "number" || (typeof value === "string" && value.trim() !== "");
}

/** Whole words only: a user who typed jim.bob@example.test has not typed bob@example.test. */
function holdsWhole(message: string, value: string): boolean {
  // Matches that overlap are skipped, which keeps the search linear and can only cost a question.
  for (let start = message.indexOf(value); start >= 0; start = message.indexOf(value, start + value.length)) {
    const end = start + value.length;
    const before = `${start > LOOK_AROUND ? "x" : ""}${message.slice(Math.max(0, start - LOOK_AROUND), start)}`;
    const after = `${message.slice(end, end + LOOK_AROUND)}${end + LOOK_AROUND < message.length ? "x" : ""}`;
    if (STARTS_A_WORD.test(before) && ENDS_A_WORD.test(after)) return true;
  }
  return false;
}
