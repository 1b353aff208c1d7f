// The guard's Store on PostgreSQL. Each method is one statement, so it is atomic across processes.

const EXPIRY = "now() + $3 * interval '1 millisecond'";
const UPSERT = `INSERT INTO guard_store AS entry VALUES ($1, $2, ${EXPIRY})
  ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires`;

/** Run this once, with your other migrations. */
export async function createTable(pool) {
  await pool.query(
    "CREATE TABLE IF NOT EXISTS guard_store (key text PRIMARY KEY, value text NOT NULL, expires timestamptz NOT NULL)",
  );
}

/** Run this now and then. Expired rows do no harm, but take up room. */
export async function removeExpired(pool) {
  await pool.query("DELETE FROM guard_store WHERE expires <= now()");
}

/**
 * @param {import("pg").Pool} pool
 * @returns {import("cofferdam/guard").Store}
 */
export function postgresStore(pool) {
  const firstValue = async (sql, key) => (await pool.query(sql, [key])).rows[0]?.value;
  return {
    get: (key) => firstValue("SELECT value FROM guard_store WHERE key = $1 AND expires > now()", key),
    take: (key) => firstValue("DELETE FROM guard_store WHERE key = $1 AND expires > now() RETURNING value", key),
    async set(key, value, lifetimeMs) {
      await pool.query(UPSERT, [key, value, lifetimeMs]);
    },
    async add(key, value, lifetimeMs) {
      return (await pool.query(`${UPSERT} WHERE entry.expires <= now()`, [key, value, lifetimeMs])).rowCount === 1;
    },
  };
}
