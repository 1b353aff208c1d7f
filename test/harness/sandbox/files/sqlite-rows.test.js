import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sqliteRows } from "../../../../src/harness/sandbox/files/sqlite-rows.ts";
import { scratch } from "../../../support/cli.js";

/** Random changes, with checkpoints between them. It ends in an open transaction that has spilt into the log. */
const WRITER = `
import json, os, random, sqlite3, sys
path, page_size, encoding = sys.argv[1:]
random.seed(page_size)
db = sqlite3.connect(path, isolation_level=None)
db.row_factory = sqlite3.Row
db.executescript(f"""PRAGMA page_size={page_size}; PRAGMA encoding='{encoding}'; PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;
  CREATE TABLE "my notes" (body TEXT, -- a remark, with a comma
    [amount] DECIMAL(10, 2) DEFAULT 'a,b', UNIQUE (body, amount));
  CREATE TABLE pairs (name TEXT PRIMARY KEY, value) WITHOUT ROWID;""")
for step in range(400):
    text = f"{step} é " + "xyz" * random.choice([0, 5, 150, 1400, 30000 if step % 40 == 0 else 1])
    number = random.choice([None, 0, 1, -7, 70000, 2**40, 2**50, 1.5])
    db.execute(f'INSERT INTO {random.choice(["pairs", "[my notes]"])} VALUES (?, ?)', (text, number))
    if step % 9 == 0: db.execute("DELETE FROM [my notes] WHERE rowid = ?", (random.randrange(200),))
    if step in (250, 350): db.execute("PRAGMA wal_checkpoint(RESTART)")
print(json.dumps({name: [dict(row) for row in db.execute(f"SELECT * FROM [{name}] NOT INDEXED")] for name in ["my notes", "pairs"]}), flush=True)
db.executescript("PRAGMA cache_size=1; BEGIN; INSERT INTO pairs SELECT name || '!', 0 FROM pairs;")
os._exit(0)
`;

const sorted = (tables) => tables.map(([name, rows]) => [name, rows.map((row) => JSON.stringify(row)).sort()]);

test.each([
  ["512", "UTF-16le"],
  ["4096", "UTF-8"],
  ["65536", "UTF-16be"],
])("reads the rows that SQLite does, with pages of %s bytes in %s", (pageSize, encoding) => {
  const path = join(scratch(), "app.db");
  const expected = JSON.parse(
    execFileSync("python3", ["-c", WRITER, path, pageSize, encoding], { maxBuffer: 2 ** 26 }),
  );
  const [database, wal] = [path, `${path}-wal`].map((file) => readFileSync(file));
  expect(sorted([...sqliteRows(database, wal)])).toEqual(sorted(Object.entries(expected)));
  expect(sorted([...sqliteRows(database)])).not.toEqual(sorted(Object.entries(expected)));
  expect(() => sqliteRows(database.subarray(0, Number(pageSize) * 2))).toThrow(RangeError);
});
