import * as v from "valibot";
import { InputError } from "../../base/input-error.ts";
import { isObject } from "../../base/json.ts";
import { inMemory, mapping, validate } from "../../base/validate.ts";
import { mergeOrDenial } from "../decisions/enforce.ts";
import { GuardError, type Ruling } from "../decisions/ruling.ts";
import { CLEAN, join, toLabel } from "../flow/label.ts";
import type { Scope } from "../scope.ts";
import type { ScreenChunk } from "../screen/index.ts";
import { ruleOnAccess, ruleOnSource } from "./access.ts";
import { buriedLabel, misplacedFacts, remedyFor } from "./misplaced-facts.ts";
import type { RecordFacts } from "./record-facts.ts";
import { Retrieved } from "./retrieved.ts";
import { type Candidate, vet } from "./vet.ts";

/** The usual shape of what `retrieve` takes. The policy's `records` can describe any other. */
export interface Chunk extends Omit<RecordFacts, "text">, Omit<ScreenChunk, "id"> {
  id: string | number;
}

export interface RetrieveOptions {
  /** Keeps this many of the chunks that pass, in the order given. The others leave no label. */
  limit?: number;
  /** The store that the chunks come from. One with no label gets the strictest that may reach that store. */
  store?: string;
  /** Declares that the chunks which name no owner, groups or tenant are for everyone. */
  shared?: boolean;
}

const optionsSchema = mapping({
  limit: v.optional(v.number()),
  store: v.optional(v.string()),
  shared: v.optional(v.boolean()),
});

/** A filter over a whole knowledge base would otherwise report every record of every other user. */
const MAX_REPORTED_BY_FILTER = 100;

/** The records that this user may read, for the app to rank. The app relies on the answer, so no shadow changes it. */
export function readable<Item extends object>(
  scope: Scope,
  records: Iterable<Item>,
  options: Pick<RetrieveOptions, "shared">,
): Item[] {
  const { engine, ledger } = scope;
  let reported = 0;
  const passes = ({ id }: RecordFacts, ruling: Ruling | undefined) => {
    if (ruling === undefined || ruling.decision === "allow") return true;
    if (reported++ < MAX_REPORTED_BY_FILTER) ledger.report({ ...ruling, record: String(id) }, "model", false);
    return false;
  };
  const factsOf = readerFor(scope, options, "access");
  return [...records].filter((record) => {
    const facts = factsOf(record);
    return (
      passes(facts, ruleOnAccess(engine.policy, ledger.asker, facts)) &&
      passes(facts, ruleOnSource(engine.policy, facts))
    );
  });
}

export async function retrieve<Item extends object>(
  scope: Scope,
  chunks: Iterable<Item>,
  options: RetrieveOptions,
): Promise<Retrieved<Item>> {
  const { store } = options;
  const unlabelled = store === undefined ? CLEAN : scope.engine.flow.strictestIn(store);
  const factsOf = readerFor(scope, options, "access and label");
  const candidates = [...chunks].map((item, position): Candidate<Item> => {
    const facts = isObject(item) ? factsOf(item) : {};
    if (facts.text === undefined) {
      throw new InputError(
        "retrieve takes chunks such as { id, text }, but one has no text. See `records` in the policy.",
      );
    }
    facts.id ??= position + 1;
    return { item, facts, label: facts.label == null ? unlabelled : toLabel(facts.label), needsSource: true };
  });
  return retrieveCandidates(scope, candidates, options);
}

export async function retrieveCandidates<Item extends object>(
  scope: Scope,
  candidates: readonly Candidate<Item>[],
  { limit = Infinity, store }: RetrieveOptions,
): Promise<Retrieved<Item>> {
  const { engine, ledger } = scope;
  await vet(scope, candidates);
  const kept = candidates.filter(({ refusal }) => refusal === undefined).slice(0, limit);
  ledger.tighten(kept.map(({ label }) => label).reduce(join, CLEAN), "retrieve");
  // A store, and a record with a stored label, may hold what a model wrote.
  const isAppsOwn = ({ label, facts }: Candidate) => !label.untrusted && store === undefined && !isObject(facts.label);
  ledger.links.addFrom(kept.filter(isAppsOwn).map(({ item }) => item));
  const denial = await mergeOrDenial(scope);
  await engine.reporter.flush();
  if (denial) throw new GuardError(denial);
  const dropped = candidates.flatMap(({ facts, refusal }) =>
    refusal ? { id: String(facts.id), reason: refusal } : [],
  );
  return new Retrieved(kept, dropped, ledger);
}

/** A record whose owner is under another name would pass for a shared one, so that is an error and not a default. */
function readerFor(
  { engine, tool }: Scope,
  options: RetrieveOptions,
  use: "access" | "access and label",
): (record: object) => RecordFacts {
  const { shared } = validate(optionsSchema, inMemory(options));
  const profile = tool === undefined ? undefined : engine.profileOf(tool);
  const reader = profile?.records ?? engine.records;
  return (record) => {
    const facts = reader.read(record);
    const mayLoseLabel = use !== "access" && facts.label === undefined && reader.pathsOf("label")?.length !== 0;
    const misplaced =
      misplacedFacts(engine.policy, reader, record, facts)[0] ?? (mayLoseLabel && buriedLabel(engine.policy, record));
    if (misplaced) throw new InputError(`Record ${facts.id ?? "with no id"} ${remedyFor(misplaced)}`);
    if (shared || profile?.resultShared) facts.shared = true;
    return facts;
  };
}
