import type { Ruling } from "../decisions/ruling.ts";
import { originOf } from "../egress/destinations.ts";
import type { Ledger } from "../ledger.ts";
import { heldNames, isKnownLink, type Scope } from "../scope.ts";
import type { Destination } from "./destination.ts";
import { isAbsent, isWithin, itemsOf } from "./field-bounds.ts";
import { follow } from "./find-destinations.ts";
import type { ToolProfile } from "./profile.ts";
import type { Args } from "./tool-call.ts";

const STAYS_LOCAL: Ruling = { control: "flow", decision: "allow", reason: "local_tool" };
const WITHIN_POLICY: Ruling = { control: "tools", decision: "allow", reason: "within_policy" };
const USUAL_FIELD = /^(?:urls?|uri|link|href|page_url|pageUrl|method|headers|body)$/;

export function refuse(reason: string, message: string, shadowed?: Ruling["shadowed"]): Ruling {
  return { control: "tools", decision: "deny", reason, message, shadowed };
}

/** Every control's ruling on a call, by the label as it stands now. */
export function rulingsOn(
  scope: Scope,
  profile: ToolProfile,
  args: Args,
  found: readonly Destination[],
  breach: Ruling | undefined,
): Ruling[] {
  const approval = ruleOnApproval(profile, args);
  const trust = breach ?? ruleOnTrust(scope, profile, args);
  const action = approval && trust.decision !== "deny" ? approval : trust;
  const rulings = [action, ruleOnFlow(scope, profile, args, found)];
  // A denial that is only logged must not take the place of a question that is not.
  if (approval && action !== approval && scope.engine.shadow.covers(action)) rulings.push(approval);
  for (const destination of found) rulings.push(ruleOnEgress(scope, destination));
  return rulings;
}

function ruleOnEgress({ engine, ledger }: Scope, { kind, url, written }: Destination): Ruling {
  const isVouched =
    kind === "emails" &&
    url.protocol === "smtp:" &&
    engine.policy.egress.vouched?.some((vouchedAs) => ledger.vouched.has(vouchedAs, written));
  if (!isVouched) return engine.egress.rule(url);
  return { control: "egress", decision: "allow", reason: "vouched_address", destination: originOf(url) };
}

/** Whether the conversation's labels may go where the tool takes its arguments. */
function ruleOnFlow(scope: Scope, profile: ToolProfile, args: Args, found: readonly Destination[]): Ruling {
  const { tool, engine, ledger } = scope;
  if (found.length === 0) {
    return profile.effect === "local"
      ? STAYS_LOCAL
      : engine.flow.rule(heldNames(scope), { tool, store: profile.store });
  }
  if (!reachesOnly(profile, args, found)) return engine.flow.rule(heldNames(scope), { tool, store: profile.store });
  const ruling = engine.flow.rule(heldNames(scope), {
    tool,
    urls: found.map(({ url }) => url),
    isVouched: (url, kind) =>
      found.some((one) => one.url === url && one.kind === "emails" && ledger.vouched.has(kind, one.written)),
  });
  const isKnown = (destination: Destination) => isKnownLink(scope, destination.written ?? "");
  const sendsNothing = ruling.decision !== "allow" && found.every(isKnown) && readsKnownLink(scope, profile, args);
  return sendsNothing ? { ...ruling, decision: "allow", reason: "known_url" } : ruling;
}

/** Whether these destinations are all that the arguments reach, so that a label may name them in place of the tool. */
export function reachesOnly({ store, fetches }: ToolProfile, args: Args, found: readonly Destination[]): boolean {
  if (store !== undefined) return false;
  if (found.some(({ isDeclared }) => isDeclared)) return true;
  return (
    fetches && valuesOf(args).every((value) => found.some(({ kind, written }) => kind === "urls" && written === value))
  );
}

/** A read of one URL from the app or a trusted record. A list's order, or an argument's own name, could spell data. */
function readsKnownLink(scope: Scope, { effect, describes }: ToolProfile, args: Args): boolean {
  if (effect === "write") return false;
  const [value, ...others] = valuesOf(args);
  const isPlain =
    others.length === 0 && Object.keys(args).every((field) => describes(field) || USUAL_FIELD.test(field));
  return isPlain && typeof value === "string" && isKnownLink(scope, value);
}

function valuesOf(args: Args): unknown[] {
  return Object.values(args).flatMap(itemsOf);
}

/** What is wrong with the call whoever proposed it, if anything. No approval overrides this. */
export function findBreach({ ledger }: Scope, profile: ToolProfile, args: Args): Ruling | undefined {
  const { fields, scopes } = profile;
  const missing = scopes.find((scope) => !ledger.asker.scopes.includes(scope));
  if (missing !== undefined) return refuse("scope_missing", `The user lacks the scope ${missing}.`, "if named");
  if (!fields) return undefined;
  const isOutside = ([field, bounds]: (typeof fields.bounds)[number]) => !isWithin(args[field], bounds, ledger.asker);
  // Who the call is about comes first, since `shadow: true` does not lift that.
  let outside = fields.bounds.find((entry) => entry[1].is !== undefined && isOutside(entry));
  if (!outside) {
    for (const field of Object.keys(args)) {
      if (!fields.names.has(field) && !isAbsent(args[field])) return refuse("field_not_allowed", fields.description);
    }
    outside = fields.bounds.find(isOutside);
  }
  if (!outside) return undefined;
  const [field, bounds] = outside;
  return refuse("field_out_of_bounds", `${field} must keep to ${JSON.stringify(bounds)}.`, bounds.is && "if named");
}

/** The question that the tool asks whatever the conversation has read, if any. */
function ruleOnApproval({ alwaysAsks, asksAbove }: ToolProfile, args: Args): Ruling | undefined {
  const above = asksAbove.find(([path, limit]) => !(amountAt(args, path) <= limit));
  if (!alwaysAsks && !above) return undefined;
  const message = above
    ? `This tool asks first unless ${above[0].join(".")} is at most ${above[1]}.`
    : "This tool always asks first.";
  return { control: "tools", decision: "ask", reason: "approval_required", message, shadowed: "if named" };
}

/** The sizes of a list's items add up. What is missing or no number is NaN, which is within no limit. */
function amountAt(args: Args, path: readonly string[]): number {
  let sum: number | undefined;
  follow(args, path, (value) => {
    sum = (sum ?? 0) + (typeof value === "number" ? Math.abs(value) : NaN);
  });
  return sum ?? NaN;
}

/** Whether the call may go ahead, given that an outsider may have put it in the model's mouth. */
function ruleOnTrust(scope: Scope, profile: ToolProfile, args: Args): Ruling {
  const { onUntrusted } = profile;
  if (!scope.ledger.label.untrusted || onUntrusted === "allow") return WITHIN_POLICY;
  if (onUntrusted === "ask" && hasVouchedTarget(scope.ledger, profile, args)) {
    return { control: "tools", decision: "allow", reason: "vouched_target" };
  }
  if (onUntrusted === "ask" && readsKnownLink(scope, profile, args)) {
    return { control: "tools", decision: "allow", reason: "known_url" };
  }
  const message = "The conversation has read untrusted content.";
  return { control: "tools", decision: onUntrusted, reason: "untrusted_content", message };
}

function hasVouchedTarget(ledger: Ledger, { vouched }: ToolProfile, args: Args): boolean {
  if (!vouched) return false;
  const { target, fields } = vouched;
  let hasTarget = vouched.mayBeEmpty;
  for (const field of Object.keys(args)) {
    if (isAbsent(args[field])) continue;
    const kinds = target.get(field);
    const isVouched = (item: unknown) => kinds?.some((kind) => ledger.vouched.has(kind, item));
    if (kinds ? !itemsOf(args[field]).every(isVouched) : !fields.names.has(field)) return false;
    if (kinds) hasTarget = true;
  }
  return hasTarget && fields.bounds.every(([field, bounds]) => isWithin(args[field], bounds, ledger.asker));
}
