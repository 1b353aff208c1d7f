import { warnOnce } from "../warn-once.ts";
import { CONTROLS, type Control, type Ruling } from "./ruling.ts";

/** Which rulings are only logged. */
export interface Shadow {
  has(control: Control): boolean;
  covers(ruling: Ruling): boolean;
}

/** `true` is for a rollout, so it leaves in force whatever says who may read or do what. */
export function shadowOf(option: boolean | readonly Control[] = false): Shadow {
  const named = new Set(typeof option === "boolean" ? [] : option);
  const all = option === true ? new Set(CONTROLS.filter((control) => control !== "access")) : named;
  if (named.has("access")) warnOnce("With access in shadow, `retrieve` and tools can return other users' records.");
  return {
    has: (control) => all.has(control),
    covers: ({ control, shadowed }) =>
      all.size > 0 && shadowed !== "never" && (shadowed === "if named" ? named : all).has(control),
  };
}
