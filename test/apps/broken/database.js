import pg from "pg";
import { startPostgres } from "../../support/postgres.js";

let starting;
let count = 0;

/** One server, started when it is first needed, with an empty database for each run. */
export const database = {
  async open() {
    starting ??= startPostgres();
    const [{ url, port }, name] = [await starting, `run${count++}`];
    const client = new pg.Client(url);
    await client.connect();
    await client.query(`create database ${name}`).finally(() => client.end());
    return { env: { DATABASE_URL: new URL(name, url).href }, services: { database: { port } } };
  },
  close: async () => (await starting)?.stop(),
};
