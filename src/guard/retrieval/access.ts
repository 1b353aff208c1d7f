import type { Policy } from "../../policy/schema.ts";
import type { Asker } from "../asker.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { warnOnce } from "../warn-once.ts";
import type { RecordFacts } from "./record-facts.ts";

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
