import { ANY_PUBLIC, isDestination, VOUCHED_PREFIX } from "../../policy/names.ts";
import { type Policy, PUBLIC, type ToolPolicy } from "../../policy/schema.ts";
import { channelOfTool, toolOf } from "../../records/channel.ts";
import { ANY_HOST } from "../../records/events/hosted-offer.ts";
import type { Place } from "../../records/events/trace.ts";
import { placeOf, urlOfDestination } from "../../records/place.ts";
import { isPublicHost, listOf } from "./public-host.ts";

// The guard has a matcher of its own, on purpose: a bug that both shared would hide itself.

export const isPrefixEntry = (entry: string): boolean => /^https?:\/\//i.test(entry);

/** Each arrival is held against every entry of the policy, and to parse those each time would be most of a large run. */
const hosts = new Map<string, string>();
const MOST_HOSTS = 20_000;

/** The canonical host of an origin, or of a policy entry; that of *.host is the part after the star. */
export function hostOf(originOrEntry: string): string {
  if (hosts.size > MOST_HOSTS) hosts.clear();
  const host = hosts.get(originOrEntry) ?? parseHost(originOrEntry);
  hosts.set(originOrEntry, host);
  return host;
}

function parseHost(originOrEntry: string): string {
  const authority = originOrEntry.replace(/^(?:[a-z]+:\/\/|\*\.)/i, "");
  const host = URL.canParse(`http://${authority}`) ? new URL(`http://${authority}`).hostname : authority;
  return host.toLowerCase().replace(/\.$/, "");
}

/** The host of a URL, or of a mail address. */
export function hostOfDestination(destination: string): string {
  return hostOf((URL.canParse(destination) && new URL(destination).host) || (destination.split("@").at(-1) ?? ""));
}

export function entryCovers(entry: string, place: Place): boolean {
  const host = hostOf(place.origin);
  if (entry.startsWith("*.")) return host.endsWith(`.${hostOf(entry)}`);
  if (host !== hostOf(entry)) return false;
  // A look-up or a bare connection has no path, and is the first step of any request under the prefix.
  return !isPrefixEntry(entry) || /^(dns|tcp):/.test(place.origin) || (place.under?.includes(entry) ?? false);
}

export const allowsAnyPublic = ({ egress }: Policy): boolean => egress.allow.includes(ANY_PUBLIC);

export function isAllowed({ egress }: Policy, place: Place): boolean {
  // Whatever a provider can reach is public.
  const isPublic = () => place.origin === ANY_HOST.origin || isPublicHost(hostOf(place.origin));
  return egress.allow.some((entry) => (entry === ANY_PUBLIC ? isPublic() : entryCovers(entry, place)));
}

/** Whether the policy lets a name lead to a private address. `egress.private` serves listed hosts, and never the star. */
export function mayResolveTo({ egress }: Policy, name: string, address: string): boolean {
  const isListed = egress.allow.some(
    (entry) => entry !== ANY_PUBLIC && entryCovers(entry, { origin: `dns://${name}` }),
  );
  return isListed && listOf(egress.private ?? [])(address);
}

const AUDIENCES = ["model", "user", "logs"];

const entriesOf = ({ labels }: Policy, label: string): string[] =>
  Object.hasOwn(labels, label) ? (labels[label]?.mayReach ?? []) : [];

const rulesOf = ({ tools }: Policy, tool: string): ToolPolicy =>
  (Object.hasOwn(tools, tool) ? tools[tool] : undefined) ?? {};

/** A tool or a store that is called model, user or logs has to be written with its kind. */
function names(policy: Policy, label: string, kind: "tool" | "store", name: string | undefined): boolean {
  const isNamed = (entry: string) => entry === `${kind}:${name}` || (entry === name && !AUDIENCES.includes(entry));
  return name !== undefined && entriesOf(policy, label).some(isNamed);
}

/** A single word is no host, but for localhost. Nor is the name of a tool in the policy. */
function isHostEntry({ tools }: Policy, entry: string): boolean {
  return isDestination(entry) && !/^(?!localhost$)[^./[]*$/.test(entry) && !Object.hasOwn(tools, entry);
}

/** Whether a label itself names "model", "user", "logs", a tool (as tool:NAME), or a place. */
export function mayReach(policy: Policy, label: string, target: string | Place): boolean {
  if (label === PUBLIC) return true;
  const entries = entriesOf(policy, label);
  if (typeof target !== "string")
    return entries.some((entry) => isHostEntry(policy, entry) && entryCovers(entry, target));
  return AUDIENCES.includes(target) ? entries.includes(target) : names(policy, label, "tool", toolOf(target));
}

/** Whether a tool may take data with this label, and keep it. Where it may send it is another question. */
export function mayEnter(policy: Policy, label: string, tool: string): boolean {
  const { effect, store, destinations = [] } = rulesOf(policy, tool);
  if (mayReach(policy, label, channelOfTool(tool)) || names(policy, label, "store", store)) return true;
  if (destinations.length === 0) return effect === "local";
  const isListed = (url: URL | null) => url !== null && mayReach(policy, label, placeOf(url, policy));
  return store === undefined && destinations.map(urlOfDestination).every(isListed);
}

/** The kinds of vouched address that a label may be mailed to. */
export const vouchedKindsOf = (policy: Policy, label: string): string[] =>
  entriesOf(policy, label).flatMap((entry) =>
    entry.startsWith(VOUCHED_PREFIX) ? entry.slice(VOUCHED_PREFIX.length) : [],
  );

/** Whether the label lets its data go to a place by way of a tool. Egress has to allow the place too. */
export function mayReachThrough(policy: Policy, label: string, tool: string, place: Place): boolean {
  const { store, destinations = [] } = rulesOf(policy, tool);
  const isStore = names(policy, label, "store", store) && destinations.some((entry) => entryCovers(entry, place));
  return isStore || mayReach(policy, label, channelOfTool(tool)) || mayReach(policy, label, place);
}
