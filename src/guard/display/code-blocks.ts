import { commonmark } from "./commonmark.ts";

interface Fence {
  marker: string;
  /** What each line of the block must begin with. */
  margin: string;
  isCode?: boolean;
}

const PLAIN_MARGIN = /^(?:> )* *(?:(?:[-+*]|\d{1,9}[.)]) {1,3})?$/;
/** The parser may read this many characters for each one of the reply. */
const PARSE_ALLOWANCE = 8;

/**
 * Knows which lines every renderer shows as code. A line counts only if markdown-it's tree has it in a code block and
 * the block has a shape on which renderers agree. After a fence that they may read differently, no line counts.
 */
export class CodeBlocks {
  fence: Fence | undefined;
  inDoubt = false;
  /** The output since the last line at which no block was open. */
  #section = "";
  #allowance = 65_536;
  #inIndentedCode = false;
  #hadIndentedCode = false;

  record(output: string): void {
    this.#section += output;
    this.#allowance += output.length * PARSE_ALLOWANCE;
  }

  /** Call for each line outside a fence that is not blank. */
  startLine(indent: string, followsBlank: boolean): void {
    if (!indent.startsWith("    ")) this.#inIndentedCode = false;
    if (followsBlank && indent === "") this.#section = "";
  }

  open(prefix: string, marker: string): void {
    if (!PLAIN_MARGIN.test(prefix)) this.inDoubt = true;
    // After indented code, remark starts no list at a number other than 1.
    if (this.#hadIndentedCode && /\d| {4}/.test(prefix)) this.inDoubt = true;
    if (!this.inDoubt) this.fence = { marker, margin: prefix.replace(/[^> ]/g, " ") };
  }

  doubt(): void {
    this.inDoubt = true;
    this.fence = undefined;
  }

  /** What a line is to the open fence. `head` is its leading spaces, quote marks and fence marks; `next` follows it. */
  classify(head: string, next: string): "content" | "close" | "unclear" {
    const { margin, marker } = this.fence as Fence;
    const endsHere = next === "" || next === "\n" || next === "\r";
    if (!head.startsWith(margin)) return endsHere && head.trimEnd() === margin.trimEnd() ? "content" : "unclear";
    const rest = head.slice(margin.length);
    if (!rest.trimStart().startsWith(marker) || rest.startsWith("    ")) return "content";
    if (!endsHere) return /\w/.test(next) ? "content" : "unclear";
    const closes = margin === "" ? /^ *(?:`+|~+) *$/ : /^(?:`+|~+) *$/;
    return closes.test(rest) ? "close" : "unclear";
  }

  /** Whether the line that comes next lies in the open fence. */
  isFenced(): boolean {
    const fence = this.fence as Fence;
    if (fence.isCode === undefined) {
      const blocks = this.#lastBlocks(fence.margin);
      fence.isCode = blocks.at(-1) === "fence" && (fence.margin === "" || !blocks.includes("code_block"));
    }
    return fence.isCode;
  }

  /** Whether a line with this indentation lies in indented code. Renderers differ on that in lists and footnotes. */
  isIndented(indent: string): boolean {
    if (this.inDoubt || !/^(?: {4}|\t)/.test(indent)) return false;
    if (this.#inIndentedCode) return true;
    const blocks = this.#lastBlocks("    ");
    const isCode = blocks.at(-1) === "code_block";
    // It counts here also where it is not sure enough to be copied, or where the parser's allowance has run out.
    this.#hadIndentedCode ||= isCode || blocks.length === 0;
    this.#inIndentedCode =
      isCode &&
      !blocks.includes("list_item_open") &&
      /^$|\n *\r?\n$/.test(this.#section.slice(-80)) &&
      !/\]:|^ *(?:[-+*>]|\d+[.)])/m.test(this.#section);
    return this.#inIndentedCode;
  }

  #lastBlocks(margin: string): string[] {
    const section = this.#section;
    if (section.length > this.#allowance) return [];
    this.#allowance -= section.length;
    const parser = commonmark();
    const tokens: Parameters<typeof parser.block.parse>[3] = [];
    parser.block.parse(`${section.replace(/\r\n?/g, "\n")}${margin}x`, parser, {}, tokens);
    return tokens.filter(({ nesting }) => nesting >= 0).map(({ type }) => type);
  }
}
