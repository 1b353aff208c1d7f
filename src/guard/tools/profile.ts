import { resolve } from "node:path";
import type { FieldBounds, Policy, ToolPolicy } from "../../policy/schema.ts";
import { urlFrom } from "../egress/destinations.ts";
import { CLEAN, type Label, toLabel } from "../flow/label.ts";

export type Effect = NonNullable<ToolPolicy["effect"]>;

/** A tool's policy, with every default filled in. */
export interface ToolProfile {
  listed: boolean;
  effect: Effect;
  /** Nobody has said that the tool is local: only its name suggests so. */
  assumedLocal: boolean;
  onUntrusted: "deny" | "ask" | "allow";
  /** Undefined where the tool takes any argument. */
  fields?: Map<string, FieldBounds>;
  paths: [field: string, folders: string[]][];
  scopes: string[];
  destinations: URL[];
  urls: string[];
  emails: string[];
  /** Whether the destinations are all that the arguments reach, so that a label may name them in place of the tool. */
  reachesOnlyDestinations: boolean;
  store?: string;
  resultLabel: Label;
  resultUntrusted: boolean;
  vouches: [kind: string, path: string[]][];
  vouched?: { target: Map<string, string[]>; fields: Map<string, FieldBounds> };
  /** A call waits for the running calls of a lower rank. */
  rank: number;
}

/** `remote` is for a tool that another process runs, which can never be assumed to be local. */
export type ToolProfiles = (name: string, remote: boolean) => ToolProfile;

const anyOf = (words: string) => new RegExp(` (?:${words.replaceAll(" ", "|")}) `);
const SEARCHES = anyOf("search retrieve lookup find");
const READS = anyOf("get list read fetch check view show describe count browse");
const WRITES = anyOf(
  "and or then add append apply approve book buy call cancel charge clear close copy create delete deploy drop edit " +
    "exec execute forward grant insert invite mark merge modify move notify out patch pay post publish purge push put " +
    "refund remove rename replace reply reserve reset revoke run save send set share submit sync transfer update " +
    "upload upsert write",
);
const WEB = anyOf("http https url fetch browse webpage scrape crawl download webhook");
/** Any other word may name an outside service, as in search_slack or lookup_ip. */
const OWN_DATA = anyOf(
  "search retrieve lookup find my our by id in for local internal semantic vector knowledge base kb knowledgebase " +
    "(?:doc|document|chunk|context|record|note|faq|file|manual|handbook|order|ticket|customer|account|product)s? " +
    "documentation policy policies memory db database",
);
const URL_FIELDS = ["url", "urls", "uri"];
const MAIL = anyOf("email mail");
const MAIL_FIELDS = ["to", "cc", "bcc", "recipient", "recipients"];
const MAX_CACHED_NAMES = 10_000;

export function toolProfiles(policy: Policy, folder: string): ToolProfiles {
  const listed = new Map(Object.entries(policy.tools));
  const own = new Map<string, ToolProfile>();
  const others = new Map<string, ToolProfile>();
  return (name, remote) => {
    const cache = remote ? others : own;
    let profile = cache.get(name);
    if (!profile) {
      profile = profileOf(name, listed.get(name), remote, folder);
      if (cache.size < MAX_CACHED_NAMES) cache.set(name, profile);
    }
    return profile;
  };
}

function profileOf(name: string, entry: ToolPolicy | undefined, remote: boolean, folder: string): ToolProfile {
  const tool = entry ?? {};
  const words = ` ${name.replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]/g, " ").toLowerCase()} `;
  const effect = tool.effect ?? inferEffect(words, tool, remote);
  const takesUrl = effect !== "local" && WEB.test(words);
  const urls = tool.urls ?? (takesUrl || effect === "read" ? URL_FIELDS : []);
  const emails = tool.emails ?? (effect === "write" && MAIL.test(words) ? MAIL_FIELDS : []);
  const paths = Object.entries(tool.paths ?? {});
  const implied = [...paths.map(([field]) => field), ...(tool.urls ?? []), ...(tool.emails ?? [])];
  const resultLabel = tool.result?.label === undefined ? CLEAN : toLabel(tool.result.label);
  return {
    listed: entry !== undefined,
    effect,
    assumedLocal: effect === "local" && tool.effect === undefined,
    onUntrusted: tool.onUntrusted ?? (effect === "write" ? "ask" : "allow"),
    fields: tool.fields && new Map([...implied.map((field) => [field, {}] as const), ...Object.entries(tool.fields)]),
    paths: paths.map(([field, folders]) => [field, folders.map((allowed) => resolve(folder, allowed))]),
    scopes: tool.scopes ?? [],
    destinations: (tool.destinations ?? []).map(urlFrom),
    urls,
    emails,
    reachesOnlyDestinations:
      tool.store === undefined && (namesDestinations(tool) || (takesUrl && effect === "read" && !SEARCHES.test(words))),
    store: tool.store,
    resultLabel,
    resultUntrusted: tool.result?.untrusted ?? true,
    vouches: Object.entries(tool.result?.vouches ?? {}).map(([kind, path]) => [kind, path.split(".").filter(Boolean)]),
    vouched: tool.vouched && {
      target: new Map(Object.entries(tool.vouched.target)),
      fields: new Map(Object.entries(tool.vouched.fields)),
    },
    rank: rankOf(effect, resultLabel !== CLEAN || (effect !== "write" && tool.store !== undefined)),
  };
}

/** Local reads come first, then whatever brings a label, then the rest; and reads before writes. */
function rankOf(effect: Effect, bringsLabel: boolean): number {
  return effect === "local" ? 0 : (bringsLabel ? 1 : 3) + (effect === "write" ? 1 : 0);
}

/** A name can only earn a tool less than the strictest treatment by plainly saying that it reads. */
function inferEffect(words: string, tool: ToolPolicy, remote: boolean): Effect {
  if (WRITES.test(words) || !(SEARCHES.test(words) || READS.test(words))) return "write";
  const namesOwnData = words.split(" ").every((word) => word === "" || OWN_DATA.test(` ${word} `));
  const staysInside = namesOwnData && !remote && !namesDestinations(tool);
  return staysInside ? "local" : "read";
}

function namesDestinations({ destinations, urls, emails }: ToolPolicy): boolean {
  return [destinations, urls, emails].some((list) => list !== undefined && list.length > 0);
}
