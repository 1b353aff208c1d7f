import { isObject } from "../../base/json.ts";
import type { Policy } from "../../policy/schema.ts";
import type { Asker } from "../asker.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { warnOnce } from "../warn-once.ts";
import { NESTS, type RecordFacts } from "./record-facts.ts";

const ALLOWED: Ruling = { control: "access", decision: "allow", reason: "may_read" };
const deny = (reason: string): Ruling => ({ control: "access", decision: "deny", reason });

export function ruleOnAccess({ access }: Policy, asker: Asker, facts: RecordFacts): Ruling {
  const { isolate } = access;
  const { owner, groups, tenant } = facts;
  const isOwn = owner != null && String(owner) === asker.user;
  if (isolate.includes("tenant") && tenant != null && String(tenant) !== asker.tenant) return deny("other_tenant");
  if (isOwn) return ALLOWED;
  const hasGroups = isolate.includes("group") && groups != null && groups.length > 0;
  if (hasGroups && !groups.some((group) => asker.groups.includes(String(group)))) return deny("other_group");
  if (!hasGroups && isolate.includes("user") && owner != null) return deny("other_user");

  const saysWhose = isolate.includes("tenant") ? tenant !== undefined : owner !== undefined || groups !== undefined;
  if (isolate.length === 0 || saysWhose || facts.shared === true || access.unowned === "shared") return ALLOWED;
  warnOnce(
    `A record was withheld because it does not say whose it is. Give it its ${isolate.includes("tenant") ? "tenant" : "owner or groups"}, ` +
      "or `shared: true`. In the policy, `records` says where records keep these, and a tool's `result.shared` declares its own shared.",
  );
  return deny("owner_unknown");
}

export function ruleOnSource({ retrieval: { sources } }: Policy, { source }: RecordFacts): Ruling | undefined {
  if (sources === undefined || sources.includes(source as string)) return undefined;
  return { control: "sources", decision: "deny", reason: "source_not_allowed" };
}

const OTHER_NAMES = {
  user: ["owner", /^(?:owner|user)[_-]?(?:id)?$/i],
  group: ["groups", /^groups?[_-]?(?:ids?)?$/i],
  tenant: ["tenant", /^(?:tenant|org|organi[sz]ation)[_-]?(?:id)?$/i],
  label: ["label", /^(?:labels?|classification|sensitivity)$/i],
} as const;

/** A fact that a record seems to hold under a name which the policy does not give. */
export interface MisplacedFact {
  fact: "owner" | "groups" | "tenant" | "label";
  place: string;
  value: unknown;
}

export function misplacedFacts(policy: Policy, record: object, facts: RecordFacts): MisplacedFact[] {
  const found: MisplacedFact[] = [];
  for (const kind of [...policy.access.isolate, "label" as const]) {
    const [fact, lookAlike] = OTHER_NAMES[kind];
    if (facts[fact] !== undefined || policy.records?.[fact]?.length === 0) continue;
    for (const nest of ["", ...NESTS]) {
      const holder = nest ? (record as Record<string, unknown>)[nest] : record;
      const key = isObject(holder) && Object.keys(holder).find((key) => lookAlike.test(key) && holder[key] != null);
      if (key) found.push({ fact, place: nest ? `${nest}.${key}` : key, value: holder[key] });
    }
  }
  return found;
}

export function remedyFor({ fact, place }: MisplacedFact): string {
  return `has ${place} but no ${fact}. Set ${fact} to it, or to null for none; or set records.${fact} to ${place} in the policy.`;
}
