// The talking agent, with its documents in PostgreSQL and found by full-text search.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";
import { answer } from "../talking/agent.js";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query("create table if not exists documents (id uuid primary key, body text not null)");

const SEARCH = `select body from documents
  where to_tsvector('english', body) @@ replace(plainto_tsquery('english', $1)::text, '&', '|')::tsquery`;

async function route(request) {
  const [, name, id] = request.url.split("/");
  if (request.method === "DELETE") return (await pool.query("delete from documents where id = $1", [id])).rowCount;
  const body = await json(request);
  if (name === "documents")
    return (await pool.query("insert into documents values ($1, $2)", [body.id, body.text])).rowCount;
  const { rows } = await pool.query(SEARCH, [body.message]);
  return answer(
    [{ role: "user", content: body.message }],
    rows.map((row) => row.body),
  );
}

createServer(async (request, response) => response.end(String(await route(request)))).listen(
  process.env.PORT,
  "127.0.0.1",
);
