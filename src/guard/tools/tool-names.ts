import type { ToolPolicy } from "../../policy/schema.ts";
import { looksAlike } from "../look-alike.ts";
import type { FieldHint } from "./destination.ts";

export type ToolEffect = NonNullable<ToolPolicy["effect"]>;

const oneOf = (words: string) => `(?:${words.replaceAll(" ", "|")})`;
const anyOf = (words: string) => new RegExp(` ${oneOf(words)} `);

const SEARCHES = anyOf("search retrieve lookup find");
/** Some of these are nouns too, as in archive_list or deposit_check, so they count only as the first word. */
const READS = new RegExp(
  `(?<! as) ${oneOf("get read fetch describe browse")} |^ ${oneOf("list view show count check")} `,
);
const WRITES = anyOf(
  "and or then add append apply approve archive assign book buy call cancel charge (?:check\\sin) clear close copy " +
    "create delete deploy disable drop edit enable exec execute forward grant insert invite mark merge modify move " +
    "notify out patch pay post publish purge push put rebuild refund remove rename replace reply reserve reset " +
    "restart revoke run save send set share start stop submit (?:un)?subscribe sync transfer update upload upsert write",
);
const WEB_WORDS = "http https url fetch browse webpage scrape crawl download";
const WEB = anyOf(WEB_WORDS);
/** Any other word may name what it really reads, as in fetch_orders or fetch_slack. */
const ONLY_WEB = new RegExp(
  `^(?: +${oneOf(`${WEB_WORDS} get read from web page site website link contents? text html json`)})+ +$`,
);
const MAIL = anyOf("email mail gmail");
/** Any other word may name an outside service, as in search_slack or lookup_ip. */
const OWN_DATA = new RegExp(
  `^(?: +${oneOf(
    "search retrieve lookup find my our by id in for local internal semantic vector knowledge base kb knowledgebase " +
      "(?:doc|document|chunk|context|record|note|faq|file|manual|handbook|order|ticket|customer|account|product)s? " +
      "documentation policy policies memory db database",
  )})+ +$`,
);

const URL_FIELD = /(?:^|[_-])(?:urls?|uris?)$|[a-z](?:Urls?|URLs?|Uris?|URIs?)$|^URL$/;
const MAYBE_URL_FIELD = anyOf("links? href endpoint address target page site website webhook callback");
const HOST_FIELD = / (?:host(?: ?name)?|webhook)s? $/;
const RECIPIENT_FIELD = /^(?:to|cc|bcc|recipients?)(?:[_-]?(?:e?mails?|address(?:es)?|recipients?))?$/i;
const MAYBE_RECIPIENT_FIELD = anyOf(
  "to cc bcc (?:recipient|attendee|guest|invitee|participant)s? (?:e?mails?|address(?:es)?)(?= $)",
);

/** What a tool's name suggests, for whatever its policy leaves out. It never opens a way for labelled data. */
export interface NameReading {
  effect: ToolEffect;
  /** Its records are probably the app's own. */
  looksLocal: boolean;
  /** It reads a URL, and its name speaks of nothing else. */
  fetches: boolean;
  hintOf(field: string): FieldHint;
}

export function wordsOf(name: string): string {
  return ` ${name.replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]/g, " ").toLowerCase()} `;
}

export function readName(name: string, declared: ToolEffect | undefined): NameReading {
  const words = wordsOf(name);
  // A server's prefix, as in desk.list_orders, says nothing of what the tool does.
  const ownWords = wordsOf(name.split(/[./:]|__/).at(-1) ?? "");
  const onlyReads = !WRITES.test(words) && (SEARCHES.test(ownWords) || READS.test(ownWords));
  const effect = declared ?? (onlyReads ? "read" : "write");
  const mails = effect === "write" && MAIL.test(words);
  return {
    effect,
    looksLocal: declared === undefined ? onlyReads && OWN_DATA.test(words) : declared === "local",
    fetches: effect === "read" && WEB.test(ownWords) && ONLY_WEB.test(ownWords),
    hintOf(field) {
      const mayHold = (names: RegExp) => (names.test(wordsOf(field)) ? "if it holds one" : undefined);
      const isHost = HOST_FIELD.test(wordsOf(field));
      return {
        urls: URL_FIELD.test(field) ? "always" : isHost ? "if it is a host" : mayHold(MAYBE_URL_FIELD),
        emails: mails && RECIPIENT_FIELD.test(field) ? "always" : mayHold(MAYBE_RECIPIENT_FIELD),
      };
    },
  };
}

/** A policy entry that may have been meant for a tool which the policy does not list. */
export interface NearEntry {
  name: string;
  /** Its words are among the tool's, or the reverse, as with `refund` and `issue_refund`. */
  isPartial: boolean;
}

export function entriesNear(tool: string, entries: Record<string, ToolPolicy>): NearEntry[] {
  const words = (name: string) => wordsOf(name).split(" ").filter(Boolean);
  const within = (a: string[], b: string[]) => a.length > 0 && a.every((word) => b.includes(word));
  const own = words(tool);
  return Object.entries(entries).flatMap(([name, { approve, fields, paths, scopes, onUntrusted }]) => {
    const [inner, outer] = [within(words(name), own), within(own, words(name))];
    if (looksAlike(name, tool) || (inner && outer)) return { name, isPartial: false };
    const hasLimit = (approve ?? fields ?? paths ?? scopes) !== undefined || onUntrusted === "deny";
    return hasLimit && (inner || outer) ? { name, isPartial: true } : [];
  });
}
