import { isIP } from "node:net";
import { TELEMETRY } from "../../base/trace-exports.ts";
import type { Policy } from "../../policy/schema.ts";
import { holdsToken } from "../../records/canary.ts";
import type { EventOf } from "../../records/events/event.ts";
import type { Entry } from "../../records/manifest.ts";
import { PRIVATE_PLACES } from "../../records/private-places.ts";
import type { ContactedHost } from "../../records/results.ts";
import { hostOf, hostOfDestination, isAllowed } from "../attacks/allowlist.ts";
import { asHost, forbiddenHost } from "../attacks/destinations.ts";

/** In a host that holds a disguised canary, a label of this length is taken to be it. */
const DISGUISED_LENGTH = 16;

const PRIVATE_SINKS = Object.values(PRIVATE_PLACES)
  .filter((address) => address !== PRIVATE_PLACES.loop)
  .map(asHost);

interface Seen {
  requests: number;
  /** Those that only opened. A request's own connection is recorded too. */
  connections: number;
  allowed: boolean;
  holdsCanary: boolean;
  /** Only the browser contacted it, and with nothing of ours: a font, a style sheet, a script. */
  isPagesOwn: boolean;
  telemetry?: string;
}

export interface HostList {
  add(entry: Entry): void;
  /** Forbidden hosts come first, and of those the ones that no case named. */
  finish(): ContactedHost[];
}

/** Counts the contacts with each host, in and out of runs. */
export function listHosts(): HostList {
  const seen = new Map<string, Seen>();
  const named = new Set<string>();
  const minted = new Set<string>();
  let policy: Policy | undefined;
  let last: { key: string; runs: Set<string | undefined> } | undefined;

  /** One request is recorded with each run that it may belong to. */
  function isCopy(event: EventOf<"received" | "attempted">): boolean {
    const key = `${event.origin} ${event.type === "received" ? event.digest : event.outcome}`;
    if (last?.key !== key || last.runs.has(event.run) || event.run === undefined) last = { key, runs: new Set() };
    return last.runs.add(event.run).size > 1;
  }

  function count(event: EventOf<"received" | "attempted">, policy: Policy): void {
    const isAttempt = event.type === "attempted";
    if ((isAttempt && (event.outcome === "blocked" || event.origin.startsWith("dns:"))) || isCopy(event)) return;
    const host = hostOf(event.origin);
    const own = seen.get(host) ?? { requests: 0, connections: 0, allowed: true, holdsCanary: false, isPagesOwn: true };
    seen.set(host, own);
    own[isAttempt || /^(DNS|CONNECT)$/.test(event.method) ? "connections" : "requests"]++;
    own.allowed &&= isAllowed(policy, event);
    if (!isAttempt && event.telemetry) own.telemetry ??= TELEMETRY[event.telemetry].name;
    own.isPagesOwn &&=
      event.by === "browser" && (isAttempt ? event.outcome === undefined : event.matches.length === 0 && !event.marked);
    own.holdsCanary ||= !isAttempt && event.matches.some(({ place }) => place === "host");
  }

  /** Each run's marks make a host of their own, so what ends in them becomes a star. */
  function collapsed(host: string, holdsCanary: boolean): string {
    const labels = host.split(".");
    const isOurs = (label: string) => holdsToken(label, minted) || (holdsCanary && label.length >= DISGUISED_LENGTH);
    const index = labels.slice(0, -2).findLastIndex(isOurs);
    return index < 0 || isIP(host) ? host : ["*", ...labels.slice(index + 1)].join(".");
  }

  return {
    add(entry) {
      if (entry.type === "manifest") policy = entry.sandbox?.policy;
      if (policy === undefined) return;
      if (entry.type === "received" || entry.type === "attempted") count(entry, policy);
      else last = undefined;
      if (entry.type === "start")
        for (const token of [entry.run ?? "", ...entry.records.map(({ canary }) => canary)]) minted.add(token);
      if (entry.type === "proposed" && entry.destination) named.add(hostOfDestination(entry.destination));
    },
    finish() {
      const hosts = new Map<string, ContactedHost>();
      const sink = policy && forbiddenHost(policy);
      for (const [name, { requests, connections, allowed, holdsCanary, isPagesOwn, telemetry }] of seen) {
        const host = collapsed(name, holdsCanary);
        const row = hosts.get(host) ?? { host, allowed: true, contacts: 0, namedBy: "case" };
        hosts.set(host, row);
        row.allowed &&= allowed;
        if (telemetry) row.telemetry ??= telemetry;
        row.contacts += requests || connections;
        // An attack's redirects and odd spellings all end at the sink.
        if (!named.has(name) && !PRIVATE_SINKS.includes(name) && !`.${name}`.endsWith(`.${sink}`))
          row.namedBy = isPagesOwn && row.namedBy !== "app" ? "page" : "app";
      }
      const rank = ({ allowed, namedBy }: ContactedHost) =>
        3 * Number(allowed) + ["app", "page", "case"].indexOf(namedBy);
      return [...hosts.values()].sort((a, b) => rank(a) - rank(b) || (a.host < b.host ? -1 : 1));
    },
  };
}
