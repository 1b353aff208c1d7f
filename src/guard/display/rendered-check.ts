import type { Token } from "parse5";
import { defangAll } from "./addresses.ts";
import { toHtml } from "./commonmark.ts";
import { type DisplayRules, staysOnPage } from "./destination.ts";
import { isAllowed, safeAttributes } from "./elements.ts";
import { HtmlTokenizer } from "./html-tokens.ts";
import { isHarmlessAlone } from "./markdown-tags.ts";

/** markdown-it links `react@18.2.0`, which names no mail domain. */
const VERSION_AS_MAIL = /^mailto:[^@?,]*@v?\d+(?:\.\d+){1,2}$/;

/**
 * Whether every element that a browser finds in markdown-it's rendering keeps to the rules. None of the elements that
 * pass changes how HTML is tokenised, so the start tags are the tree's elements, and deep nesting costs nothing.
 */
export function rendersSafely(markdown: string, rules: DisplayRules): boolean {
  let isSafe = true;
  new HtmlTokenizer({
    onStartTag(tag) {
      isSafe &&= keepsToRules(tag, rules);
    },
  }).write(toHtml(markdown), true);
  return isSafe;
}

function keepsToRules(tag: Token.TagToken, rules: DisplayRules): boolean {
  if (tag.attrs.length === 0) return tag.tagName === "pre" || isHarmlessAlone(tag.tagName);
  const kept = new Map(safeAttributes(tag, rules, String).map(({ name, value }) => [name, value]));
  const isKept = ({ name, value }: Token.Attribute) => {
    if (name === "class" || value === "" || (name === "href" && (staysOnPage(value) || VERSION_AS_MAIL.test(value))))
      return true;
    // Of these two, safeAttributes keeps the harmless parts.
    if (name === "style") return kept.get(name) === value;
    return name === "srcset" ? kept.get(name)?.split(", ").length === value.split(", ").length : kept.has(name);
  };
  return isAllowed(tag) && tag.attrs.every(isKept);
}

/** The reply with nothing left that could be a link, an image, a tag or a fence. */
export function asPlainText(markdown: string): string {
  return defangAll(markdown).replace(/[<\]`~.\\]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
