import * as v from "valibot";
import { inMemory, validate } from "../../base/validate.ts";
import { PUBLIC } from "../../policy/schema.ts";

/** What some data has been mixed with. It is plain JSON, so that it can be stored beside that data. */
export interface Label {
  /** Sorted, and without "public". */
  readonly names: readonly string[];
  /** Whether an outsider could have written any of it. */
  readonly untrusted: boolean;
}

/** One of the policy's label names, several of them, or a label that the guard handed out. */
export type LabelInput = string | readonly string[] | Label;

export const labelSchema = v.object({ names: v.array(v.string()), untrusted: v.boolean() });

export const CLEAN: Label = freeze([], false);
export const UNTRUSTED: Label = freeze([], true);

export function toLabel(input: LabelInput): Label {
  if (typeof input === "string") return freeze([input], false);
  const { names, untrusted } = validate(
    v.object({ label: labelSchema }),
    inMemory({ label: Array.isArray(input) ? { names: input, untrusted: false } : input }),
  ).label;
  return freeze(names, untrusted);
}

/** The loosest label that is as strict as both. It is `held` itself where `added` brings nothing new. */
export function join(held: Label, added: Label): Label {
  if (added === held || added === CLEAN || (added === UNTRUSTED && held.untrusted)) return held;
  const covered = (held.untrusted || !added.untrusted) && added.names.every((name) => held.names.includes(name));
  return covered ? held : freeze([...held.names, ...added.names], held.untrusted || added.untrusted);
}

function freeze(names: readonly string[], untrusted: boolean): Label {
  const sorted = [...new Set(names)].filter((name) => name !== PUBLIC).sort();
  return Object.freeze({ names: Object.freeze(sorted), untrusted });
}

/** A tool's result together with its own label. */
export class Labelled<Value> {
  readonly #value: Value;
  readonly label: LabelInput | null | undefined;

  constructor(value: Value, label: LabelInput | null | undefined) {
    this.#value = value;
    this.label = label;
  }

  get value(): Value {
    return this.#value;
  }

  /** Inside a list or an object, the value would reach the model and the label would be lost. */
  toJSON(): never {
    throw new TypeError("labelled() must wrap a tool's whole result. Give it a list of labels for several parts.");
  }
}

/** For a tool to return: the model gets `value`, and the conversation takes on `label`. */
export function labelled<Value>(value: Value, label: LabelInput | null | undefined): Labelled<Value> {
  return new Labelled(value, label);
}
