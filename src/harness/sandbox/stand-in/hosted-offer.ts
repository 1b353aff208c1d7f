import type { Policy } from "../../../policy/schema.ts";
import { ANY_HOST, type HostedOffer } from "../../../records/events/hosted-offer.ts";
import { placeOf, urlOfDestination } from "../../../records/place.ts";
import type { HostedTool } from "../../../wire/neutral.ts";

/** What the records keep of a hosted tool. A server's URL may hold a key, so only its place is kept. */
export function hostedOfferOf({ name, hosts, onlyThere, unseen }: HostedTool, policy: Policy): HostedOffer {
  const urls = hosts === "any" ? [null] : hosts.map(urlOfDestination);
  return { name, places: urls.map((url) => (url ? placeOf(url, policy) : ANY_HOST)), onlyThere, unseen };
}
