import { isObject } from "../../base/json.ts";
import type { Policy } from "../../policy/schema.ts";
import { looksAlike } from "../look-alike.ts";
import { type FactReader, NESTS, type RecordFacts } from "./record-facts.ts";

const OTHER_NAMES = {
  user: ["owner", /^(?:owner|user)[_-]?(?:id)?$/i],
  group: ["groups", /^groups?[_-]?(?:ids?)?$/i],
  tenant: ["tenant", /^(?:tenant|org|organi[sz]ation)[_-]?(?:id)?$/i],
  label: ["label", /^(?:labels?|classification|sensitivity)$/i],
} as const;
const MAX_LABEL_DEPTH = 3;

/** A fact that a record seems to hold under a name which the policy does not give. */
export interface MisplacedFact {
  fact: "owner" | "groups" | "tenant" | "label";
  place: string;
  value: unknown;
}

export function misplacedFacts(
  policy: Policy,
  reader: FactReader,
  record: object,
  facts: RecordFacts,
): MisplacedFact[] {
  const found: MisplacedFact[] = [];
  for (const kind of [...policy.access.isolate, "label" as const]) {
    const [fact, lookAlike] = OTHER_NAMES[kind];
    const paths = reader.pathsOf(fact);
    if (facts[fact] !== undefined || paths?.length === 0) continue;
    for (const path of paths ?? []) {
      const meant = meantBy(record, path);
      if (meant) found.push({ fact, ...meant });
    }
    for (const nest of ["", ...NESTS]) {
      const holder = nest ? (record as Record<string, unknown>)[nest] : record;
      if (!isObject(holder)) continue;
      for (const key of Object.keys(holder)) {
        if (!lookAlike.test(key) || holder[key] == null) continue;
        found.push({ fact, place: nest ? `${nest}.${key}` : key, value: holder[key] });
      }
    }
  }
  return found;
}

/** What a path in the policy leads to, if a slip in it is mended. */
function meantBy(record: object, path: readonly string[]): Omit<MisplacedFact, "fact"> | undefined {
  const keys: string[] = [];
  let value: unknown = record;
  for (const step of path) {
    if (!isObject(value)) return undefined;
    const key = step in value ? step : Object.keys(value).find((other) => looksAlike(step, other));
    if (key === undefined) return undefined;
    keys.push(key);
    value = value[key];
  }
  return value == null ? undefined : { place: keys.join("."), value };
}

/** One of the policy's labels, in a part of the record where none is looked for. */
export function buriedLabel(policy: Policy, holder: object, above: readonly string[] = []): MisplacedFact | undefined {
  const isDefined = (name: unknown) => typeof name === "string" && Object.hasOwn(policy.labels, name);
  for (const [key, value] of Object.entries(holder)) {
    if (OTHER_NAMES.label[1].test(key) && [value].flat().some(isDefined)) {
      return { fact: "label", place: [...above, key].join("."), value };
    }
    const below = isObject(value) && !ArrayBuffer.isView(value) && above.length < MAX_LABEL_DEPTH;
    const found = below && buriedLabel(policy, value, [...above, key]);
    if (found) return found;
  }
  return undefined;
}

export function remedyFor({ fact, place }: MisplacedFact): string {
  return `has ${place} but no ${fact}. Set ${fact} to it, or to null for none; or set records.${fact} to ${place} in the policy.`;
}
