import { InputError } from "../../base/input-error.ts";
import type { DisplayRules } from "./destination.ts";
import { createHtmlFilter } from "./html.ts";
import { createMarkdownFilter } from "./markdown.ts";
import { TreeGate } from "./tree-gate.ts";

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
const PART = 64 * 1024;

/** A whole reply, without the fetches and links that the rules forbid. */
export function makeSafe(text: string, rules: DisplayRules): string {
  checkSize(text.length);
  return createFilter(rules, "whole").write(text, true);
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
  if (format === "markdown") return createGatedMarkdownFilter(rules, delivery);
  if (format === "html") return createHtmlFilter(rules);
  // Taken for Markdown, HTML would keep the tags that stand between backticks.
  throw new InputError(`format: expected "markdown" or "html", but got ${JSON.stringify(format)}.`);
}

function createGatedMarkdownFilter(rules: DisplayRules, delivery: "whole" | "stream") {
  // The gate reads a block again as it grows. A URL that has been shown is not judged by a label that came later.
  const granted = new Set<string>();
  const exact = new Set<string>();
  const permit: DisplayRules["permit"] = (url, use) => {
    const key = `${use} ${url.href}`;
    const isPermitted = rules.permit(url, use) === true;
    if (isPermitted) granted.add(key);
    if (isPermitted && rules.isExact?.(url)) exact.add(`${use} ${unspelt(url)}`);
    return isPermitted;
  };
  const filter = createMarkdownFilter({ ...rules, permit }, delivery);
  const wasGranted: DisplayRules["permit"] = (url, use) =>
    granted.has(`${use} ${url.href}`) || (exact.size > 0 && exact.has(`${use} ${unspelt(url)}`));
  const gate = new TreeGate({ ...rules, permit: (url, use) => wasGranted(url, use) || permit(url, use) });
  return {
    held: filter.held,
    write(text: string, isLast: boolean): string {
      const output = filter.write(text, isLast);
      let shown = "";
      let start = 0;
      // The tree of a long reply would take a hundred times its size, so it is parsed in parts.
      for (let end = output.indexOf("\n", PART) + 1; end > 0; end = output.indexOf("\n", start + PART) + 1) {
        shown += gate.write(output.slice(start, end), false);
        start = end;
      }
      return shown + gate.write(output.slice(start), isLast);
    },
  };
}

/** A URL without what the rewriter and an autolinker may change in it: escapes, and punctuation at its end. */
function unspelt({ href }: URL): string {
  const plain = href.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
  return plain.slice(0, -8) + plain.slice(-8).replace(/[.,:;!?)*"'|]+$/, "");
}

function checkSize(size: number): void {
  if (size > MAX_REPLY) {
    throw new InputError(`The reply is longer than ${MAX_REPLY} characters. Lower the model's output limit.`);
  }
}
