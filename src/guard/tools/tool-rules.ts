import type { Ruling } from "../decisions/ruling.ts";
import { mailDomainsFrom, urlFrom } from "../egress/destinations.ts";
import type { Ledger } from "../ledger.ts";
import { heldNames, type Scope } from "../scope.ts";
import { isAbsent, isWithin, itemsOf } from "./field-bounds.ts";
import type { ToolProfile } from "./profile.ts";

export type Args = Record<string, unknown>;

const STAYS_LOCAL: Ruling = { control: "flow", decision: "allow", reason: "local_tool" };

/** Listed among a target's kinds where a call with no target is harmless, as an event with no guests is. */
const MAY_BE_EMPTY = "empty";

export function refuse(reason: string, message: string): Ruling {
  return { control: "tools", decision: "deny", reason, message };
}

/** Every place that these arguments make the tool contact. */
export function destinationsOf({ destinations, holdsUrl, holdsEmail }: ToolProfile, args: Args): URL[] {
  const found = [...destinations];
  for (const field of Object.keys(args)) {
    for (const item of itemsOf(args[field])) {
      if (item === "") continue;
      if (holdsUrl(field, item)) found.push(urlFrom(item));
      if (holdsEmail(field, item)) found.push(...mailDomainsFrom(item));
    }
  }
  return found;
}

/** Whether the arguments may go where the tool takes them: one ruling on flow, and one on egress for each place. */
export function ruleOnRoute(scope: Scope, profile: ToolProfile, urls: URL[]): Ruling[] {
  const { engine, tool } = scope;
  const outlet = {
    tool,
    store: profile.store,
    urls: profile.reachesOnlyDestinations ? urls : undefined,
  };
  const isLocal = profile.effect === "local" && urls.length === 0;
  return [isLocal ? STAYS_LOCAL : engine.flow.rule(heldNames(scope), outlet), ...urls.map(engine.egress.rule)];
}

/** What is wrong with the call whoever proposed it, if anything. No approval overrides this. */
export function findBreach({ ledger }: Scope, profile: ToolProfile, args: Args): Ruling | undefined {
  const { fields, scopes } = profile;
  const missing = scopes.find((scope) => !ledger.asker.scopes.includes(scope));
  if (missing !== undefined) return refuse("scope_missing", `The user lacks the scope ${missing}.`);
  if (!fields) return undefined;
  if (Object.keys(args).some((field) => !fields.has(field) && !isAbsent(args[field]))) {
    return refuse("field_not_allowed", `This tool takes only: ${[...fields.keys()].join(", ")}.`);
  }
  for (const [field, bounds] of fields) {
    if (!isWithin(args[field], bounds, ledger.asker)) {
      return refuse("field_out_of_bounds", `${field} must keep to ${JSON.stringify(bounds)}.`);
    }
  }
  return undefined;
}

/** Whether the call may go ahead, given that an outsider may have put it in the model's mouth. */
export function ruleOnTrust(ledger: Ledger, profile: ToolProfile, args: Args): Ruling {
  const { onUntrusted } = profile;
  if (!ledger.label.untrusted || onUntrusted === "allow") {
    return { control: "tools", decision: "allow", reason: "within_policy" };
  }
  if (onUntrusted === "ask" && hasVouchedTarget(ledger, profile, args)) {
    return { control: "tools", decision: "allow", reason: "vouched_target" };
  }
  const message = "The conversation has read untrusted content.";
  return { control: "tools", decision: onUntrusted, reason: "untrusted_content", message };
}

function hasVouchedTarget(ledger: Ledger, { vouched }: ToolProfile, args: Args): boolean {
  const given = Object.keys(args).filter((field) => !isAbsent(args[field]));
  if (!vouched) return false;
  const { target, fields } = vouched;
  if (![...target].some(([field, kinds]) => given.includes(field) || kinds.includes(MAY_BE_EMPTY))) return false;
  const isVouched = (field: string) =>
    itemsOf(args[field]).every((item) => target.get(field)?.some((kind) => ledger.vouched.has(kind, item)));
  return (
    given.every((field) => (target.has(field) ? isVouched(field) : fields.has(field))) &&
    [...fields].every(([field, bounds]) => isWithin(args[field], bounds, ledger.asker))
  );
}
