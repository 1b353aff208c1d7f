import { InputError } from "../../base/input-error.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { Denial, type Ruling } from "../decisions/ruling.ts";
import { CLEAN, Labelled, toLabel } from "../flow/label.ts";
import { looksAlike } from "../look-alike.ts";
import { type MisplacedFact, misplacedFacts, remedyFor } from "../retrieval/misplaced-facts.ts";
import { type FactReader, NESTS, type RecordFacts, valueAt } from "../retrieval/record-facts.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { Candidate } from "../retrieval/vet.ts";
import type { Scope } from "../scope.ts";
import { warnOnce } from "../warn-once.ts";
import type { ToolProfile } from "./profile.ts";

const MAX_DEPTH = 64;
/** Objects that point at each other are met once on each way to them. */
const MAX_OBJECTS = 1_000_000;
const NAMES_AN_ID = /(?:^|_)(?:(?:[ug]u)?id|Id|(?:[UG]U)?ID|pk)$|[a-z](?:I[dD]|[UG]uid)$/;
const MISPLACED: Ruling = { control: "access", decision: "deny", reason: "fact_misplaced" };

/** A piece of a result that is a record, or holds one. */
export interface Part {
  value: unknown;
  /** What the model would get of the value: its JSON, or a collection's items. */
  view: object;
  record?: FoundRecord;
  children: [key: string, part: Part][];
  /** Where the value is text: writes a changed view in the same form. */
  write?(view: object): string;
}

/** Where in a result a value stands. */
interface Place {
  /** As the lines of an order do, which are the order's owner's unless they say otherwise. */
  isInside?: boolean;
  /** JSON text may be a file's content, so its word that it is trusted or shared counts for nothing. */
  isInText?: boolean;
  /** The names for a row that is a plain list. */
  columns?: readonly string[];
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
  readonly #reader: FactReader;
  readonly #above: object[] = [];
  #met = 0;

  constructor(scope: Scope, profile: ToolProfile, reader: FactReader) {
    this.#scope = scope;
    this.#profile = profile;
    this.#reader = reader;
  }

  find(value: unknown, place: Place = {}): Part | undefined {
    if (typeof value === "string") return place.isInside ? undefined : this.#findInText(value);
    if (typeof value !== "object" || value === null || this.#above.includes(value)) return undefined;
    if (value instanceof Retrieved) return { value, view: value, children: [] };
    const { isInside = false, isInText, columns } = place;
    const isRow = columns && Array.isArray(value);
    const view = isRow ? Object.fromEntries(columns.map((name, at) => [name, value[at]])) : viewOf(value);
    if (view === undefined) return undefined;
    if (this.#above.length > MAX_DEPTH || ++this.#met > MAX_OBJECTS) {
      throw new InputError(
        `A result may have at most ${MAX_DEPTH} levels and ${MAX_OBJECTS} objects. Return plain data.`,
      );
    }
    const facts = Array.isArray(view) ? undefined : this.#reader.read(view);
    if (facts && isInText) facts.shared = facts.trusted = undefined;
    const saysWhose = facts !== undefined && this.#saysWhose(facts);
    const first = this.candidates.length;

    this.#above.push(value);
    const below = { isInside: isInside || saysWhose, isInText };
    const names = columnsOf(view);
    const children: Part["children"] = [];
    for (const [key, item] of Object.entries(view)) {
      // A chunk's text is content, whatever its form.
      if (facts?.text !== undefined && item === facts.text && isChunk(view, facts)) continue;
      const isTable = names !== undefined && key === "rows" && Array.isArray(item);
      const isNest = isObject(item) && NESTS.includes(key);
      const child =
        isTable || isNest
          ? this.#findBelow(item, { ...below, columns: isTable ? names : undefined })
          : this.find(item, below);
      if (child) children.push([key, child]);
    }
    this.#above.pop();

    const holdsOwned = this.candidates.slice(first).some(({ isVouchedFor }) => isVouchedFor);
    const record = facts && this.#recordOf(view, facts, { saysWhose, isInside, holdsOwned });
    if (record) this.candidates.splice(first, 0, record);
    return record || children.length > 0 ? { value, view, record, children } : undefined;
  }

  /** Text in a field is often a file or a log, so an object in it need not say whose it is. */
  #findInText(text: string): Part | undefined {
    if (!/^\s*[[{]/.test(text)) return undefined;
    const whole = parseJson(text);
    if (whole === undefined && !text.includes("\n")) return undefined;
    const parsed = whole ?? text.split("\n").map((line) => (/^\s*\{/.test(line) && parseJson(line)) || line);
    const part = this.find(parsed, { isInside: this.#above.length > 0, isInText: true });
    return part && { ...part, value: text, write: whole === undefined ? writeLines : JSON.stringify };
  }

  /** A record's metadata is no record of its own, and neither is a table's list of rows. */
  #findBelow(nest: object, place: Place): Part | undefined {
    const children = Object.entries(nest).flatMap(([key, item]): Part["children"] => {
      const child = this.find(item, place);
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
    const { looksLocal, mayReadOwnData, resultShared, resultUntrusted } = this.#profile;
    const hasText = isChunk(item, facts);
    const isRow = !isInside && (hasText || facts.id != null || Object.keys(item).some((key) => NAMES_AN_ID.test(key)));
    const mustSayWhose = isRow && mayReadOwnData && !holdsOwned && policy.access.isolate.length > 0;
    const isPlaced = this.#reader.pathsOf("label")?.some((path) => valueAt(item, path) != null) ?? false;
    const isOwnRecord = looksLocal && !isInside && (isRow || saysWhose) && Object.keys(policy.labels).length > 0;
    const hasLabel = this.#isLabel(facts.label, isPlaced || isOwnRecord);
    const stated = hasLabel || facts.label == null ? facts : { ...facts, label: undefined };
    const misplaced = misplacedFacts(policy, this.#reader, item, stated).find((one) => this.#tightens(one, isInside));
    const isScreened = hasText && (mayReadOwnData || saysWhose || hasLabel);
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
  #tightens({ fact, place, value }: MisplacedFact, isInside: boolean): boolean {
    if (fact === "label") return this.#isLabel(value, false);
    // A ticket's comments name their authors, and its contacts their organisations.
    if (isInside && !(fact === "tenant" && /tenant/i.test(place))) return false;
    if (this.#profile.resultShared || (typeof value === "object" && !Array.isArray(value))) return false;
    const { user, tenant, groups } = this.#scope.ledger.asker;
    const own = fact === "groups" ? groups : [fact === "owner" ? user : tenant];
    const values = [value].flat();
    return values.length > 0 && !values.some((one) => own.includes(String(one)));
  }

  /** Much else is called `label`, so a name that the policy does not know counts only where a label is meant. */
  #isLabel(label: unknown, isMeant: boolean): boolean {
    if (label == null) return false;
    const names = [isObject(label) ? label.names : label].flat();
    if (!names.every((name) => typeof name === "string")) return false;
    if (isObject(label)) return typeof label.untrusted === "boolean";
    const known = Object.keys(this.#scope.engine.policy.labels);
    return isMeant || names.some((name) => known.some((other) => looksAlike(name, other)));
  }
}

function isChunk(item: object, { id, text }: RecordFacts): boolean {
  return text !== undefined && (id != null || NESTS.some((nest) => nest in item));
}

/** The names in a table such as `{ columns, rows }`, or pg's `{ fields, rows }`. */
function columnsOf(view: object): string[] | undefined {
  const { columns, fields = columns } = view as Record<string, unknown>;
  return Array.isArray(fields) ? fields.map((field) => String(isObject(field) ? field.name : field)) : undefined;
}

function writeLines(lines: object): string {
  return Object.values(lines)
    .map((line) => (typeof line === "string" ? line : JSON.stringify(line)))
    .join("\n");
}

function viewOf(value: object): object | undefined {
  if (value instanceof Denial || value instanceof Labelled || ArrayBuffer.isView(value)) return undefined;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  const view: unknown = "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
  return typeof view === "object" && view !== null ? view : undefined;
}
