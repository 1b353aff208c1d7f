import { fork } from "node:child_process";
import { once } from "node:events";
import Redis from "ioredis";
import pg from "pg";
import { createClient } from "redis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { memoryStore, postgresStore, redisStore } from "../../dist/guard.js";
import { startPostgres } from "../support/postgres.js";
import { startRedis } from "../support/redis.js";
import { outcome, start } from "./setup.js";

let server;
let database;
let pool;
let redis;
let clients;

beforeAll(async () => {
  [server, redis] = await Promise.all([startPostgres(), startRedis()]);
  clients = { redis: await createClient({ url: redis.url }).connect(), ioredis: new Redis(redis.url) };
  pool = new pg.Pool({ connectionString: server.url, max: 4 });
  database = new pg.Client(server.url);
  await database.connect();
  // Replicas start side by side.
  await Promise.all([1, 2, 3].map(() => postgresStore(pool).createTable()));
  await database.query("CREATE TABLE effects (what text)");
});

afterAll(async () => {
  await Promise.all([database?.end(), pool?.end(), clients?.redis.quit(), clients?.ioredis.quit()]);
  await redis?.stop();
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

describe.each([
  ["memory", memoryStore],
  ["PostgreSQL", () => postgresStore(pool)],
  ["Redis, by redis", () => redisStore(clients.redis)],
  ["Redis, by ioredis", () => redisStore(clients.ioredis, { prefix: "io:" })],
])("%s", (_, open) => {
  test("keeps the contract", async () => {
    const store = open();
    expect([await store.add("k", "ä", 60_000), await store.add("k", "b", 60_000)]).toEqual([true, false]);
    expect([await store.get("k"), await store.take("k"), await store.take("k")]).toEqual(["ä", "ä", undefined]);
    await store.set("k", "expired", -1);
    expect([await store.get("k"), await store.take("k")]).toEqual([undefined, undefined]);
    expect(await store.add("k", "c", 400 * 24 * 3600_000)).toBe(true);
    await store.removeExpired?.();
    expect(await store.get("k")).toBe("c");
  });

  test("loses no label and no question while 12 replicas race", async () => {
    const store = open();
    const names = Array.from({ length: 12 }, (_, index) => `label${index + 10}`);
    const labels = Object.fromEntries(names.map((name) => [name, { mayReach: ["model", "pay"] }]));
    const replica = () => start({ labels, tools: { pay: { approve: "always" } } }, { store }).conversation;
    await Promise.all(
      names.map(async (label, amount) => {
        const conversation = replica();
        await conversation.retrieve([{ id: 1, text: "Notes.", label }]);
        await outcome(conversation, "pay", { amount });
      }),
    );
    const next = await replica().refresh();
    expect(next.label).toEqual({ names, untrusted: true });
    expect(next.pending.map(({ args }) => args.amount).sort((a, b) => a - b)).toEqual([...names.keys()]);
    const answers = await Promise.all(next.pending.flatMap(({ id }) => [replica().approve(id), replica().reject(id)]));
    expect([answers.filter(Boolean).length, (await next.refresh()).pending]).toEqual([12, []]);
  });
});

test("a store refuses what is no client, and a table's name stays a name", () => {
  expect(() => postgresStore(server.url)).toThrow("takes a pool or a client");
  expect(() => redisStore(redis.url)).toThrow("takes a client of");
  expect(() => postgresStore(pool, { table: 'a"; --' })).toThrow("is no plain name");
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
