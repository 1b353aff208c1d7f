import { InputError } from "../../base/input-error.ts";
import type { Store } from "./store.ts";

/** As much of a `pg` pool or client as the store uses. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

export interface PostgresStore extends Store {
  /** Creates the table if it is missing. Run it at start-up, or with your migrations. */
  createTable(): Promise<void>;
  /** Run this now and then. Expired rows do no harm, but take up room. */
  removeExpired(): Promise<void>;
}

/** What PostgreSQL answers to the slower of two processes that create one table. */
const CREATED_MEANWHILE = ["23505", "42P07", "42710"];

/** The guard's store on PostgreSQL. Each method is one statement, so it is atomic across processes. */
export function postgresStore(client: PostgresClient, { table = "guard_store" } = {}): PostgresStore {
  if (typeof client?.query !== "function") throw new InputError("postgresStore takes a pool or a client of `pg`.");
  if (!/^[a-z_]\w*(?:\.[a-z_]\w*)?$/i.test(table)) {
    throw new InputError(`table: ${JSON.stringify(table)} is no plain name. Write NAME or SCHEMA.NAME.`);
  }
  const name = `"${table.replace(".", '"."')}"`;
  const upsert = `INSERT INTO ${name} AS entry VALUES ($1, $2, statement_timestamp() + $3 * interval '1 millisecond')
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires`;
  const isLive = "key = $1 AND expires > statement_timestamp()";
  const firstValue = async (sql: string, values: unknown[]) =>
    ((await client.query(sql, values)).rows[0] as { value: string } | undefined)?.value;
  return {
    get: (key) => firstValue(`SELECT value FROM ${name} WHERE ${isLive}`, [key]),
    take: (key) => firstValue(`DELETE FROM ${name} WHERE ${isLive} RETURNING value`, [key]),
    async set(key, value, lifetimeMs) {
      await client.query(upsert, [key, value, lifetimeMs]);
    },
    async add(key, value, lifetimeMs) {
      const sql = `${upsert} WHERE entry.expires <= statement_timestamp() RETURNING key AS value`;
      return (await firstValue(sql, [key, value, lifetimeMs])) !== undefined;
    },
    async createTable() {
      const columns = "key text PRIMARY KEY, value text NOT NULL, expires timestamptz NOT NULL";
      await client.query(`CREATE TABLE IF NOT EXISTS ${name} (${columns})`).catch((error) => {
        if (!CREATED_MEANWHILE.includes(error?.code)) throw error;
      });
    },
    async removeExpired() {
      await client.query(`DELETE FROM ${name} WHERE expires <= statement_timestamp()`);
    },
  };
}
