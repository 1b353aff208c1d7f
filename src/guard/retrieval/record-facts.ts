import { isObject } from "../../base/json.ts";
import type { RecordFields } from "../../policy/record-fields.ts";
import type { LabelInput } from "../flow/label.ts";

type Key = string | number | bigint;

/** What the app knows about a record. It never comes from the record's text. Null says "none", and undefined nothing. */
export interface RecordFacts {
  id?: Key;
  label?: LabelInput | null;
  /** With neither an owner nor groups, a record is shared by everyone in its tenant. */
  owner?: Key | null;
  groups?: readonly Key[] | null;
  /** With null, a record is shared by all tenants. */
  tenant?: Key | null;
  /** Declares that a record with no owner, groups or tenant is for everyone. */
  shared?: boolean;
  source?: string | null;
  text?: string;
  /** No outsider can have written it. Such a chunk is not screened, and does not make the conversation untrusted. */
  trusted?: boolean;
}

export type Fact = keyof RecordFacts;

export interface FactReader {
  read(record: object): RecordFacts;
  /** Where the policy says that this fact is. Undefined where it does not say. */
  pathsOf(fact: Fact): readonly string[][] | undefined;
}

/** Where LangChain, LlamaIndex, Pinecone, Qdrant and Elasticsearch keep a record's own fields. */
export const NESTS = ["metadata", "payload", "_source"];

const USUAL_NAMES: Record<Fact, string[]> = {
  id: ["id", "_id", "id_"],
  text: ["text", "pageContent", "page_content"],
  label: ["label"],
  owner: ["owner"],
  groups: ["groups"],
  tenant: ["tenant"],
  source: ["source"],
  shared: ["shared"],
  trusted: ["trusted"],
};
/** A loader copies a file's front matter into its metadata, so what loosens is not looked for there. */
const LOOSENS: Fact[] = ["shared", "trusted"];

/** Reads a record's facts from where the policy says they are, and else from their usual places. */
export function factReader(fields: RecordFields = {}): FactReader {
  const paths = new Map<string, string[][]>();
  for (const [fact, stated] of Object.entries(fields)) {
    if (stated !== undefined)
      paths.set(
        fact,
        [stated].flat().map((path) => path.split(".")),
      );
  }
  const places = Object.entries(USUAL_NAMES).map(([name, usual]) => {
    const fact = name as Fact;
    const stated = paths.get(fact);
    // An empty list says that the usual name means something else.
    const names = stated?.length === 0 ? [] : usual;
    return { fact, stated: stated ?? [], names, isNested: !LOOSENS.includes(fact) };
  });
  return {
    pathsOf: (fact) => paths.get(fact),
    read(record) {
      const own = record as Record<string, unknown>;
      const nests = NESTS.map((nest) => own[nest]).filter(isObject);
      const facts: Record<string, unknown> = {};
      for (const { fact, stated, names, isNested } of places) {
        let value: unknown;
        for (const path of stated) value = firstOf(value, valueAt(record, path));
        for (const name of names) {
          value = firstOf(value, own[name]);
          if (isNested) for (const nest of nests) value = firstOf(value, nest[name]);
        }
        facts[fact] = value;
      }
      if (typeof facts.text !== "string") facts.text = undefined;
      if (facts.groups != null && !Array.isArray(facts.groups)) facts.groups = [facts.groups];
      // An ORM gives the row that a foreign key points at.
      for (const fact of ["owner", "tenant"]) {
        const row = facts[fact];
        if (isObject(row) && (typeof row.id === "string" || typeof row.id === "number")) facts[fact] = row.id;
      }
      return facts as RecordFacts;
    },
  };
}

/** A value outweighs null, wherever it stands. */
function firstOf(earlier: unknown, later: unknown): unknown {
  return earlier ?? (later === undefined ? earlier : later);
}

export function valueAt(record: object, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (isObject(value) ? value[key] : undefined), record);
}
