import { isObject } from "../../base/json.ts";
import { Denial } from "../decisions/ruling.ts";
import { CLEAN, join, Labelled, labelled } from "../flow/label.ts";
import { retrieveCandidates } from "../retrieval/retrieve.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import { type Candidate, vet } from "../retrieval/vet.ts";
import type { Scope } from "../scope.ts";
import { findDestinations } from "./find-destinations.ts";
import { type Part, RecordFinder } from "./find-records.ts";
import type { ToolProfile } from "./profile.ts";
import { HAS_RUN, type ToolCall } from "./tool-call.ts";
import { reachesOnly } from "./tool-rules.ts";

/** A record that was refused, where its value would stand. */
class Withheld {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }

  denial(message = "That record is withheld."): Denial {
    const { reason } = this;
    return new Denial([{ control: "access", decision: "deny", reason, message }]);
  }
}

/**
 * Checks the records in a tool's result, at any depth and also in JSON text, as `retrieve` would. Their owners and
 * labels would otherwise count for nothing. Undefined where the result holds none.
 */
export function checkRecords(
  scope: Scope,
  profile: ToolProfile,
  call: ToolCall,
  result: unknown,
): Promise<unknown> | undefined {
  if (result instanceof Labelled) {
    return checkRecords(scope, profile, call, result.value)?.then((checked) => labelled(checked, result.label));
  }
  const mayHoldAny = typeof result === "string" || typeof result === "object";
  if (!mayHoldAny || !profile.records || isContent(profile, call)) return undefined;
  const finder = new RecordFinder(scope, profile, profile.records);
  const root = finder.find(result);
  if (!root) return undefined;

  return vet(scope, finder.candidates).then(async () => {
    const kept: Candidate[] = [];
    const checked = await rebuild(scope, root, kept);
    if (checked instanceof Withheld) return checked.denial(profile.effect === "write" ? HAS_RUN : undefined);
    scope.ledger.tighten(kept.map(({ label }) => label).reduce(join, CLEAN), "retrieve");
    // Any other tool may hand on an outsider's JSON, in which `trusted` is the outsider's word.
    const isAppsOwn = profile.effect === "local" || (profile.effect === "read" && profile.placesRecords);
    if (isAppsOwn && profile.store === undefined && profile.resultUntrusted) {
      scope.ledger.links.addFrom(kept.flatMap(({ label, facts }) => (label.untrusted ? [] : (facts.text ?? []))));
    }
    return checked;
  });
}

/** What comes from another process or a host is content, in which no fact is read unless the policy says where. */
function isContent(profile: ToolProfile, { args, remote }: ToolCall): boolean {
  if (profile.placesRecords) return false;
  if (remote || profile.destinations.length > 0) return true;
  if (!isObject(args) || profile.effect === "local") return false;
  const found = findDestinations(profile, args);
  return found.some(({ kind }) => kind === "urls") && reachesOnly(profile, args, found);
}

/** The part's value without what was refused. It is the same object where nothing was. */
async function rebuild(
  scope: Scope,
  { value, view, record, children, write }: Part,
  kept: Candidate[],
): Promise<unknown> {
  if (record?.refusal !== undefined) return new Withheld(record.refusal);
  if (value instanceof Retrieved) {
    const cached = value.candidatesFor(scope.ledger);
    return cached ? retrieveCandidates(scope, cached, {}) : value;
  }
  const own: Candidate[] = record ? [record] : [];
  const changes = new Map<string, unknown>();
  let lost: Withheld | undefined;
  for (const [key, child] of children) {
    const before = own.length;
    const checked = await rebuild(scope, child, own);
    // An object with no id of its own, as in `meta: { owner }`, describes the one that holds it.
    const describes = !Array.isArray(view) && isObject(child.value) && child.record?.facts.id == null;
    if (checked instanceof Withheld && describes) return checked;
    if (checked !== child.value) changes.set(key, checked);
    if (checked instanceof Withheld) own.length = before;
    // Chroma keeps the facts in one list and the texts in another, so no item can be taken out alone.
    const refusal = key === "metadatas" || (record?.isVouchedFor === false && !Array.isArray(view));
    lost ??= checked instanceof Withheld && !Array.isArray(view) ? checked : refusal ? firstRefusal(child) : undefined;
  }
  // Whatever holds a refused record, and does not itself say that it is the user's, may be a part of that record.
  if (lost && !record?.isVouchedFor) return lost;
  for (const candidate of own) kept.push(candidate);
  if (changes.size === 0) return value;
  const entries = Object.entries(view).map(([key, item]) => [key, changes.has(key) ? changes.get(key) : item] as const);
  const changed = Array.isArray(view)
    ? entries.map(([, item]) => item).filter((item) => !(item instanceof Withheld))
    : Object.fromEntries(entries.map(([key, item]) => [key, item instanceof Withheld ? item.denial() : item]));
  return write ? write(changed) : changed;
}

function firstRefusal({ record, children }: Part): Withheld | undefined {
  if (record?.refusal !== undefined) return new Withheld(record.refusal);
  return children.map(([, child]) => firstRefusal(child)).find((found) => found !== undefined);
}
