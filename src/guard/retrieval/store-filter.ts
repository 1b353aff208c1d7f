import type { Scope } from "../scope.ts";

type Columns = Partial<Record<"owner" | "groups" | "tenant" | "source", string>>;

/** The access rules as a condition for the store, so that it ranks only what the user may read. No shadow changes it. */
export interface StoreFilter {
  /** In MongoDB's query language, which several vector stores share. `fields` renames the record's facts. */
  mongo(fields?: Columns): Record<string, unknown>;
  /** A PostgreSQL condition and its values. `columns` renames the facts; parameters are numbered from `first`. */
  sql(options?: { columns?: Columns; first?: number }): { text: string; values: unknown[] };
}

/** One query language's way to say each thing that the rules need. */
interface Dialect<Condition> {
  isNone(field: string): Condition;
  isIn(field: string, values: readonly string[]): Condition;
  isEmptyList(field: string): Condition;
  overlaps(field: string, values: readonly string[]): Condition;
  any(conditions: Condition[]): Condition;
  all(conditions: Condition[]): Condition;
}

export function storeFilter(scope: Scope): StoreFilter {
  return {
    mongo: (fields) =>
      express<Record<string, unknown>>(scope, fields, {
        isNone: (field) => ({ [field]: { $eq: null } }),
        isIn: (field, values) => ({ [field]: { $in: values } }),
        isEmptyList: (field) => ({ $or: [{ [field]: { $eq: null } }, { [field]: { $eq: [] } }] }),
        overlaps: (field, values) => ({ [field]: { $in: values } }),
        any: (conditions) => ({ $or: conditions }),
        all: (conditions) => (conditions.length > 0 ? { $and: conditions } : {}),
      }),
    sql({ columns, first = 1 } = {}) {
      const values: unknown[] = [];
      const parameter = (value: unknown) => `$${first + values.push(value) - 1}`;
      const quoted = (field: string) => `"${field.replaceAll('"', '""').replaceAll(".", '"."')}"`;
      const text = express<string>(scope, columns, {
        isNone: (field) => `${quoted(field)} IS NULL`,
        isIn: (field, list) => `${quoted(field)} = ANY(${parameter(list)})`,
        isEmptyList: (field) => `coalesce(cardinality(${quoted(field)}), 0) = 0`,
        overlaps: (field, list) => `${quoted(field)} && ${parameter(list)}`,
        any: (conditions) => `(${conditions.join(" OR ")})`,
        all: (conditions) => (conditions.length > 0 ? `(${conditions.join(" AND ")})` : "TRUE"),
      });
      return { text, values };
    },
  };
}

function express<Condition>({ engine, ledger }: Scope, names: Columns = {}, say: Dialect<Condition>): Condition {
  const { owner = "owner", groups = "groups", tenant = "tenant", source = "source" } = names;
  const { asker } = ledger;
  const isolate = engine.policy.access.isolate;
  const sources = engine.policy.retrieval.sources;
  const is = (field: string, value: string | undefined) => say.isIn(field, value === undefined ? [] : [value]);

  const conditions: Condition[] = [];
  if (isolate.includes("tenant")) conditions.push(say.any([say.isNone(tenant), is(tenant, asker.tenant)]));
  const unclaimed = [
    ...(isolate.includes("user") ? [say.isNone(owner)] : []),
    ...(isolate.includes("group") ? [say.isEmptyList(groups)] : []),
  ];
  if (unclaimed.length > 0) {
    const shared = isolate.includes("group") ? [say.overlaps(groups, asker.groups)] : [];
    conditions.push(say.any([say.all(unclaimed), is(owner, asker.user), ...shared]));
  }
  if (sources) conditions.push(say.isIn(source, sources));
  return say.all(conditions);
}
