import { mergeOrDenial } from "../decisions/enforce.ts";
import { Denial } from "../decisions/ruling.ts";
import type { Scope } from "../scope.ts";
import { admit, admitError } from "./admit.ts";
import { returnGrant } from "./approvals.ts";
import { decide } from "./decide.ts";
import { type AllowedCall, type Args, HAS_RUN, scopeOfCall, type ToolCall, type ToolDecision } from "./tool-call.ts";
import { refuse } from "./tool-rules.ts";

export type Run = (args: Args, scope: Scope) => unknown;

/** Decides a call, unless it has been `allowed` already; runs it; and admits what comes back. */
export async function callTool(outer: Scope, call: ToolCall, run?: Run, allowed?: AllowedCall): Promise<unknown> {
  const { engine, ledger } = outer;
  const profile = engine.profileOf(call.tool);
  const scope = scopeOfCall(outer, call, profile);
  const running = ledger.running.start(profile.rank);
  try {
    // The first wait lets the rest of the batch start.
    await undefined;
    const earlier = outer.tool === undefined && !allowed && ledger.running.before(profile.rank);
    if (earlier) await earlier;
    if (!run) {
      const ruling = refuse("unknown_tool", "There is no such tool.");
      // The model made the name up, so it may hold content.
      ledger.report(ruling, undefined, false);
      return new Denial([ruling]);
    }
    // A call that was decided elsewhere has to store that process's label with what it writes.
    const deciding = allowed ? ((await mergeOrDenial(scope)) ?? allowed) : decide(scope, profile, call);
    const decided = deciding instanceof Promise ? await deciding : deciding;
    if (decided instanceof Denial) return decided;
    scope.released = decided.released;
    scope.approvedUrls = decided.approvedUrls;
    try {
      const admitting = admit(scope, profile, decided, await run(decided.args, scope));
      return admitting instanceof Promise ? await admitting : admitting;
    } catch (error) {
      const admitted = await admitError(scope, profile, decided, error);
      if (admitted instanceof Denial) return admitted;
      throw admitted;
    }
  } finally {
    scope.released = scope.approvedUrls = undefined;
    ledger.running.finish(running);
    const posting = engine.reporter.flush();
    if (posting) await posting;
  }
}

const HELD_BACK = refuse("batch_held", "Another call of the same message may not run, so none has.");

/** Decides the calls of one message. Unless every one may run, none may, and no approval is used up. */
export async function decideAll(outer: Scope, calls: readonly ToolCall[]): Promise<ToolDecision[]> {
  const { engine, ledger } = outer;
  const decided: { scope: Scope; decision: ToolDecision }[] = [];
  for (const call of calls) {
    const profile = engine.profileOf(call.tool);
    const scope = scopeOfCall(outer, call, profile);
    decided.push({ scope, decision: decisionOf(scope, call, await decide(scope, profile, call)) });
  }
  if (decided.some(({ decision }) => decision.decision !== "allow")) {
    for (const entry of decided.filter(({ decision }) => decision.decision === "allow")) {
      await returnGrant(entry.scope);
      ledger.report(HELD_BACK, entry.scope.channel, false);
      entry.decision = { decision: "deny", tool: entry.decision.tool, denial: new Denial([HELD_BACK]) };
    }
  }
  await engine.reporter.flush();
  return decided.map(({ decision }) => decision);
}

function decisionOf({ ledger }: Scope, { tool }: ToolCall, outcome: AllowedCall | Denial): ToolDecision {
  if (!(outcome instanceof Denial)) return outcome;
  const request = ledger.questions.open.find(({ id }) => id === outcome.approval);
  return request ? { decision: "ask", tool, denial: outcome, request } : { decision: "deny", tool, denial: outcome };
}

/** Admits the result of a call that ran elsewhere. An Error stands for a call that failed. */
export async function admitOutcome(outer: Scope, call: ToolCall, outcome: unknown): Promise<unknown> {
  const profile = outer.engine.profileOf(call.tool);
  const scope = scopeOfCall(outer, call, profile);
  try {
    const unmerged = await mergeOrDenial(scope, HAS_RUN);
    if (unmerged) return unmerged;
    return await (outcome instanceof Error ? admitError : admit)(scope, profile, call, outcome);
  } catch (error) {
    return admitError(scope, profile, call, error);
  } finally {
    await outer.engine.reporter.flush();
  }
}
