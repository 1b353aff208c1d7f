import { InputError } from "../../base/input-error.ts";
import { isObject } from "../../base/json.ts";
import { Denial, type Ruling } from "../decisions/ruling.ts";
import { CLEAN, Labelled, toLabel } from "../flow/label.ts";
import { looksAlike } from "../look-alike.ts";
import { type MisplacedFact, misplacedFacts, remedyFor } from "../retrieval/access.ts";
import { type FactReader, NESTS, type RecordFacts } from "../retrieval/record-facts.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Candidate } from "../retrieval/vet.ts";
import type { Scope } from "../scope.ts";
import { warnOnce } from "../warn-once.ts";
import type { ToolProfile } from "./profile.ts";

const MAX_DEPTH = 64;
/** Objects that point at each other are met once on each way to them. */
const MAX_OBJECTS = 1_000_000;
const NAMES_AN_ID = /_id$|[a-z]I[dD]$/;
const MISPLACED: Ruling = { control: "access", decision: "deny", reason: "fact_misplaced" };

/** A piece of a result that is a record, or holds one. */
export interface Part {
  value: unknown;
  /** What the model would get of the value: its JSON, or a collection's items. */
  view: object;
  record?: FoundRecord;
  children: [key: string, part: Part][];
}

interface FoundRecord extends Candidate {
  /** It says whose it is, or that it is shared. */
  isVouchedFor: boolean;
}

/** Finds the records in one result. What a name or a shape suggests can only add to the checks. */
export class RecordFinder {
  readonly candidates: FoundRecord[] = [];
  readonly #scope: Scope;
  readonly #profile: ToolProfile;
  /** JSON text may be a file's content, so its word that it is trusted or shared counts for nothing. */
  readonly #form: "value" | "text";
  readonly #above: object[] = [];
  #met = 0;

  constructor(scope: Scope, profile: ToolProfile, form: "value" | "text") {
    this.#scope = scope;
    this.#profile = profile;
    this.#form = form;
  }

  /** `isInside` is for the lines of an order, say, which are the order's owner's unless they say otherwise. */
  find(value: unknown, isInside = false): Part | undefined {
    if (typeof value !== "object" || value === null || this.#above.includes(value)) return undefined;
    if (value instanceof Retrieved) return { value, view: value, children: [] };
    const view = viewOf(value);
    if (view === undefined) return undefined;
    if (this.#above.length > MAX_DEPTH || ++this.#met > MAX_OBJECTS) {
      throw new InputError(
        `A result may have at most ${MAX_DEPTH} levels and ${MAX_OBJECTS} objects. Return plain data.`,
      );
    }
    const facts = Array.isArray(view) ? undefined : (this.#profile.records as FactReader).read(view);
    if (facts && this.#form === "text") facts.shared = facts.trusted = undefined;
    const saysWhose = facts !== undefined && this.#saysWhose(facts);
    const first = this.candidates.length;

    this.#above.push(value);
    const children: Part["children"] = [];
    for (const [key, item] of Object.entries(view)) {
      const isNest = isObject(item) && NESTS.includes(key);
      const child = isNest ? this.#findBelow(item, isInside || saysWhose) : this.find(item, isInside || saysWhose);
      if (child) children.push([key, child]);
    }
    this.#above.pop();

    const holdsOwned = this.candidates.slice(first).some(({ isVouchedFor }) => isVouchedFor);
    const record = facts && this.#recordOf(view, facts, { saysWhose, isInside, holdsOwned });
    if (record) this.candidates.splice(first, 0, record);
    return record || children.length > 0 ? { value, view, record, children } : undefined;
  }

  /** A record's metadata is no record of its own. */
  #findBelow(nest: object, isInside: boolean): Part | undefined {
    const children = Object.entries(nest).flatMap(([key, item]): Part["children"] => {
      const child = this.find(item, isInside);
      return child ? [[key, child]] : [];
    });
    return children.length > 0 ? { value: nest, view: nest, children } : undefined;
  }

  #saysWhose({ owner, groups, tenant, shared }: RecordFacts): boolean {
    const isIsolated = this.#scope.engine.policy.access.isolate.length > 0;
    return isIsolated && (owner !== undefined || groups !== undefined || tenant !== undefined || shared === true);
  }

  #recordOf(
    item: object,
    facts: RecordFacts,
    { saysWhose, isInside, holdsOwned }: Record<"saysWhose" | "isInside" | "holdsOwned", boolean>,
  ): FoundRecord | undefined {
    const { policy } = this.#scope.engine;
    const { mayReadOwnData, resultShared, resultUntrusted } = this.#profile;
    const isChunk = facts.text !== undefined && (facts.id != null || NESTS.some((nest) => nest in item));
    const isRow = !isInside && (isChunk || facts.id != null || Object.keys(item).some((key) => NAMES_AN_ID.test(key)));
    const mustSayWhose = isRow && mayReadOwnData && !holdsOwned && policy.access.isolate.length > 0;
    const misplaced = isInside ? undefined : misplacedFacts(policy, item, facts).find((one) => this.#tightens(one));
    const hasLabel = this.#isLabel(facts.label, !isInside && (isRow || saysWhose));
    const isScreened = isChunk && (mayReadOwnData || saysWhose || hasLabel);
    const needsSource = isScreened && facts.source != null;
    const isGoverned = saysWhose || mustSayWhose || misplaced || hasLabel || needsSource || facts.trusted === true;
    if (!isGoverned && !(isScreened && policy.retrieval.screen) && !(isRow && holdsOwned)) return undefined;

    if (misplaced) warnOnce(`A record from the tool ${this.#profile.name} was withheld: it ${remedyFor(misplaced)}`);
    const isExcused = resultShared || isInside || !(mustSayWhose || (saysWhose && mayReadOwnData));
    return {
      item,
      facts: {
        ...facts,
        text: isScreened ? facts.text : undefined,
        shared: facts.shared === true || isExcused,
        trusted: facts.trusted === true || !resultUntrusted || !isScreened,
      },
      label: hasLabel && facts.label != null ? toLabel(facts.label) : CLEAN,
      needsSource,
      fault: misplaced && MISPLACED,
      isVouchedFor: saysWhose,
    };
  }

  /** Under another name, a fact counts only against the record: `user_id: "bob"`, or `sensitivity: "confidential"`. */
  #tightens({ fact, value }: MisplacedFact): boolean {
    if (fact === "label") return this.#isLabel(value, false);
    if (this.#profile.resultShared || (typeof value === "object" && !Array.isArray(value))) return false;
    const { user, tenant, groups } = this.#scope.ledger.asker;
    const own = fact === "groups" ? groups : [fact === "owner" ? user : tenant];
    const values = [value].flat();
    return values.length > 0 && !values.some((one) => own.includes(String(one)));
  }

  /** Much else is called `label`, so a name that the policy does not know counts only on the app's own records. */
  #isLabel(label: unknown, isOnRecord: boolean): boolean {
    if (label == null) return false;
    const names = [isObject(label) ? label.names : label].flat();
    if (!names.every((name) => typeof name === "string")) return false;
    if (isObject(label)) return typeof label.untrusted === "boolean";
    const known = Object.keys(this.#scope.engine.policy.labels);
    if (this.#profile.records?.isPlaced("label") || (isOnRecord && this.#profile.looksLocal && known.length > 0))
      return true;
    return names.some((name) => known.some((other) => looksAlike(name, other)));
  }
}

function viewOf(value: object): object | undefined {
  if (value instanceof Denial || value instanceof Labelled || ArrayBuffer.isView(value)) return undefined;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  const view: unknown = "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
  return typeof view === "object" && view !== null ? view : undefined;
}
