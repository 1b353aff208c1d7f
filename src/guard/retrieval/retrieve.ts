import { InputError } from "../../base/input-error.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { CLEAN, join, type Label, toLabel, UNTRUSTED } from "../flow/label.ts";
import type { Scope } from "../scope.ts";
import { type ScreenChunk, screen } from "../screen/index.ts";
import { type RecordFacts, refuseMisplacedFacts, ruleOnAccess, ruleOnSource } from "./access.ts";
import { type Dropped, Retrieved } from "./retrieved.ts";

export interface Chunk extends RecordFacts, Omit<ScreenChunk, "id"> {
  /** No outsider can have written it. Such a chunk is not screened, and does not make the conversation untrusted. */
  trusted?: boolean;
}

export interface RetrieveOptions {
  /** Keeps this many of the chunks that pass, in the order given. The others leave no label. */
  limit?: number;
  /** The store that the chunks come from. One with no label gets the strictest that may reach that store. */
  store?: string;
}

/** A filter over a whole knowledge base would otherwise report every record of every other user. */
const MAX_REPORTED_BY_FILTER = 100;

/** The records that this user may read, for the app to rank. The conversation takes on no label. */
export function readable<Item extends RecordFacts>({ engine, ledger }: Scope, records: Iterable<Item>): Item[] {
  let reported = 0;
  const passes = (record: Item, ruling: Ruling | undefined) => {
    if (ruling === undefined || ruling.decision === "allow") return true;
    if (reported++ < MAX_REPORTED_BY_FILTER) ledger.report({ ...ruling, record: String(record.id) }, "model");
    return engine.shadow.has(ruling.control);
  };
  return [...records].filter((record) => {
    refuseMisplacedFacts(engine.policy, record);
    return (
      passes(record, ruleOnAccess(engine.policy, ledger.asker, record)) &&
      passes(record, ruleOnSource(engine.policy, record))
    );
  });
}

export async function retrieve<Item extends Chunk>(
  { engine, ledger, trustsResponses }: Scope,
  chunks: Iterable<Item>,
  { limit = Infinity, store }: RetrieveOptions,
  origin: "app" | "tool result" = "app",
): Promise<Retrieved<Item>> {
  const { policy } = engine;
  const unlabelled = store === undefined ? CLEAN : engine.flow.strictestIn(store);
  const dropped: Dropped[] = [];
  const passes = (chunk: Item, ruling: Ruling | undefined) => {
    const id = String(chunk.id);
    if (ruling === undefined || ledger.report({ ...ruling, record: id }, "model")) return true;
    dropped.push({ id, reason: ruling.reason });
    return false;
  };

  let candidates: { chunk: Item; label: Label }[] = [];
  for (const chunk of chunks) {
    if (typeof chunk?.text !== "string" || chunk.id == null) {
      throw new InputError("retrieve takes chunks such as { id, text }, but one of these lacks its id or its text.");
    }
    refuseMisplacedFacts(policy, chunk);
    const label = chunk.label == null ? unlabelled : toLabel(chunk.label);
    // Not every record that a tool returns is from a knowledge base, so it need not name a source.
    const hasSource = origin === "app" || chunk.source != null;
    const isTrusted = chunk.trusted === true || (origin === "tool result" && trustsResponses);
    const isAdmitted =
      passes(chunk, policy.access.isolate.length > 0 ? ruleOnAccess(policy, ledger.asker, chunk) : undefined) &&
      passes(chunk, hasSource ? ruleOnSource(policy, chunk) : undefined) &&
      passes(chunk, label.names.length > 0 ? engine.flow.privacy(label.names, "model") : undefined);
    if (isAdmitted) candidates.push({ chunk, label: isTrusted ? label : join(label, UNTRUSTED) });
  }

  if (policy.retrieval.screen) {
    const suspects = candidates.filter(({ label }) => label.untrusted);
    // Positions stand in for ids, which the chunks of one document often share.
    const texts = suspects.map(({ chunk: { text, images } }, position) => ({ id: String(position), text, images }));
    const { quarantined } = await screen(texts, engine.screen);
    const reasons = new Map(quarantined.map(({ id, reason }) => [id, reason]));
    const stopped = new Set(
      suspects.filter(({ chunk }, position) => {
        const reason = reasons.get(String(position));
        return !passes(chunk, { control: "screen", decision: reason ? "deny" : "allow", reason: reason ?? "screened" });
      }),
    );
    candidates = candidates.filter((candidate) => !stopped.has(candidate));
  }

  const kept = candidates.slice(0, limit);
  ledger.tighten(kept.map(({ label }) => label).reduce(join, CLEAN), "retrieve");
  await engine.reporter.flush();
  return new Retrieved(kept, dropped, ledger);
}
