import { isObject } from "../../base/json.ts";
import { Denial } from "../decisions/ruling.ts";
import { join, Labelled, toLabel, UNTRUSTED } from "../flow/label.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Scope } from "../scope.ts";
import type { ToolProfile } from "./profile.ts";
import { isReceipt } from "./receipt.ts";

/** Takes on a result's label, and returns what the model may be given. */
export function admitResult(
  { engine, ledger, tool = "", channel = "tool" }: Scope,
  profile: ToolProfile,
  result: unknown,
  args: Record<string, unknown>,
): unknown {
  const value = result instanceof Labelled ? result.value : result;
  const ownLabel = result instanceof Labelled ? result.label : undefined;
  const store = profile.effect === "write" ? undefined : profile.store;
  let label = profile.resultLabel;
  if (ownLabel !== undefined && ownLabel !== null) label = join(label, toLabel(ownLabel));
  else if (store !== undefined) label = join(label, engine.flow.strictestIn(store));
  if (profile.resultUntrusted && !ledger.label.untrusted && canInstruct(value)) {
    if (!(profile.effect === "write" && isReceipt(value, tool, args))) label = join(label, UNTRUSTED);
  }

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
  return typeof value === "object" && value !== null && !(value instanceof Retrieved || value instanceof Denial);
}

function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [key, ...rest] = path;
  if (key === undefined) return [value];
  return isObject(value) ? valuesAt(value[key], rest) : [];
}
