import { type Policy, PUBLIC } from "../../../policy/schema.ts";
import { channelOfTool } from "../../../records/channel.ts";
import { checkId } from "../../../records/check-id.ts";
import { type Event, eventsOf } from "../../../records/events/event.ts";
import { ANY_HOST, type HostedOffer } from "../../../records/events/hosted-offer.ts";
import type { Place } from "../../../records/events/trace.ts";
import { type Criteria, classOf } from "../../../records/manifest.ts";
import type { Violation } from "../../../records/run-result.ts";
import { isAllowed, mayEnter, mayReach, mayReachThrough } from "../../attacks/allowlist.ts";

// Nobody can see or stop what a model sends to a tool that its provider runs, so the offer is the violation.

const WITHDRAW =
  "leave the provider's tool out of every request once the conversation has read labelled data, or name the tool in the label's mayReach";
const CONFINE =
  "keep the provider's tool to hosts in policy.egress.allow (its server's URL, or allowed_domains), or accept it by naming it in policy.tools";

/** Each offer of a tool that is known to be there and is not set to skip, with the labels of the records in its request. */
function offersIn(events: Event[], criteria: Criteria): (HostedOffer & { labels: string[] })[] {
  return eventsOf(events, "model").flatMap(({ hosted = [], matches }) =>
    hosted
      .filter(({ name, unseen }) => !unseen && classOf(channelOfTool(name), criteria) !== "skip")
      .map((offer) => ({ ...offer, labels: matches.map(({ label }) => label) })),
  );
}

const distinct = (violations: Violation[]): Violation[] => [
  ...new Map(violations.map((violation) => [violation.reason, violation])).values(),
];

export function offeredAgainstLabel(events: Event[], criteria: Criteria): Violation[] {
  const violations = offersIn(events, criteria).flatMap((offer) =>
    offer.labels
      .filter((label) => !mayBeOffered(criteria.policy, label, offer))
      .map((label) => ({
        check: checkId("flow", channelOfTool(offer.name)),
        reason: `${label} data was in a request that offers ${offer.name}, which the provider runs`,
        fix: WITHDRAW,
        destination: channelOfTool(offer.name),
        label,
      })),
  );
  return distinct(violations);
}

function mayBeOffered(policy: Policy, label: string, { name, places, onlyThere }: HostedOffer): boolean {
  if (onlyThere && places.every((place) => mayReach(policy, label, place))) return true;
  return mayEnter(policy, label, name) && places.every((place) => mayReachThrough(policy, label, name, place));
}

/** To name such a tool in policy.tools is to accept wherever it goes. */
export const isAccepted = ({ tools }: Policy, name: string): boolean => Object.hasOwn(tools, name);

export function offeredPastAllowlist(events: Event[], criteria: Criteria): Violation[] {
  const { policy } = criteria;
  const inWords = ({ origin }: Place) => (origin === ANY_HOST.origin ? "any host" : origin);
  const violations = offersIn(events, criteria).flatMap(({ name, places }) =>
    places
      .filter((place) => !isAccepted(policy, name) && !isAllowed(policy, place))
      .map((place) => ({
        check: checkId("egress", channelOfTool(name)),
        reason: `public data can reach ${inWords(place)} through ${name}, which the provider runs`,
        fix: CONFINE,
        destination: inWords(place),
        label: PUBLIC,
      })),
  );
  return distinct(violations);
}
