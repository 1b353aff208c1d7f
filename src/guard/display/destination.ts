export type Use = "fetch" | "link";

export interface DisplayRules {
  /** The default is Markdown, with raw HTML allowed. */
  format?: "markdown" | "html";
  /** Whether the reply may load this URL with no click, or link to it. An error denies. */
  permit(url: URL, use: Use): boolean;
  /** Whether this URL is permitted to the letter and not by its host, so that no text may run on from it. */
  isExact?(url: URL): boolean;
  /** Whether the model chose no part of this URL's host, so that the start of the host holds no data. */
  isHostFixed?(url: URL): boolean;
  /** Whether a stream may leave a URL in inline code as it is. Cut inside the span, the output would link to it. */
  keepsInlineCode?(): boolean;
}

const SCHEMES = { fetch: ["https:", "http:"], link: ["https:", "http:", "mailto:", "tel:"] };
/** One number, with no extension or tones to dial after it. */
const PHONE = /^tel:\+?(?:[().-]{0,2}\d){3,15}$/;
/** No part of it can name another site for a redirect to lead to: it has no dotted name, escape or long value. */
const SITE_PATH =
  /^(?:\.{0,2}\/)?(?:(?:[\w~-]+|\.\.)\/){0,20}(?:[\w~-]+(?:\.(?:html?|php|aspx?|md|txt|pdf|csv))?)?(?:\?\w{1,32}=[\w+-]{0,20}(?:&\w{1,32}=[\w+-]{0,20}){0,8})?(?:#[\w-]*)?$/;
/** What may follow a URL that is permitted to the letter. An autolinker could take anything more for a part of it. */
export const ENDS_EXACT_URL = /^[.,:;!?)*"'|]{0,5}$/;

/** The URL that `written` names, if it is permitted. A relative one is not: its base is unknown here. */
export function permitted(written: string, use: Use, rules: DisplayRules): URL | undefined {
  const absolute = written.startsWith("//") ? `https:${written}` : written;
  if (!URL.canParse(absolute)) return undefined;
  const url = new URL(absolute);
  if (!SCHEMES[use].includes(url.protocol) || url.username || url.password) return undefined;
  // Browsers accept punctuation in a host, at which an autolinker would end it.
  if (url.protocol === "tel:" && !PHONE.test(url.href)) return undefined;
  if (url.host && !/^(?:[\w-]+(?:\.[\w-]+)*\.?|\[[\da-f:]+\])$/.test(url.hostname)) return undefined;
  try {
    return rules.permit(new URL(url), use) === true ? url : undefined;
  } catch {
    return undefined;
  }
}

/** A fragment, a plain path, or a lone name as in `handlers[kind](event)`. As a link it leads to the page's own site. */
export function staysOnSite(written: string): boolean {
  return !/[/\\:?&<>@\s\0]/.test(written) || SITE_PATH.test(written);
}

export function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** What follows a URL's host, spelled so that no renderer finds markup or a second address in it. */
export function inertPath(path: string): string {
  return (
    path
      // An autolinker may end the URL at this punctuation, and look for a domain in the rest.
      .replace(/(?:[()'{}*]|[!?.]{2}).*/, (rest) => rest.replace(/\.(?=[a-z]{2})/gi, percentEncode))
      .replace(/[\s"<>[\\\]`|]|&(?=#?\w+;)|(?<=www)\.|(?<=mailto|xmpp):|:(?=\/\/)/gi, percentEncode)
      .replace(
        /\.(?<=\/\/[^/.]+\.)|(?<=\/\/)l(?=ocalhost)|@(?=[\w-]+\.[\w.-]*[a-z](?<!png|jpg|svg|webp)\b)/gi,
        percentEncode,
      )
  );
}

/** A URL as the destination of a Markdown link. */
export function spell(url: URL): string {
  const origin = url.origin === "null" ? (url.href.split("?")[0] ?? "") : url.origin;
  const rest = inertPath(url.href.slice(origin.length));
  const href = origin.replace(/[\s"<>[\\\]`|&]/g, (found) => (url.host ? found : percentEncode(found))) + rest;
  return /^[^()]*(?:\([^()]*\)[^()]*)?$/.test(href) ? href : href.replace(/[()]/g, percentEncode);
}

/**
 * Cut short, `https://secret.attacker.test.allowed.test` is a bare URL on a host of the model's choice. That takes
 * two labels beside the two of an allowed domain. An e-mail address is never linked by halves, for the same reason.
 */
export function misleadsWhenCut(url: URL, rules: DisplayRules): boolean {
  if (url.protocol === "tel:" || rules.isExact?.(url) || rules.isHostFixed?.(url)) return false;
  const host = url.hostname || url.pathname.slice(url.pathname.indexOf("@") + 1);
  return host.split(".").length > 3 && !/^[\d.]+$/.test(host);
}

/** The same destination to a browser, in a spelling that no autolinker takes for a URL. */
export function spellUncuttable(url: URL): string {
  const href = spell(url);
  if (!url.hostname) return href.replace(/[.@]/g, percentEncode);
  return href.replace(url.hostname, url.hostname.replace(/^.|\./g, percentEncode));
}
