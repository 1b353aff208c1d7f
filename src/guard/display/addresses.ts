import { commonmark, decode } from "./commonmark.ts";
import {
  type DisplayRules,
  ENDS_EXACT_URL,
  inertPath,
  misleadsWhenCut,
  permitted,
  spellUncuttable,
} from "./destination.ts";

/** Invisible. Breaks up markup where an escape would be shown as typed. */
export const JOINER = "\u2060";

const ADDRESS =
  /(?:https?|ftps?|wss?|file):\/\/|(?:mailto|xmpp):\S|(?<![a-z\d])www\.|\/\/(?:localhost|[^\s/.]+\.[^\s.])|[^\s@]@[^\s@/]*\.[^\s.]/i;
/** `name@1.2.3` has the shape of an e-mail address, but names no mail domain. */
const VERSION = /@[v^~]?\d+(?:\.\d+){1,2}(?=[.,;:)*]*$)/;
const BARE_URL =
  /^(https?:\/\/|(?=www\.))((?:[a-z\d]+(?:-+[a-z\d]+)*\.)*[a-z\d]+(?:-+[a-z\d]+)*(?::\d+)?)([/?#][!#-;=?-Z_a-z~]*)?/i;
const BARE_EMAIL = /^([(*"']*)([a-z\d][\w.+-]*@[a-z\d-]+(?:\.[a-z\d-]+)+)[.,:;!?)*"']*$/i;
const CLOSING_PUNCTUATION = /^[.,:;!?)*]{0,20}$/;
/** The punctuation of an address, and any escape that may stand for it. */
const SEPARATOR =
  /\\[!-/:-@[-`{-~]|&#?\w{1,32};|(?<=[a-z]):\/\/|(?<=mailto|xmpp):|(?<=[^.])\.(?=[^.,:;()*"'])|(?<=www)\.|(?<=\/)\//gi;
const MAX_URL = 8192;

/** Whether an autolinker could find an address in this word. Some look after resolving escapes. */
export function holdsAddress(word: string): boolean {
  const test = (text: string) => ADDRESS.test(text) && (text.includes("//") || ADDRESS.test(text.replace(VERSION, "")));
  return test(word) || (/[\\&]/.test(word) && test(decode(word)));
}

/** Keeps an address legible and makes it unclickable: `https[://]example[.]test`. */
export function defang(word: string): string {
  return (
    word
      .replace(SEPARATOR, (found) => {
        const plain = decode(found);
        return /^[.:/@]+$/.test(plain) ? `[${plain}]` : found;
      })
      // The new brackets must not become a link, an image or a definition.
      .replace(/(?<=\])(?=[(:])|(?<=^|[!@]|\\)(?=\[)/g, JOINER)
  );
}

/** The same for text that is never autolinked by permission, such as a title. */
export function defangAll(text: string): string {
  return text.replace(/\S+/g, (word) => (holdsAddress(word) ? defang(word) : word));
}

export interface WordContext {
  rules: DisplayRules;
  /** What comes after the word, as far as the next space. */
  following: string;
  /** Whether the output may be shown cut short. */
  streamed: boolean;
  /** Whether a Markdown link written here is surely a link, and not code or part of an image. */
  acceptsLink?: boolean;
}

/** A word with its permitted address kept, or else with every address in it defanged. */
export function guardWord(word: string, context: WordContext): string {
  if (!holdsAddress(word)) return word;
  return (word.length <= MAX_URL && (keepUrl(word, context) ?? keepEmail(word, context))) || defang(word);
}

function keepUrl(word: string, { rules, following, streamed, acceptsLink }: WordContext): string | undefined {
  const start = word.search(/https?:\/\/|www\./i);
  const before = word.slice(0, start);
  const match =
    start < 0 || /[@/\\&]|\.[a-z]|[a-z\d+.-]$/i.test(before) || holdsAddress(before)
      ? null
      : BARE_URL.exec(word.slice(start));
  if (!match) return undefined;
  const [, scheme = "", host = "", fullPath = ""] = match;
  const path = fullPath.replace(/(?<![.,:;!?)*_~'])[.,:;!?)*_~']+$/, "");
  const address = scheme + host + path;
  const after = word.slice(start + address.length);
  // Autolinkers end a URL in different places, so its meaning must not depend on where it ends.
  if (/(?:\/|\\)(?:\.|%2e){2}/i.test(decode(path + after + following))) return undefined;
  const url = permitted(scheme ? address : `http://${address}`, "link", rules);
  if (!url) return undefined;
  if (streamed && misleadsWhenCut(url, rules)) {
    const standsAlone = acceptsLink && /^[(*]*$/.test(before) && CLOSING_PUNCTUATION.test(after + following);
    return standsAlone ? `${before}[${defang(scheme + host)}](${spellUncuttable(url)})${after}` : undefined;
  }
  const hostEnds =
    path !== "" ||
    CLOSING_PUNCTUATION.test(after + following) ||
    (!after && ["", "/"].some((slash) => following.startsWith(`](${address}${slash})`)));
  // An address may begin in the path and end after it.
  const runsOn =
    /\.\p{L}/u.test(after) || holdsAddress(`a${after}`) || (/[^.,:;!?)*]/.test(after) && holdsAddress(path + after));
  const rest = runsOn ? defang(`a${after}`).slice(1) : after;
  if (rules.isExact?.(url)) {
    const isOwnText = !after && following.startsWith(`](${address})`);
    const ends = ENDS_EXACT_URL.test(isOwnText ? following.slice(address.length + 3) : after + following);
    return `${before}${scheme}${host}${inertPath(path)}${ends && (hostEnds || !after) ? "" : " "}${rest}`;
  }
  return `${before}${scheme}${host}${hostEnds ? inertPath(path) : "/"}${rest}`;
}

function keepEmail(word: string, { rules, following, streamed }: WordContext): string | undefined {
  const address = BARE_EMAIL.exec(word)?.[2];
  if (!address || /www\./i.test(word) || /^[^\]<]/.test(following)) return undefined;
  const url = permitted(`mailto:${address}`, "link", rules);
  return url && !(streamed && misleadsWhenCut(url, rules)) ? word : undefined;
}

/** Hides `attacker.com/path` from autolinkers that need no scheme. The escapes do not show once rendered. */
export function guardBareDomain(word: string, dot: string, rules: DisplayRules): string {
  if (!/\.(?:[a-z]{2}|рф)/i.test(word) || holdsAddress(word)) return word;
  if (word.length > MAX_URL) return word.replace(/\\?\.(?=[a-z]{2})/gi, dot);
  // The word may have begun with letters of another script, and emphasis or a table may split it before linking.
  const whole = word.replace(/^(?=[.-])/, "a");
  const parts = whole.replace(/[*_~|]/g, " ");
  const found = commonmark().linkify.match(parts === whole ? whole : `${whole} ${parts}`) ?? [];
  // `main.py` is a file far more often than a host in Paraguay, and has no room for data.
  const forbidden = found.some(
    ({ raw, url }) => !/^[^./]+\.[a-z]{2}(?::\d+)?$/i.test(raw) && !permitted(url, "link", rules),
  );
  return forbidden ? word.replace(/\\.|\.(?=[\p{L}\d])/gu, (mark) => (mark === "." ? dot : mark)) : word;
}
