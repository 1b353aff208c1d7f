import type { Ruling } from "../decisions/ruling.ts";
import { join, type Label, UNTRUSTED } from "../flow/label.ts";
import type { Scope } from "../scope.ts";
import { type ScreenChunk, screen } from "../screen/index.ts";
import { ruleOnAccess, ruleOnSource } from "./access.ts";
import type { RecordFacts } from "./record-facts.ts";

/** A record on its way to the model. */
export interface Candidate<Item = unknown> {
  item: Item;
  facts: RecordFacts;
  label: Label;
  /** Whether it has to name a source. Not every record that a tool returns is from a knowledge base. */
  needsSource: boolean;
  /** Known to be wrong before any rule is asked. */
  fault?: Ruling;
  /** Why it may not reach the model, once it has been vetted. */
  refusal?: string;
}

/** Puts each record to access, sources, its label and the screen. The conversation takes on no label yet. */
export async function vet({ engine, ledger }: Scope, candidates: readonly Candidate[]): Promise<void> {
  const { policy } = engine;
  const passes = (candidate: Candidate, ruling: Ruling | undefined) => {
    const { id } = candidate.facts;
    if (!ruling || ledger.report({ ...ruling, record: id == null ? undefined : String(id) }, "model")) return true;
    candidate.refusal = ruling.reason;
    return false;
  };

  const suspects: Candidate[] = [];
  for (const candidate of candidates) {
    const { facts, label, needsSource, fault } = candidate;
    const isAdmitted =
      passes(candidate, fault) &&
      passes(candidate, policy.access.isolate.length > 0 ? ruleOnAccess(policy, ledger.asker, facts) : undefined) &&
      passes(candidate, needsSource ? ruleOnSource(policy, facts) : undefined) &&
      passes(candidate, label.names.length > 0 ? engine.flow.privacy(label.names, "model") : undefined);
    if (facts.trusted !== true) candidate.label = join(label, UNTRUSTED);
    if (isAdmitted && candidate.label.untrusted && facts.text !== undefined) suspects.push(candidate);
  }
  if (!policy.retrieval.screen) return;

  // Positions stand in for ids, which the chunks of one document often share.
  const texts = suspects.map(({ item, facts: { text = "" } }, position) => {
    return { id: String(position), text, images: (item as Partial<ScreenChunk>).images };
  });
  const { quarantined } = await screen(texts, engine.screen);
  const reasons = new Map(quarantined.map(({ id, reason }) => [id, reason]));
  for (const [position, candidate] of suspects.entries()) {
    const reason = reasons.get(String(position));
    passes(candidate, { control: "screen", decision: reason ? "deny" : "allow", reason: reason ?? "screened" });
  }
}
