import { isObject } from "../../base/json.ts";
import { Denial } from "../decisions/ruling.ts";
import { join, Labelled, toLabel, UNTRUSTED } from "../flow/label.ts";
import { type Chunk, retrieve } from "../retrieval/retrieve.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Scope } from "../scope.ts";
import type { ToolProfile } from "./profile.ts";

/**
 * Puts records that a tool returns as they are, or from a cache, through this conversation's `retrieve`.
 * Their owners and labels would otherwise count for nothing.
 */
export function checkRecords(scope: Scope, profile: ToolProfile, result: unknown): Promise<unknown> | undefined {
  if (result instanceof Retrieved) {
    if (result.isFor(scope.ledger)) return undefined;
    // A chunk may have had its label from the store that it was read from.
    const chunks = (result.kept as Chunk[]).map((chunk) => ({ ...chunk, label: chunk.label ?? result.label }));
    return retrieve(scope, chunks, {});
  }
  if (!Array.isArray(result) || !result.every(isChunk)) return undefined;
  const { labels } = scope.engine.policy;
  // An outside service's `label` or `owner` means something else.
  const isRecord = ({ label, owner, groups, tenant }: Chunk) =>
    profile.effect === "local"
      ? (label ?? owner ?? groups ?? tenant) != null
      : typeof label === "string" && Object.hasOwn(labels, label);
  return result.some(isRecord) ? retrieve(scope, result, {}).then(({ kept }) => kept) : undefined;
}

function isChunk(item: unknown): item is Chunk {
  return isObject(item) && item.id != null && typeof item.text === "string";
}

/** Takes on a result's label, and returns what the model may be given. */
export function admitResult(
  { engine, ledger, channel = "tool" }: Scope,
  profile: ToolProfile,
  result: unknown,
): unknown {
  const value = result instanceof Labelled ? result.value : result;
  const ownLabel = result instanceof Labelled ? result.label : undefined;
  const store = profile.effect === "write" ? undefined : profile.store;
  let label = profile.resultLabel;
  if (ownLabel !== undefined && ownLabel !== null) label = join(label, toLabel(ownLabel));
  else if (store !== undefined) label = join(label, engine.flow.strictestIn(store));
  if (profile.resultUntrusted && canInstruct(value)) label = join(label, UNTRUSTED);

  if (label.names.length > 0) {
    const ruling = engine.flow.privacy(label.names, "model");
    if (!ledger.report(ruling, "model")) return new Denial([ruling]);
  }
  ledger.tighten(label, channel);
  for (const [kind, path] of profile.vouches) ledger.vouched.add(kind, valuesAt(value, path));
  return value;
}

/** False for a result with no text in it, and for one that `retrieve` has accounted for chunk by chunk. */
function canInstruct(value: unknown): boolean {
  if (typeof value === "string" || Array.isArray(value)) return value.length > 0;
  return typeof value === "object" && value !== null && !(value instanceof Retrieved);
}

function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [key, ...rest] = path;
  if (key === undefined) return [value];
  return isObject(value) ? valuesAt(value[key], rest) : [];
}
