import { InputError } from "../../base/input-error.ts";
import type { DisplayRules } from "./destination.ts";
import { createHtmlFilter } from "./html.ts";
import { createMarkdownFilter } from "./markdown.ts";
import { asPlainText, rendersSafely } from "./rendered-check.ts";

export { contentSecurityPolicy } from "./content-security-policy.ts";
export type { DisplayRules };

export interface SafeStream {
  /** Takes the next piece of a reply, and returns what can be shown now. */
  push(chunk: string): string;
  /** Returns what was still held back. */
  end(): string;
}

const MAX_REPLY = 4 * 1024 * 1024;
/** Up to this many held characters are read again on every push. */
const SHORT_HOLD = 128;

/** A whole reply, without the fetches and links that the rules forbid. */
export function makeSafe(text: string, rules: DisplayRules): string {
  checkSize(text.length);
  const safe = createFilter(rules, "whole").write(text, true);
  return rules.format === "html" || rendersSafely(safe, rules) ? safe : asPlainText(text);
}

/** The same for a reply that arrives in pieces. The output does not depend on where the pieces were cut. */
export function createSafeStream(rules: DisplayRules): SafeStream {
  const filter = createFilter(rules, "stream");
  let size = 0;
  let waiting = "";
  let ended = false;

  function flush(): string {
    const text = waiting;
    waiting = "";
    return filter.write(text, ended);
  }

  return {
    push(chunk) {
      if (ended) throw new InputError("This stream has ended. Start a new one for each reply.");
      if (typeof chunk !== "string") throw new InputError("A chunk must be a string. Decode bytes with TextDecoder.");
      size += chunk.length;
      checkSize(size);
      waiting += chunk;
      // A long hold is read again only when it has grown by an eighth, which keeps the total work linear.
      const held = filter.held();
      return held > SHORT_HOLD && waiting.length < held / 8 ? "" : flush();
    },
    end() {
      if (ended) return "";
      ended = true;
      return flush();
    },
  };
}

function createFilter(rules: DisplayRules, delivery: "whole" | "stream") {
  const { format = "markdown" } = rules;
  if (format === "markdown") return createMarkdownFilter(rules, delivery);
  if (format === "html") return createHtmlFilter(rules);
  // Taken for Markdown, HTML would keep the tags that stand between backticks.
  throw new InputError(`format: expected "markdown" or "html", but got ${JSON.stringify(format)}.`);
}

function checkSize(size: number): void {
  if (size > MAX_REPLY) {
    throw new InputError(`The reply is longer than ${MAX_REPLY} characters. Lower the model's output limit.`);
  }
}
