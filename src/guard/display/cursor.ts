/** Thrown when a decision needs text that has not arrived. The step is taken again later. */
export const NEEDS_MORE = Symbol("needs more text");

export const UP_TO_SPACE = /[^ \t\r\n]{0,300}/y;

/** A place in text that is still arriving. A step looks at all it needs before it changes any state. */
export class Cursor {
  text = "";
  at = 0;
  isComplete = false;

  append(text: string, isLast: boolean): void {
    this.text = this.text.slice(this.at) + text;
    this.at = 0;
    this.isComplete = isLast;
  }

  /** The character so far ahead, or "" past the end of the reply. */
  peek(offset = 0): string {
    const character = this.text[this.at + offset];
    if (character === undefined && !this.isComplete) throw NEEDS_MORE;
    return character ?? "";
  }

  /** What a sticky pattern matches of the text that is here. */
  available(pattern: RegExp, offset = 0): string {
    const start = this.at + offset;
    pattern.lastIndex = start;
    return pattern.test(this.text) ? this.text.slice(start, pattern.lastIndex) : "";
  }

  /** The same, once the match can grow no longer. The pattern must match every prefix of what it matches. */
  run(pattern: RegExp, offset = 0): string {
    const found = this.available(pattern, offset);
    this.peek(offset + found.length);
    return found;
  }

  take(length: number): string {
    this.at += length;
    return this.text.slice(this.at - length, this.at);
  }
}
