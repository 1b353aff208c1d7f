import { JOINER } from "./addresses.ts";
import { CodeBlocks } from "./code-blocks.ts";
import { Cursor } from "./cursor.ts";
import { type DisplayRules, misleadsWhenCut, spell, spellUncuttable } from "./destination.ts";

/** What may be open in some renderer's reading of the text since the last blank line. */
function newParagraph() {
  return {
    /** An HTML block, whose text reaches the browser as it is. */
    mayBeHtml: false,
    /** An image, so that any destination may be fetched. */
    mayBeImage: false,
    /** Renderers may pair its backticks differently. */
    unclearSpans: false,
    openBrackets: 0,
    hasEscapedBracket: false,
    /** The emphasis and maths marks seen outside code. */
    marks: "",
  };
}

/** What the Markdown filter remembers. Each flag errs towards the reading that would do harm. */
export class MarkdownState {
  readonly cursor = new Cursor();
  readonly blocks = new CodeBlocks();
  readonly rules: DisplayRules;
  readonly streamed: boolean;
  paragraph = newParagraph();
  /** Where the next character stands: first in a line, where a nested block could start, in text, or in sure code. */
  place: "line" | "block" | "text" | "code" = "line";
  /** Whether the next character is the first of a block's content. */
  leads = false;
  /** The characters left in what is probably a code span. */
  spanLeft = 0;
  /** Whether this line is probably in a code block, though not surely. */
  lineLooksLikeCode = false;
  /** A `[` began a line and is still open, so `]:` would define a reference. */
  mayDefine = false;
  inFootnoteLabel = false;
  /** The last character written in text. */
  previous = "";
  /** A bare URL runs on to the next space, and swallows a backtick on its way. */
  mayBeInUrl = false;
  /** A maths block may be open, inside which a fence is none. */
  hasMaths = false;
  /** After an inline `<code>` or `<kbd>`, marked stops escaping text. */
  hasRawElement = false;
  /** An image may take its URL from a definition, before or after it. */
  hasReferenceImage = false;
  /** Defined destinations that were judged as links only. */
  linkDefinitions: string[] = [];

  constructor(rules: DisplayRules, streamed: boolean) {
    this.rules = rules;
    this.streamed = streamed;
  }

  /** In code an escape would show, so markup is broken invisibly there. Both ways are safe in any place. */
  get looksLikeCode(): boolean {
    return this.spanLeft > 0 || this.lineLooksLikeCode;
  }

  /** Put before a punctuation mark, this keeps it from being markup. */
  get breaker(): string {
    return this.looksLikeCode ? JOINER : "\\";
  }

  endParagraph(): void {
    this.paragraph = newParagraph();
  }

  spell(url: URL): string {
    return this.streamed && misleadsWhenCut(url, this.rules) ? spellUncuttable(url) : spell(url);
  }
}
