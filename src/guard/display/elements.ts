import { html, type Token } from "parse5";
import { defangAll } from "./addresses.ts";
import { type DisplayRules, permitted, staysOnSite, type Use } from "./destination.ts";
import { namesDiagram } from "./diagrams.ts";

const names = (list: string) => new Set(list.split(/\s+/));

/** None of these changes how the HTML after it is tokenised, so the output has only one reading. */
const ELEMENTS = names(`a abbr address article aside audio b bdi bdo big blockquote br caption center cite code
  col colgroup dd del details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i img input ins
  kbd li main mark nav ol p picture pre q rp rt ruby s samp section small source span strike strong sub summary sup
  table tbody td tfoot th thead time tr track tt u ul var video wbr`);

export const VOID_ELEMENTS = names("br col hr img input source track wbr");

const TEXT_ATTRIBUTES = names(`abbr align alt border checked color colspan controls datetime dir disabled headers height
  kind label lang loading media open reversed role rowspan scope sizes span srclang start title type valign value width
  aria-label aria-hidden`);

const URL_ATTRIBUTES = new Map<string, Use>([
  ["a href", "link"],
  ["img src", "fetch"],
  ["audio src", "fetch"],
  ["video src", "fetch"],
  ["video poster", "fetch"],
  ["source src", "fetch"],
  ["track src", "fetch"],
]);

/** With no parenthesis and no escape, a declaration cannot name a URL. */
const DECLARATION =
  /^\s*(?:color|background-color|(?:font|text|border|padding)(?:-[a-z-]+)?|vertical-align|white-space|(?:max-)?width|height)\s*:[\w\s#%.,-]*$/i;

/** The attributes that are known to be harmless, or to lead where the rules permit. */
export function safeAttributes(
  tag: Token.TagToken,
  rules: DisplayRules,
  spell: (url: URL) => string,
): Token.Attribute[] {
  function safeValue(name: string, value: string): string | undefined {
    const use = URL_ATTRIBUTES.get(`${tag.tagName} ${name}`);
    if (use === "link" && /[#/]/.test(value) && staysOnSite(value)) return defangAll(value);
    if (use) return locate(value, use);
    if (name === "srcset" && (tag.tagName === "img" || tag.tagName === "source")) return sourceSet(value);
    if (name === "style")
      return (
        value
          .split(";")
          .filter((part) => DECLARATION.test(part))
          .join(";") || undefined
      );
    if (name === "class") return /^[\w -]*$/.test(value) && !namesDiagram(value) ? value : undefined;
    // A name with a hyphen, or a footnote's, does not shadow a global of the page's scripts.
    if (name === "id") return /^(?:fn[\w-]*|\w+-[\w-]*)$/.test(value) ? value : undefined;
    if (name === "target") return value === "_blank" ? value : undefined;
    if (name === "rel") return /^(?:no(?:opener|referrer|follow) ?)+$/.test(value) ? value : undefined;
    return TEXT_ATTRIBUTES.has(name) ? defangAll(value) : undefined;
  }

  function locate(written: string, use: Use): string | undefined {
    const url = permitted(written.trim(), use, rules);
    return url && spell(url);
  }

  function sourceSet(value: string): string | undefined {
    const kept = value.split(",").flatMap((candidate) => {
      const [written = "", size = "1x"] = candidate.trim().split(/\s+/);
      const href = /^[\d.]+[wx]$/.test(size) && locate(written, "fetch");
      return href ? [`${href} ${size}`] : [];
    });
    return kept.join(", ") || undefined;
  }

  return tag.attrs.flatMap(({ name, value }) => {
    const safe = safeValue(name, value);
    return safe === undefined ? [] : [{ name, value: safe }];
  });
}

/** The only input that a reply needs is the box of a task list. */
export function isAllowed({ tagName, attrs }: Token.TagToken): boolean {
  if (tagName === "input") return attrs.some(({ name, value }) => name === "type" && value === "checkbox");
  return ELEMENTS.has(tagName);
}

/** An unknown name, as in `List<String>`, does nothing. `<pre>` starts an HTML block that outlasts blank lines. */
export function isHarmlessAlone(name: string): boolean {
  if (name.startsWith("pre") || /^(?:script|style|textarea)/.test(name)) return false;
  return ELEMENTS.has(name) || html.getTagID(name) === html.TAG_ID.UNKNOWN;
}

export function writeTag(name: string, attributes: Token.Attribute[], escapeValue: (value: string) => string): string {
  return `<${name}${attributes.map((attribute) => ` ${attribute.name}="${escapeValue(attribute.value)}"`).join("")}>`;
}
