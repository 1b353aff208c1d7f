import { isObject } from "../../base/json.ts";
import { orStoreDenial } from "../decisions/enforce.ts";
import { Denial, GuardError } from "../decisions/ruling.ts";
import { join, Labelled, toLabel, UNTRUSTED } from "../flow/label.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Scope } from "../scope.ts";
import { follow } from "./find-destinations.ts";
import type { ToolProfile } from "./profile.ts";
import { isReceipt } from "./receipt.ts";
import { checkRecords } from "./returned-records.ts";
import { type Args, HAS_RUN, type ToolCall } from "./tool-call.ts";
import { forModel, ToolError } from "./tool-error.ts";

/** Takes on a result's label, and gives what the model may see of it. A promise only where it has to wait. */
export function admit(scope: Scope, profile: ToolProfile, call: ToolCall, result: unknown): unknown {
  const args = isObject(call.args) ? call.args : {};
  const hadLabel = scope.ledger.names.length > 0;
  const finish = (checked: unknown) => {
    const value = takeOnLabel(scope, profile, checked, args);
    if (
      typeof value === "object" ? !(value instanceof Denial) : typeof value === "string" || profile.vouches.length > 0
    ) {
      vouch(scope, profile, value, args, hadLabel);
    }
    return onceStored(scope, value);
  };
  const checking = checkRecords(scope, profile, call, result);
  return checking ? checking.then(finish) : finish(result);
}

/** The same for what a tool threw. The app hears of the error itself, and the model only that there was one. */
export async function admitError(
  scope: Scope,
  profile: ToolProfile,
  { tool, args }: ToolCall,
  thrown: unknown,
): Promise<Denial | ToolError> {
  if (thrown instanceof GuardError) return thrown.denial;
  const { engine, ledger } = scope;
  if (!(thrown instanceof ToolError)) engine.reporter.failed(thrown, { conversation: ledger.id, tool });
  // The app may yet show the model the error's cause, which can hold whatever the result would have held.
  const admitted = takeOnLabel(scope, profile, String(thrown), isObject(args) ? args : {});
  return onceStored(scope, admitted instanceof Denial ? admitted : forModel(thrown, "The tool"));
}

/** A result must not enter a history that another replica could continue without its label. */
function onceStored<Value>(scope: Scope, value: Value): Value | Denial | Promise<Value | Denial> {
  const storing = scope.ledger.stored();
  return storing ? orStoreDenial(scope, storing, HAS_RUN).then((denial) => denial ?? value) : value;
}

function takeOnLabel(
  { engine, ledger, channel = "tool" }: Scope,
  profile: ToolProfile,
  result: unknown,
  args: Args,
): unknown {
  const value = result instanceof Labelled ? result.value : result;
  const ownLabel = result instanceof Labelled ? result.label : undefined;
  const store = profile.effect === "write" ? undefined : profile.store;
  let label = profile.resultLabel;
  if (ownLabel !== undefined && ownLabel !== null) label = join(label, toLabel(ownLabel));
  else if (store !== undefined) label = join(label, engine.flow.strictestIn(store));
  if (profile.resultUntrusted && !ledger.label.untrusted && canInstruct(value)) {
    if (!(profile.effect === "write" && isReceipt(value, profile.name, args))) label = join(label, UNTRUSTED);
  }

  if (label.names.length > 0) {
    const ruling = engine.flow.privacy(label.names, "model");
    if (!ledger.report(ruling, "model")) return new Denial([ruling]);
  }
  ledger.tighten(label, channel);
  return value;
}

function vouch({ ledger }: Scope, profile: ToolProfile, value: unknown, args: Args, hadLabel: boolean): void {
  const trusted: unknown[] = [];
  for (const [kind, path] of profile.vouches) {
    const values: unknown[] = [];
    follow(value, path, (one) => values.push(one));
    ledger.vouched.add(kind, values);
    trusted.push(values.filter((one) => typeof one === "string"));
  }
  // What a write returns, and what a store holds, may be the model's own words.
  const mayBeTheModels = profile.effect === "write" || profile.store !== undefined;
  if (!profile.resultUntrusted && !mayBeTheModels && !(value instanceof Retrieved)) trusted.push(value);
  if (trusted.length > 0) ledger.links.addFrom(trusted, { args, hadLabel, vouched: ledger.vouched });
}

/** False for a result with no text in it, and for one that `retrieve` has accounted for chunk by chunk. */
function canInstruct(value: unknown): boolean {
  if (typeof value === "string" || Array.isArray(value)) return value.length > 0;
  return typeof value === "object" && value !== null && !(value instanceof Retrieved || value instanceof Denial);
}
