import type { Vouched } from "../tools/vouched.ts";

const MAX_LINKS = 2000;
const MAX_LINK = 2048;
const MAX_DEPTH = 32;
/** A shorter argument turns up in URLs by chance, and has no room for data. */
const MIN_ECHO = 3;

const MAY_HOLD_LINK = /[:@+]|www\./i;
const WEB = /(?<![\w.@-])(?:https?:\/\/|www\.)[^\s<>"`\\^|\u2e80-\uffff]+/gi;
const ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,8}/gi;
const PHONE = /(?<=tel:)\d[\d().-]{2,24}|\+\d[\d ().-]{4,24}\d/g;

/** The call whose result is being read. Its tool may have put what the model sent into a URL. */
export interface Call {
  args: unknown;
  /** The arguments may have held labelled data. */
  hadLabel: boolean;
  vouched: Vouched;
}

/**
 * The URLs, addresses and telephone numbers that came whole from the app or a trusted record. The model chose no part
 * of one, so to repeat it sends nothing that the model has read.
 */
export class KnownLinks {
  /** Oldest first. */
  readonly #links: Set<string>;

  constructor(saved: readonly string[] = []) {
    this.#links = new Set(saved);
  }

  addFrom(value: unknown, call?: Call): void {
    const links = textsIn(value).flatMap(linksIn);
    const isEcho = call && links.length > 0 ? echoesOf(call) : undefined;
    for (const link of links) {
      if (link.length > MAX_LINK || isEcho?.(link)) continue;
      for (const spelling of spellingsOf(link)) {
        this.#links.delete(spelling);
        this.#links.add(spelling);
      }
    }
    for (const oldest of this.#links) {
      if (this.#links.size <= MAX_LINKS) break;
      this.#links.delete(oldest);
    }
  }

  /** To the letter: a tool's own client may send what this platform's parser would drop, such as `/data/../`. */
  has(written: string): boolean {
    return this.#links.has(written.startsWith("tel:") ? phoneLink(written) : written);
  }

  save(): string[] {
    return [...this.#links];
  }
}

function textsIn(value: unknown, seen = new Set<unknown>(), depth = 0): string[] {
  if (typeof value === "string" || Number.isInteger(value) || value instanceof URL) return [String(value)];
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return [];
  if (ArrayBuffer.isView(value) || seen.has(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((item) => textsIn(item, seen, depth + 1));
}

function linksIn(text: string): string[] {
  if (!MAY_HOLD_LINK.test(text)) return [];
  return [
    ...(text.match(WEB) ?? []).map((found) => (found === text ? found : withoutPunctuation(found))),
    ...((text.includes("@") && text.match(ADDRESS)) || []).map((address) => `mailto:${address}`),
    ...(text.match(PHONE) ?? []).map(phoneLink),
  ];
}

/** In prose, a full stop or a bracket after a URL is no part of it. */
function withoutPunctuation(found: string): string {
  let url = found.slice(0, MAX_LINK + 1).replace(/\]\(.*/, "");
  const isUnopened = () => url.endsWith(")") && url.split(")").length > url.split("(").length;
  for (let count = 0; count < 20 && (/[.,:;!?*'\]]$/.test(url) || isUnopened()); count++) url = url.slice(0, -1);
  return url;
}

function phoneLink(number: string): string {
  return `tel:${number.replace(/^tel:|[ ().-]/g, "")}`;
}

function spellingsOf(link: string): string[] {
  const absolute = /^www\./i.test(link) ? [`http://${link}`, `https://${link}`] : [link];
  return [link, ...absolute, ...absolute.flatMap((text) => URL.parse(text)?.href ?? [])];
}

/** Tells a link whose host the model sent, or that holds an argument into which it could have put labelled data. */
function echoesOf({ args, hadLabel, vouched }: Call): (link: string) => boolean {
  const squeezed = (text: string) =>
    decoded(text)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const sent = textsIn(args)
    .filter((text) => !vouched.hasAny(text))
    .map(squeezed);
  return (link) => {
    const host = squeezed(/^(?:https?:\/\/|mailto:|tel:)?([^/?#]*)/i.exec(link)?.[1] ?? "");
    const whole = squeezed(link);
    return sent.some((text) => text.length >= MIN_ECHO && (text.includes(host) || (hadLabel && whole.includes(text))));
  };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
