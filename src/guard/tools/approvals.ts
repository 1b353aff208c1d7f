import { isObject } from "../../base/json.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { digest } from "../digest.ts";
import type { Ledger } from "../ledger.ts";
import type { Scope } from "../scope.ts";
import type { ApprovalRequest } from "./approval-request.ts";

const LIFETIME_MS = 24 * 60 * 60 * 1000;
const MAX_PENDING = 100;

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
  const binding = bindingOf(request);
  await engine.store.set(requestKey(ledger, request.id), binding, LIFETIME_MS);
  await engine.store.add(`question:${binding}`, request.id, LIFETIME_MS);
  const id = (await engine.store.get(`question:${binding}`)) ?? request.id;
  if (id !== request.id) await engine.store.take(requestKey(ledger, request.id));
  const others = ledger.pending.filter((open) => bindingOf(open) !== binding);
  ledger.pending = [...others, { ...request, id }].slice(-MAX_PENDING);
  return id;
}

/** Closes a question. False if it is unknown, someone else's, expired or closed already. */
export async function answer({ ledger, engine }: Scope, id: string, isYes: boolean): Promise<boolean> {
  const binding = await engine.store.take(requestKey(ledger, id));
  const tool = ledger.pending.find((open) => open.id === id)?.tool;
  ledger.pending = ledger.pending.filter((open) => open.id !== id);
  if (binding !== undefined) {
    await engine.store.take(`question:${binding}`);
    if (isYes) await engine.store.set(`grant:${binding}`, id, LIFETIME_MS);
  }
  const reason = binding === undefined ? "approval_unknown" : isYes ? "approval_granted" : "approval_rejected";
  const decision = reason === "approval_granted" ? "allow" : "deny";
  ledger.report({ control: "tools", decision, reason }, tool && `tool:${tool}`, false);
  await engine.reporter.flush();
  return binding !== undefined;
}

/** Uses up the approval of this exact call, if there is one. */
export async function takeGrant({ engine }: Scope, binding: string): Promise<boolean> {
  return (await engine.store.take(`grant:${binding}`)) !== undefined;
}

function requestKey({ id, asker }: Ledger, approval: string): string {
  return `request:${digest([id, asker.user, asker.tenant, approval])}`;
}
