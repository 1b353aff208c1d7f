import type { Scope } from "../scope.ts";
import { bindingOf, newRequest, requestApproval, takeGrant } from "../tools/approvals.ts";
import { warnOnce } from "../warn-once.ts";
import { Denial, type Ruling } from "./ruling.ts";

/** Something that the model wants done. */
export interface ProposedAction {
  tool: string;
  /** Every control's ruling, by the label as it stands now. */
  rule(): Ruling[];
  /** What an approval is bound to. */
  args(): unknown;
}

type Outcome = Denial | readonly Ruling[];

const NOTHING_ASKED: readonly Ruling[] = [];

export const GUARD_FAILED: Ruling = {
  control: "tools",
  decision: "deny",
  reason: "guard_error",
  message: "The call could not be checked.",
  shadowed: "never",
};

/** Waits for the store. If that fails, the label is not known everywhere, and nothing that depends on it may go on. */
export function orStoreDenial(
  { engine, ledger, channel }: Scope,
  waiting: Promise<void>,
  message = GUARD_FAILED.message,
): Promise<Denial | undefined> {
  return waiting.then(
    () => undefined,
    (error) => {
      warnOnce(`The guard's store failed: ${error}`);
      const isShadow = (["flow", "tools", "privacy"] as const).every(engine.shadow.has);
      return ledger.report(GUARD_FAILED, channel, isShadow) ? undefined : new Denial([{ ...GUARD_FAILED, message }]);
    },
  );
}

/** Learns what other replicas know. It gives a denial if the store fails, and nothing to wait for where there are none. */
export function mergeOrDenial(scope: Scope, message?: string): Promise<Denial | undefined> | undefined {
  const merging = scope.ledger.merge();
  return merging && orStoreDenial(scope, merging, message);
}

/**
 * Reports each ruling, and puts the questions among them to the user.
 * The outcome is a denial, or else the questions that were approved.
 */
export function enforce(scope: Scope, proposal: ProposedAction): Outcome | Promise<Outcome> {
  const merging = mergeOrDenial(scope);
  if (!merging) return enforceAsKnown(scope, proposal);
  return merging.then((denial) => denial ?? enforceAsKnown(scope, proposal));
}

function enforceAsKnown(scope: Scope, proposal: ProposedAction): Outcome | Promise<Outcome> {
  const { ledger, channel } = scope;
  const rulings = proposal.rule();
  const against = objections(scope, rulings);
  if (against.length === 0 || against.some(isDeny)) {
    for (const ruling of rulings) ledger.report(ruling, channel);
    return against.length === 0 ? NOTHING_ASKED : new Denial(against.filter(isDeny));
  }
  for (const ruling of rulings) if (!against.includes(ruling)) ledger.report(ruling, channel);
  return ask(scope, proposal, against).catch((error) => {
    warnOnce(`An approval could not be checked, so the call was denied: ${error}`);
    ledger.report(GUARD_FAILED, channel, false);
    return new Denial([GUARD_FAILED]);
  });
}

async function ask(scope: Scope, proposal: ProposedAction, questions: Ruling[]): Promise<Outcome> {
  const { ledger, engine, channel } = scope;
  const request = newRequest(ledger, proposal.tool, proposal.args(), questions);
  const binding = bindingOf(request);
  const report = (change: Partial<Ruling>) =>
    questions.map((ruling) => ledger.report({ ...ruling, ...change }, channel));

  if (!(await takeGrant(scope, binding))) {
    report({});
    if (!engine.onAsk) return new Denial(questions, await requestApproval(scope, request));
    if ((await engine.onAsk(request)) !== true) {
      const rejection = { decision: "deny", reason: "approval_rejected", message: "The user declined." } as const;
      report(rejection);
      return new Denial(questions.map((ruling) => ({ ...ruling, ...rejection })));
    }
    await ledger.merge();
  }
  // The answer was about the call and the label as they stood. If either has moved since, it no longer applies.
  const now = newRequest(ledger, proposal.tool, proposal.args(), objections(scope, proposal.rule()));
  if (bindingOf(now) !== binding) return enforceAsKnown(scope, proposal);
  report({ decision: "allow", reason: "approved" });
  return questions;
}

function isDeny({ decision }: Ruling): boolean {
  return decision === "deny";
}

function objections({ engine }: Scope, rulings: Ruling[]): Ruling[] {
  return rulings.filter((ruling) => ruling.decision !== "allow" && !engine.shadow.covers(ruling));
}
