import { decode } from "./commonmark.ts";
import { NEEDS_MORE } from "./cursor.ts";
import type { DisplayRules } from "./destination.ts";
import { diagramCanFetch, namesDiagram } from "./diagrams.ts";
import { readInline } from "./markdown-inline.ts";
import { MarkdownState } from "./markdown-state.ts";

const REST_OF_LINE = /[^\r\n]*/y;
/** All that can stand between the start of a line and a block's content, and more. */
const PREFIX = /(?:[^\S\r\n]|[>*+\-\d.):]){0,1000}/y;
const FENCE_HEAD = /[ \t>`~]*/y;
const FENCE_MARKS = /`+|~+/y;

/**
 * Markdown can name a URL in four ways only: after `](`, after `]:`, after `<`, and bare. Each is parsed where it
 * stands, then rewritten in a form that has one reading, or broken. Only what is surely code is copied unread.
 */
export function createMarkdownFilter(rules: DisplayRules, delivery: "whole" | "stream") {
  const state = new MarkdownState(rules, delivery === "stream");
  const { cursor, blocks } = state;
  let followsBlank = true;
  let isBlank = true;

  function step(): string {
    const next = cursor.peek();
    if (state.place === "line" && blocks.fence) return startFencedLine();
    if (next === "\n" || next === "\r") return endLine();
    if (state.place === "code") return cursor.take(cursor.available(REST_OF_LINE).length);
    if (state.place !== "text") return startBlock();
    const start = cursor.at;
    const inSpan = state.spanLeft > 0;
    const output = readInline(state);
    if (inSpan) state.spanLeft -= cursor.at - start;
    state.leads = false;
    const isInCode = (inSpan || output.startsWith("`")) && !state.paragraph.unclearSpans;
    if (/[ \t]$/.test(output)) state.mayBeInUrl = false;
    else if (!isInCode) state.mayBeInUrl ||= /:\/\/|www\.|@/i.test(output);
    state.previous = output.at(-1) ?? "";
    return output;
  }

  function endLine(): string {
    const ending = cursor.take(cursor.peek() === "\r" && cursor.peek(1) === "\n" ? 2 : 1);
    if (isBlank) state.endParagraph();
    followsBlank = isBlank;
    isBlank = true;
    state.place = "line";
    state.spanLeft = 0;
    state.mayBeInUrl = false;
    state.previous = "";
    return ending;
  }

  function startFencedLine(): string {
    const head = cursor.run(FENCE_HEAD);
    const role = blocks.classify(head, cursor.peek(head.length));
    if (role === "unclear" || mayEndMaths() || !blocks.isFenced()) {
      blocks.doubt();
      state.lineLooksLikeCode = true;
      return "";
    }
    if (role === "close") blocks.fence = undefined;
    isBlank = false;
    state.place = "code";
    state.endParagraph();
    return "";
  }

  function mayEndMaths(): boolean {
    return state.hasMaths && cursor.run(REST_OF_LINE).includes("$$");
  }

  function startBlock(): string {
    const run = cursor.run(PREFIX);
    const prefix = run.slice(0, run.search(/(?<![^\s>])[^\s>]*$/));
    const next = cursor.peek(prefix.length);
    const marks = next === "`" || next === "~" ? cursor.run(FENCE_MARKS, prefix.length) : "";
    const info = marks.length >= 3 ? cursor.run(REST_OF_LINE, prefix.length + marks.length) : undefined;
    const opensFence = info !== undefined && !(next === "`" && info.includes("`"));
    const isDrawn = opensFence && namesDiagram(decode(info));
    const mayFetch = isDrawn && !isHarmlessDiagram(prefix, marks, info);

    if (state.place === "line" && !(/^ *$/.test(run) && /^[\r\n]?$/.test(next))) {
      const mayBeIndented = !mayFetch && !state.mayDefine && !(/^\s/.test(run) && mayEndMaths());
      isBlank = false;
      const indent = /^\s*/.exec(run)?.[0] ?? "";
      blocks.startLine(indent.replace(/^\t/, "    "), followsBlank);
      if (mayBeIndented && blocks.isIndented(indent)) {
        state.place = "code";
        return "";
      }
    }
    if (opensFence) {
      const isPlain =
        state.place === "line" && !state.paragraph.mayBeHtml && !state.mayDefine && !/[|\u2028\u2029]/.test(info);
      if (!isPlain) blocks.doubt();
      blocks.open(prefix, marks);
      if (blocks.inDoubt) state.lineLooksLikeCode = !state.lineLooksLikeCode;
      state.place = "text";
      const opening = cursor.take(prefix.length + marks.length);
      if (!mayFetch) return opening;
      cursor.take(info.length);
      return `${opening}text`;
    }
    // A prefix as long as the limit may go on.
    state.place = run.length === 1000 && prefix !== "" ? "block" : "text";
    state.leads = true;
    return cursor.take(prefix.length);
  }

  /** A diagram is held to its end, since its first line cannot be taken back. */
  function isHarmlessDiagram(prefix: string, marks: string, info: string): boolean {
    if (blocks.inDoubt) return false;
    const start = cursor.at + prefix.length + marks.length + info.length;
    const end = cursor.text.indexOf(marks.slice(0, 3), start);
    if (end < 0) {
      if (!cursor.isComplete) throw NEEDS_MORE;
      return !diagramCanFetch(cursor.text.slice(start));
    }
    const source = cursor.text.slice(start, end);
    const closes = cursor.run(REST_OF_LINE, end - cursor.at).replace(/ {1,80}$/, "") === marks;
    return closes && source.endsWith(`\n${prefix.replace(/[^> ]/g, " ")}`) && !diagramCanFetch(source);
  }

  return {
    held: () => cursor.text.length - cursor.at,
    write(text: string, isLast: boolean): string {
      cursor.append(text, isLast);
      let output = "";
      try {
        while (cursor.at < cursor.text.length) {
          const piece = step();
          blocks.record(piece);
          output += piece;
        }
      } catch (thrown) {
        if (thrown !== NEEDS_MORE) throw thrown;
      }
      return output;
    },
  };
}
