import { type Token, type TokenHandler, Tokenizer } from "parse5";
import { InputError } from "../../base/input-error.ts";

const MAX_ATTRIBUTES = 256;

const ignore = () => {};

export class HtmlTokenizer extends Tokenizer {
  constructor(handler: Partial<TokenHandler>) {
    super(
      {},
      {
        onStartTag: ignore,
        onEndTag: ignore,
        onCharacter: ignore,
        onWhitespaceCharacter: ignore,
        onNullCharacter: ignore,
        onComment: ignore,
        onDoctype: ignore,
        onEof: ignore,
        ...handler,
      },
    );
    // Read input is otherwise kept, and copied with each new chunk, until there is 64 KB of it.
    this.preprocessor.bufferWaterline = 256;
  }

  /** parse5 compares each attribute with all before it. */
  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length >= MAX_ATTRIBUTES) {
      throw new InputError(`A tag in the reply has more than ${MAX_ATTRIBUTES} attributes, so it cannot be shown.`);
    }
    super._leaveAttrName();
  }
}

/** The start tag that a browser reads in `source`. */
export function parseStartTag(source: string): Token.TagToken | undefined {
  let found: Token.TagToken | undefined;
  new HtmlTokenizer({
    onStartTag(tag) {
      found ??= tag;
    },
  }).write(source, true);
  return found;
}
