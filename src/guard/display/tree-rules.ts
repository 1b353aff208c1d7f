import type { Token } from "markdown-it";
import type { Token as Html } from "parse5";
import { decode } from "./commonmark.ts";
import { type DisplayRules, permitted, staysOnSite } from "./destination.ts";
import { diagramCanFetch, namesDiagram } from "./diagrams.ts";
import { isAllowed, isHarmlessAlone, safeAttributes } from "./elements.ts";
import { HtmlTokenizer } from "./html-tokens.ts";

/** markdown-it links `react@18.2.0`, which names no mail domain. */
const VERSION_AS_MAIL = /^mailto:[^@?,]*@v?\d+(?:\.\d+){1,2}$/;
/** Ends a tag that was left open, wherever it stopped, with an attribute that no element may have. */
const ENDS_ANY_TAG = ` x"x'x>`;

/** Judges the parsed parts of one reply. It remembers what joins them: an image may be defined far from its use. */
export class TreeRules {
  readonly #rules: DisplayRules;
  #hasOpenImage = false;
  #linkDefinitions = new Set<string>();

  constructor(rules: DisplayRules) {
    this.#rules = rules;
  }

  /** Whether every link, image, definition, diagram and raw tag keeps to the rules. */
  accept(tokens: Token[], definitions: string[]): boolean {
    if (!definitions.every((href) => this.#mayLink(href)) || !tokens.every((token) => this.#accept(token)))
      return false;
    for (const href of definitions) this.#linkDefinitions.add(href);
    if (!this.#hasOpenImage) return true;
    const sources = [...this.#linkDefinitions];
    this.#linkDefinitions.clear();
    return sources.every((href) => permitted(href, "fetch", this.#rules));
  }

  #accept(token: Token): boolean {
    switch (token.type) {
      case "inline":
        return (token.children ?? []).every((child) => this.#accept(child));
      case "text":
        this.#hasOpenImage ||= token.content.includes("![");
        return true;
      case "link_open":
        return this.#mayLink(String(token.attrGet("href")));
      case "image":
        return permitted(String(token.attrGet("src")), "fetch", this.#rules) !== undefined;
      case "fence":
        return !(namesDiagram(decode(token.info)) && diagramCanFetch(token.content));
      case "html_block":
      case "html_inline":
        return this.#acceptHtml(token.content);
      default:
        return true;
    }
  }

  #mayLink(href: string): boolean {
    return staysOnSite(href) || VERSION_AS_MAIL.test(href) || permitted(href, "link", this.#rules) !== undefined;
  }

  /** No element that passes changes how HTML is tokenised, so the start tags are the elements of a browser's tree. */
  #acceptHtml(html: string): boolean {
    let isSafe = true;
    new HtmlTokenizer({
      onStartTag: (tag) => {
        isSafe &&= keepsToRules(tag, this.#rules);
      },
      onComment() {
        isSafe = false;
      },
    }).write(html + ENDS_ANY_TAG, true);
    return isSafe;
  }
}

function keepsToRules(tag: Html.TagToken, rules: DisplayRules): boolean {
  if (tag.attrs.length === 0) return isHarmlessAlone(tag.tagName);
  const kept = new Map(safeAttributes(tag, rules, String).map(({ name, value }) => [name, value]));
  // Of a style or a srcset, safeAttributes keeps the harmless parts.
  const isKept = ({ name, value }: Html.Attribute) => {
    if (name === "style") return kept.get(name) === value;
    return name === "srcset" ? kept.get(name)?.split(", ").length === value.split(",").length : kept.has(name);
  };
  return isAllowed(tag) && tag.attrs.every(isKept);
}
