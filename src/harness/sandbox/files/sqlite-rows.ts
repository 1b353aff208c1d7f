// Reads the rows of a SQLite database as https://www.sqlite.org/fileformat.html lays them out. Node 20 has no SQLite,
// and opening the database with one would take its locks and write to its log.

const MAGIC = "SQLite format 3\0";
const HEADER = 100;
const [WAL_HEADER, FRAME_HEADER] = [32, 24];
const [INNER_INDEX, INNER_TABLE, LEAF_INDEX, LEAF_TABLE] = [2, 5, 10, 13];
/** The bytes that a value takes, for the serial types below 12. */
const SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

type Value = string | number | null;

export const isSqlite = (file: Buffer): boolean => file.toString("latin1", 0, MAGIC.length) === MAGIC;

/**
 * Each table's rows, with the transactions that `wal` has committed. Throws where the
 * pages do not fit together, as they may not in the middle of a write.
 */
export function sqliteRows(database: Buffer, wal?: Buffer): Map<string, Record<string, Value>[]> {
  const pageSize = database.readUInt16BE(16) === 1 ? 65_536 : database.readUInt16BE(16);
  const logged = wal ? committedPages(wal, pageSize) : new Map<number, Buffer>();
  const visited = new Set<number>();
  function page(number: number): Buffer {
    if (number < 1 || visited.has(number)) throw new RangeError(`Page ${number} is used twice.`);
    visited.add(number);
    return logged.get(number) ?? database.subarray((number - 1) * pageSize, number * pageSize);
  }
  const header = logged.get(1) ?? database;
  const usable = pageSize - header.readUInt8(20);
  const decoder = new TextDecoder(["utf-8", "utf-8", "utf-16le", "utf-16be"][header.readUInt32BE(56)]);

  /** A long payload goes on in a chain of other pages. */
  function payloadAt(bytes: Buffer, start: number, size: number, isTable: boolean): Buffer {
    const most = isTable ? usable - 35 : Math.floor(((usable - 12) * 64) / 255) - 23;
    if (size <= most) return bytes.subarray(start, start + size);
    const least = Math.floor(((usable - 12) * 32) / 255) - 23;
    const fitting = least + ((size - least) % (usable - 4));
    const local = fitting <= most ? fitting : least;
    const pieces = [bytes.subarray(start, start + local)];
    for (let next = bytes.readUInt32BE(start + local), left = size - local; left > 0; left -= usable - 4) {
      const overflow = page(next);
      pieces.push(overflow.subarray(4, 4 + Math.min(left, usable - 4)));
      next = overflow.readUInt32BE(0);
    }
    return Buffer.concat(pieces);
  }

  function columnsOf(record: Buffer): Value[] {
    let [at, typeAt] = varint(record, 0);
    const columns: Value[] = [];
    for (const end = at; typeAt < end; ) {
      const [type, next] = varint(record, typeAt);
      const value = record.subarray(at, at + (SIZES[type] ?? Math.floor((type - 12) / 2)));
      if (type >= 12) columns.push(type % 2 === 1 ? decoder.decode(value) : value.toString());
      else columns.push(numberOf(type, value));
      at += value.length;
      typeAt = next;
    }
    return columns;
  }

  /** A table without row ids is stored as an index is. */
  function rowsUnder(root: number): Value[][] {
    const rows: Value[][] = [];
    const pages = [root];
    for (const number of pages) {
      const bytes = page(number);
      const top = number === 1 ? HEADER : 0;
      const kind = bytes.readUInt8(top);
      const isInner = kind === INNER_INDEX || kind === INNER_TABLE;
      if (!isInner && kind !== LEAF_INDEX && kind !== LEAF_TABLE) throw new RangeError(`Page ${number} is no tree.`);
      for (let cell = 0; cell < bytes.readUInt16BE(top + 3); cell++) {
        const start = bytes.readUInt16BE(top + (isInner ? 12 : 8) + 2 * cell);
        if (isInner) pages.push(bytes.readUInt32BE(start));
        if (kind === INNER_TABLE) continue;
        const [size, next] = varint(bytes, isInner ? start + 4 : start);
        const isTable = kind === LEAF_TABLE;
        rows.push(columnsOf(payloadAt(bytes, isTable ? varint(bytes, next)[1] : next, size, isTable)));
      }
      if (isInner) pages.push(bytes.readUInt32BE(top + 8));
    }
    return rows;
  }

  const tables = rowsUnder(1).filter(([type, , , root]) => type === "table" && Number(root) > 0);
  return new Map(
    tables.map(([, name, , root, sql]) => {
      const names = columnNames(String(sql));
      const named = (row: Value[]) => Object.fromEntries(row.map((value, at) => [names[at] ?? at, value]));
      return [String(name), rowsUnder(Number(root)).map(named)];
    }),
  );
}

function numberOf(type: number, bytes: Buffer): number | null {
  if (type === 0) return null;
  if (type > 7) return type - 8;
  if (type === 7) return bytes.readDoubleBE();
  return type === 6 ? Number(bytes.readBigInt64BE()) : bytes.readIntBE(0, bytes.length);
}

/** A table's constraints follow its columns, so their first words do no harm. */
function columnNames(sql: string): string[] {
  const names: string[] = [];
  let [depth, isFirst] = [0, false];
  for (const [token] of sql.matchAll(/--.*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[^\s(),'"`[]+|[(),]/g)) {
    if (/^(--|\/\*)/.test(token)) continue;
    if (isFirst) names.push(token.replace(/^['"`[]|['"`\]]$/g, ""));
    depth += Number(token === "(") - Number(token === ")");
    isFirst = depth === 1 && (token === "(" || token === ",");
  }
  return names;
}

/** The latest version of each page. Frames with another salt are left over from before the log was started again. */
function committedPages(wal: Buffer, pageSize: number): Map<number, Buffer> {
  const [committed, open] = [new Map<number, Buffer>(), new Map<number, Buffer>()];
  for (let at = WAL_HEADER; at + FRAME_HEADER + pageSize <= wal.length; at += FRAME_HEADER + pageSize) {
    if (!wal.subarray(at + 8, at + 16).equals(wal.subarray(16, 24))) break;
    open.set(wal.readUInt32BE(at), wal.subarray(at + FRAME_HEADER, at + FRAME_HEADER + pageSize));
    if (wal.readUInt32BE(at + 4) === 0) continue;
    for (const [number, bytes] of open) committed.set(number, bytes);
    open.clear();
  }
  return committed;
}

function varint(bytes: Buffer, start: number): [value: number, next: number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}
