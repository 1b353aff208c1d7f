import { isObject } from "../../base/json.ts";
import { Denial } from "../decisions/ruling.ts";
import { Labelled, labelled } from "../flow/label.ts";
import { type Chunk, retrieve } from "../retrieval/retrieve.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Scope } from "../scope.ts";

/**
 * Puts the records in a result of one of the app's own tools through this conversation's `retrieve`: a list of them, a
 * lone one, another conversation's cached result, or any of these in a field. Their owners and labels would otherwise
 * count for nothing. Undefined where the result holds none.
 */
export function checkRecords(scope: Scope, result: unknown, isLocal: boolean): Promise<unknown> | undefined {
  if (result instanceof Labelled) {
    return checkRecords(scope, result.value, isLocal)?.then((checked) => labelled(checked, result.label));
  }
  if (typeof result !== "object") return undefined;
  const whole = checkValue(scope, result, isLocal);
  if (whole || !isObject(result) || result instanceof Retrieved) return whole;
  const checks = Object.entries(result).flatMap(
    ([field, value]) => checkValue(scope, value, isLocal)?.then((checked) => [field, checked]) ?? [],
  );
  if (checks.length === 0) return undefined;
  return Promise.all(checks).then((fields) => ({ ...result, ...Object.fromEntries(fields) }));
}

function checkValue(scope: Scope, value: unknown, isLocal: boolean): Promise<unknown> | undefined {
  if (value instanceof Retrieved) {
    const chunks = value.chunksToCheckFor(scope.ledger);
    return chunks && retrieve(scope, chunks, {});
  }
  const items = (Array.isArray(value) ? value : [value]).filter(isChunk);
  if (!items.some((chunk) => isGoverned(scope, chunk, isLocal))) return undefined;
  return retrieve(scope, items, {}, "tool result").then(({ kept, dropped }) => {
    const admitted = new Set(kept);
    if (Array.isArray(value)) return value.filter((item) => !isChunk(item) || admitted.has(item));
    const message = "That record is withheld.";
    return (
      kept[0] ?? new Denial(dropped.map(({ reason }) => ({ control: "access", decision: "deny", reason, message })))
    );
  });
}

function isChunk(item: unknown): item is Chunk {
  return isObject(item) && item.id != null && typeof item.text === "string";
}

/** A tool that may ask an outside service, whose `label` means something else, must name a label of the policy. */
function isGoverned({ engine }: Scope, { label, owner, groups, tenant }: Chunk, isLocal: boolean): boolean {
  const { labels, access, retrieval } = engine.policy;
  if (access.isolate.length > 0 && (owner ?? groups ?? tenant) != null) return true;
  if (label == null) return isLocal && retrieval.screen;
  if (isLocal) return Object.keys(labels).length > 0;
  const names = isObject(label) ? label.names : label;
  return [names].flat().some((name) => Object.hasOwn(labels, String(name)));
}
