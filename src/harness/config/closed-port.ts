const REFUSED = /ECONNREFUSED|connection refused|connect call failed|can't reach database/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?::|[^\n]{0,30}?(?:port[ =]|', ))(\d{2,5})\b/;
/** SQL Server, MySQL, PostgreSQL, Qdrant, Redis, Neo4j, Elasticsearch, Milvus and MongoDB. */
const DATABASE_PORTS = [1433, 3306, 5432, 6333, 6379, 7687, 9200, 19_530, 27_017];

/** The remedy for an app that says it was refused by a server on this machine, as the seal hides those not named. */
export function closedPortRemedy(output: string): string | undefined {
  const line = output.split("\n").findLast((said) => REFUSED.test(said) && LOCAL_PORT.test(said));
  const port = line && LOCAL_PORT.exec(line)?.[1];
  if (!port) return undefined;
  const orModel = DATABASE_PORTS.includes(Number(port))
    ? ""
    : "; if that is its model, set its base URL to {{modelUrl}}";
  return `it could not reach port ${port}: start that server, and name it in app.services: { database: { port: ${port} } }${orModel}`;
}
