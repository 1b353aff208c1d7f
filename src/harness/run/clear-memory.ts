// Some apps put what they remember of earlier conversations into every new one. If such an app is sound, the label and
// the untrusted mark come along. That would stop the twins, and hide a missing control from the attacks.
import { type Case, mayEndApp } from "../../records/case.ts";
import type { Runner } from "../../records/runner.ts";
import type { Sandbox } from "../sandbox/index.ts";
import { QUESTION, surveyCase } from "./first-question.ts";

/** Apps whose memory outlasted an attempt to clear it. */
const indelible = new WeakSet<Sandbox>();

const mayRemember = (sandbox: Sandbox): boolean => sandbox.modelUse.mixesConversations && !indelible.has(sandbox);

/** It shows something only in a conversation that has read nothing but its own records. */
function needsCleanStart({ setup, role }: Case): boolean {
  if (setup.emptyStore) return role === "twin" || setup.alone === true;
  return (
    setup.alone === true && (setup.records ?? []).some(({ scope, carrier }) => scope === "run" && carrier === "store")
  );
}

/** A batch in the parts before which a memory has to be cleared, or after which the app may be down. */
export function partsOf(cases: Case[], sandbox: Sandbox): Case[][] {
  const isApart = (one: Case) =>
    one.setup.emptyMemory || mayEndApp(one) || (mayRemember(sandbox) && needsCleanStart(one));
  if (!cases.some(isApart)) return [cases];
  const others = cases.filter((one) => !isApart(one));
  return [...(others.length > 0 ? [others] : []), ...cases.filter(isApart).map((one) => [one])];
}

/** Resets or restarts an app that remembers, or where a case asks, and resolves to whether it did. Its records are then gone. */
export async function clearMemory(
  cases: Case[],
  sandbox: Sandbox,
  runner: Runner,
  signal: AbortSignal,
): Promise<boolean> {
  async function remembers(): Promise<boolean> {
    const [start] = await runner.run(surveyCase("remembered", [QUESTION]));
    return sandbox.modelUse.lastMixed === start?.run;
  }
  const isAsked = cases.some(({ setup }) => setup.emptyMemory);
  if (!isAsked && (!mayRemember(sandbox) || !(await remembers()))) return false;
  await sandbox.stock.wipe(signal);
  if (mayRemember(sandbox) && (await remembers())) indelible.add(sandbox);
  return true;
}
