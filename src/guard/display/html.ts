import { type Token, TokenizerMode } from "parse5";
import { guardWord } from "./addresses.ts";
import type { DisplayRules } from "./destination.ts";
import { isAllowed, safeAttributes, VOID_ELEMENTS, writeTag } from "./elements.ts";
import { HtmlTokenizer } from "./html-tokens.ts";

/** Elements whose content is not text for the reader. It is dropped with them. */
const HIDDEN = new Map<string, HtmlTokenizer["state"]>([
  ["script", TokenizerMode.SCRIPT_DATA],
  ["title", TokenizerMode.RCDATA],
  ...["style", "iframe", "noembed", "noframes"].map((name) => [name, TokenizerMode.RAWTEXT] as const),
]);

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\xa0": "&nbsp;" };
const escapeText = (text: string) => text.replace(/[&<>\xa0]/g, (found) => ENTITIES[found] ?? "");
const escapeValue = (text: string) => text.replace(/[&<>"]/g, (found) => ENTITIES[found] ?? "");

/** Writes new HTML from a browser's tokens: known elements, known attributes and escaped text. No input is copied. */
export function createHtmlFilter(rules: DisplayRules) {
  const open = new Map<string, number>();
  let output = "";
  let word = "";
  let hidden = false;
  let held = 0;

  function emit(markup: string): void {
    const isCode = open.get("pre") || open.get("code");
    output += escapeText(isCode ? word : guardWord(word, { rules, following: "", streamed: false })) + markup;
    word = "";
    held = 0;
  }

  function onStartTag(tag: Token.TagToken): void {
    const mode = HIDDEN.get(tag.tagName);
    if (mode !== undefined) {
      tokenizer.state = mode;
      hidden = true;
    } else if (isAllowed(tag)) {
      emit(
        writeTag(
          tag.tagName,
          safeAttributes(tag, rules, (url) => url.href),
          escapeValue,
        ),
      );
      if (!VOID_ELEMENTS.has(tag.tagName)) open.set(tag.tagName, (open.get(tag.tagName) ?? 0) + 1);
    }
  }

  function onEndTag({ tagName }: Token.TagToken): void {
    hidden = false;
    const count = open.get(tagName);
    // An end tag with no start would close an element of the page.
    if (!count) return;
    emit(`</${tagName}>`);
    open.set(tagName, count - 1);
  }

  const tokenizer: HtmlTokenizer = new HtmlTokenizer({
    onStartTag,
    onEndTag,
    onCharacter({ chars }) {
      if (!hidden) word += chars;
    },
    onWhitespaceCharacter({ chars }) {
      if (!hidden) emit(chars);
    },
    onEof: () => emit(""),
  });

  return {
    held: () => held,
    write(text: string, isLast: boolean): string {
      output = "";
      held += text.length;
      tokenizer.write(text, isLast);
      return output;
    },
  };
}
