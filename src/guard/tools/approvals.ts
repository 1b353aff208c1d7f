import { isObject } from "../../base/json.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { digest } from "../digest.ts";
import type { Ledger } from "../ledger.ts";
import type { Scope } from "../scope.ts";
import type { ApprovalRequest } from "./approval-request.ts";
import { APPROVAL_LIFETIME_MS } from "./open-questions.ts";

export function newRequest(ledger: Ledger, tool: string, args: unknown, questions: readonly Ruling[]): ApprovalRequest {
  return {
    id: crypto.randomUUID(),
    conversation: ledger.id,
    user: ledger.asker.user,
    tenant: ledger.asker.tenant,
    tool,
    args: JSON.parse(JSON.stringify(args ?? {}, refuseOpaque)),
    labels: [...ledger.label.names],
    reasons: [...new Set(questions.map(({ reason }) => reason))],
  };
}

/** JSON writes a Map, a Set or a Blob as {}, and 1e999 as null. One approval would then fit them all. */
function refuseOpaque(_key: string, value: unknown): unknown {
  const isOpaque = typeof value === "number" ? !Number.isFinite(value) : isObject(value) && Symbol.toStringTag in value;
  if (!isOpaque) return value;
  throw new TypeError("Only arguments that are JSON can be approved.");
}

/** Equal for two requests only if a yes to one is a yes to the other. */
export function bindingOf({ id: _, ...request }: ApprovalRequest): string {
  return digest(request);
}

/** Files a question, unless the same one is open already, and returns its id. */
export async function requestApproval({ ledger, engine }: Scope, request: ApprovalRequest): Promise<string> {
  const { questions } = ledger;
  const binding = bindingOf(request);
  const key = questions.keysOf(request.id).binding;
  await engine.store.set(key, binding, APPROVAL_LIFETIME_MS);
  await engine.store.add(`question:${binding}`, request.id, APPROVAL_LIFETIME_MS);
  const id = (await engine.store.get(`question:${binding}`)) ?? request.id;
  if (id !== request.id) await engine.store.take(key);
  questions.add({ ...request, id }, (other) => other.tool === request.tool && bindingOf(other) === binding);
  await ledger.shareQuestions();
  return id;
}

/** Closes a question. False if it is unknown, someone else's, expired or closed already. */
export async function answer({ ledger, engine }: Scope, id: string, isYes: boolean): Promise<boolean> {
  const { questions } = ledger;
  const keys = questions.keysOf(id);
  await ledger.merge();
  const tool = questions.open.find((open) => open.id === id)?.tool;
  const binding = (await engine.store.take(keys.binding)) ?? undefined;
  questions.remove(id);
  if (binding !== undefined) {
    await engine.store.take(`question:${binding}`);
    if (isYes) await engine.store.set(`grant:${binding}`, id, APPROVAL_LIFETIME_MS);
    await engine.store.take(keys.request);
    await ledger.shareQuestions();
  }
  const reason = binding === undefined ? "approval_unknown" : isYes ? "approval_granted" : "approval_rejected";
  const decision = reason === "approval_granted" ? "allow" : "deny";
  ledger.report({ control: "tools", decision, reason }, tool && `tool:${tool}`, false);
  await engine.reporter.flush();
  return binding !== undefined;
}

/** Uses up the approval of this exact call, if there is one. */
export async function takeGrant(scope: Scope, binding: string): Promise<boolean> {
  const id = await scope.engine.store.take(`grant:${binding}`);
  if (id != null) scope.grant = { binding, id };
  return id != null;
}

/** For a call that was approved, but will not run yet. */
export async function returnGrant({ engine, grant }: Scope): Promise<void> {
  if (grant) await engine.store.set(`grant:${grant.binding}`, grant.id, APPROVAL_LIFETIME_MS);
}
