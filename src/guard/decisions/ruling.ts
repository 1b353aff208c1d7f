import { isObject } from "../../base/json.ts";

export const CONTROLS = ["flow", "egress", "display", "tools", "access", "sources", "screen", "privacy"] as const;

/** A part of the guard that can be put in shadow mode by itself. */
export type Control = (typeof CONTROLS)[number];

/** One control's answer to one question. */
export interface Ruling {
  /** Display has no rulings of its own: it applies those of flow and egress. */
  control: Exclude<Control, "display">;
  decision: "allow" | "ask" | "deny";
  reason: string;
  destination?: string;
  record?: string;
  /** For the model or the user. It is never reported. */
  message?: string;
  /** For a rule that the app relies on: whether shadow mode lifts it at all, or only where it names the control. */
  shadowed?: "if named" | "never";
}

const WAITING = "Not done yet: this needs the user's approval.";
const REFUSED = "Refused by policy.";

/** What a guarded tool returns in place of its result. It is meant to go back to the model. */
export class Denial {
  readonly denied = true;
  readonly error: string;
  readonly reasons: string[];
  /** The id of the approval that the call is waiting for. */
  readonly approval?: string;

  constructor(rulings: readonly Ruling[], approval?: string) {
    let error = approval ? WAITING : REFUSED;
    this.reasons = [];
    for (const { reason, message } of rulings) {
      if (this.reasons.includes(reason)) continue;
      this.reasons.push(reason);
      if (message) error += ` ${message}`;
    }
    this.error = error;
    this.approval = approval;
  }

  toString(): string {
    return this.error;
  }
}

/** Also true of a denial's JSON, which is what the AI SDK keeps and sends to the page. */
export function isDenial(result: unknown): result is Denial {
  if (result instanceof Denial) return true;
  if (!isObject(result) || result.denied !== true || !Array.isArray(result.reasons)) return false;
  return typeof result.error === "string" && [WAITING, REFUSED].some((start) => String(result.error).startsWith(start));
}

/** A refusal from a call that has no tool result to put it in. Thrown inside a guarded tool, it becomes one. */
export class GuardError extends Error {
  override readonly name = "GuardError";
  readonly denial: Denial;

  constructor(denial: Denial) {
    super(denial.error);
    this.denial = denial;
  }
}
