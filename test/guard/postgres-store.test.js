import { fork } from "node:child_process";
import { once } from "node:events";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { memoryStore } from "../../dist/guard.js";
import { createTable, postgresStore, removeExpired } from "../../examples/postgres-store/postgres-store.js";
import { startPostgres } from "../support/postgres.js";
import { start } from "./setup.js";

let server;
let database;

beforeAll(async () => {
  server = await startPostgres();
  database = new pg.Client(server.url);
  await database.connect();
  await createTable(database);
  await database.query("CREATE TABLE effects (what text)");
});

afterAll(async () => {
  await database?.end();
  await server?.stop();
});

async function startWorker() {
  const child = fork(new URL("postgres-worker.js", import.meta.url), [server.url], { execArgv: [] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  onTestFinished(kill);
  const answer = async () => (await Promise.race([once(child, "message"), exited]))[0];
  expect(await answer()).toBe("ready");
  return { kill, tell: (...message) => child.send(message) && answer() };
}

test("an approval outlives its process, and of two racing processes one gets it; so does a write", async () => {
  const [first, ...workers] = await Promise.all([startWorker(), startWorker(), startWorker()]);
  const saved = await first.tell("ask");
  await first.kill();
  const race = async (...message) => (await Promise.all(workers.map((worker) => worker.tell(...message)))).flat();
  expect((await race("approve", saved)).sort()).toEqual([false, true]);
  expect((await race("pay", saved)).filter((result) => result.denied)).toHaveLength(19);
  expect(await race("approve", saved)).toEqual([false, false]);
  expect((await race("write", "order")).filter(({ repeated }) => repeated === false)).toHaveLength(1);
  expect((await database.query("SELECT what FROM effects ORDER BY what")).rows).toEqual([
    { what: "order" },
    { what: "pay" },
  ]);
});

test.each([
  ["memory", memoryStore],
  ["PostgreSQL", () => postgresStore(database)],
])("the %s store keeps the contract", async (_, open) => {
  const store = open();
  expect([await store.add("k", "a", 60_000), await store.add("k", "b", 60_000)]).toEqual([true, false]);
  expect([await store.get("k"), await store.take("k"), await store.take("k")]).toEqual(["a", "a", undefined]);
  await store.set("k", "expired", -1);
  expect([await store.get("k"), await store.take("k")]).toEqual([undefined, undefined]);
  expect(await store.add("k", "c", 7 * 24 * 3600_000)).toBe(true);
  await removeExpired(database);
  expect(await store.get("k")).toBe("c");
});

test("the SQL filter selects the very records that the guard would let through", async () => {
  await database.query(`CREATE TABLE docs AS SELECT row_number() OVER () AS id, * FROM
    (VALUES ('ada'), ('bob'), (NULL)) a (owner),
    (VALUES ('{it,hr}'::text[]), ('{sales}'), ('{}'), (NULL)) b (groups),
    (VALUES ('acme'), ('globex'), (NULL)) c (org),
    (VALUES ('wiki'), ('web'), (NULL)) d (source)`);
  const select = async (where, values) =>
    (await database.query(`SELECT *, org AS tenant FROM docs WHERE ${where} ORDER BY id`, values)).rows;
  const everything = await select("TRUE");
  for (let mask = 0; mask < 16; mask++) {
    const isolate = ["user", "group", "tenant"].filter((_, bit) => mask & (1 << bit));
    const { guard } = start({ access: { isolate }, retrieval: { sources: mask & 8 ? ["wiki"] : undefined } });
    for (const asker of [{ user: "ada", groups: ["it"], tenant: "acme" }, { user: "' OR ''='" }, {}]) {
      const conversation = guard.conversation(asker);
      const { text, values } = conversation.filter.sql({ columns: { tenant: "docs.org" }, first: 2 });
      expect(await select(`id > $1 AND ${text}`, [0, ...values])).toEqual(conversation.readable(everything));
    }
  }
});
