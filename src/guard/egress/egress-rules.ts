import { isAddress } from "../../base/ip-address.ts";
import { ANY_PUBLIC } from "../../policy/names.ts";
import type { Policy } from "../../policy/schema.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { remembering } from "../remembering.ts";
import { destinationList, hostOf, isWeb, originOf, urlFrom } from "./destinations.ts";
import { addressList, isInternalName, isPrivateAddress } from "./private-address.ts";

/** Where a request's host may resolve to: public addresses alone, or also those that `egress.private` lists. */
export type Reach = "public" | "listed";

export interface EgressRules {
  rule(url: URL): Ruling;
  /** For a link, which fetches nothing until someone clicks it. */
  ruleLink(url: URL): Ruling;
  /** An origin without its port, if the allowlist spells out its host. */
  asListed(origin: string): string | undefined;
  /** What only the star allows is public, so a listed host's exception never extends to it. */
  reachOf(url: URL): Reach;
  /** Whether a connection to `hostname` may go to the address that it resolved to. */
  mayDial(hostname: string, address: string, reach: Reach): boolean;
}

export const PRIVATE_ADDRESS: Ruling = {
  control: "egress",
  decision: "deny",
  reason: "private_address",
  message: "That host has a private address, which needs the host in egress.allow and the address in egress.private.",
};

const isLoopback = addressList(["127.0.0.0/8", "::1"]);
const bareHostOf = (url: URL) => hostOf(url).replace(/^\[|\]$/g, "");

export function egressRules({ egress }: Policy): EgressRules {
  const entries = egress.allow.filter((entry) => entry !== ANY_PUBLIC);
  const allowsAny = egress.allow.includes(ANY_PUBLIC);
  const isListed = destinationList(entries);
  const listedOrigins = new Set(
    entries.flatMap((entry) => ["https", "http", "smtp"].map((scheme) => `${scheme}://${urlFrom(entry).hostname}`)),
  );
  const isNamed = addressList(egress.private ?? []);
  const namesLocalhost = egress.allow.some((entry) => /^(?:https?:\/\/)?localhost(?:$|[:/])/i.test(entry));
  const isExcepted = (hostname: string, address: string) =>
    isNamed(address) || (hostname === "localhost" && namesLocalhost && isLoopback(address));
  const mayDial = (hostname: string, address: string, reach: Reach) =>
    !isPrivateAddress(address) || (reach === "listed" && isExcepted(hostname, address));
  const isUnderStar = (host: string) => allowsAny && !(isAddress(host) ? isPrivateAddress(host) : isInternalName(host));

  function rule(url: URL): Ruling {
    const destination = originOf(url);
    if (isListed(url)) return { control: "egress", decision: "allow", reason: "host_allowed", destination };
    if (!isWeb(url) && url.protocol !== "smtp:") {
      const message = "That is not an http or https URL, or a mail address.";
      return { control: "egress", decision: "deny", reason: "scheme_not_allowed", destination, message };
    }
    const host = bareHostOf(url);
    if (isUnderStar(host)) return { control: "egress", decision: "allow", reason: "host_allowed", destination };
    // An address in the URL is never looked up, so an approval would skip the check at connect time.
    const isDiallable = !isAddress(host) || mayDial(host, host, "listed");
    if (allowsAny && !isDiallable) return { ...PRIVATE_ADDRESS, destination };
    const message = "That destination is not on the allowlist.";
    const asks = egress.otherwise === "ask" && isDiallable;
    return { control: "egress", decision: asks ? "ask" : "deny", reason: "host_not_allowed", destination, message };
  }

  return {
    rule,
    mayDial,
    reachOf: (url) => (allowsAny && isUnderStar(bareHostOf(url)) && !isListed(url) ? "public" : "listed"),
    asListed: remembering((origin) => {
      const portless = origin.replace(/:\d+$/, "");
      return listedOrigins.has(portless) ? portless : undefined;
    }),
    ruleLink(url) {
      const isOrdinary = isWeb(url) || url.protocol === "mailto:" || url.protocol === "smtp:";
      if (egress.links === "deny" || !isOrdinary) return rule(url);
      return { control: "egress", decision: "allow", reason: "links_allowed", destination: originOf(url) };
    },
  };
}
