import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

const DEBIAN_HOME = "/usr/lib/postgresql";

/** The folder with PostgreSQL's server programs, or undefined where they are not installed. */
export function findPostgres() {
  const versions = existsSync(DEBIAN_HOME) ? readdirSync(DEBIAN_HOME).sort((a, b) => b - a) : [];
  const folders = [
    ...process.env.PATH.split(delimiter),
    ...versions.map((version) => join(DEBIAN_HOME, version, "bin")),
  ];
  return folders
    .map((folder) => join(folder, "postgres"))
    .filter(existsSync)
    .map((program) => dirname(realpathSync(program)))
    .find((folder) => existsSync(join(folder, "initdb")));
}

/** Starts an empty server on loopback. Resolves to its `url` and `port`, and `stop()`, which also removes its files. */
export async function startPostgres() {
  const programs = findPostgres();
  if (!programs) throw new Error("PostgreSQL is not installed. Put postgres and initdb on the PATH.");
  const folder = mkdtempSync(join(tmpdir(), "cofferdam-postgres-"));
  const options = { cwd: folder, env: { LC_ALL: "C" }, ...unprivilegedUser() };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  const data = join(folder, "data");
  let server;
  let exited;
  const stop = async () => {
    server?.kill("SIGQUIT");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };

  try {
    const setup = ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"];
    await promisify(execFile)(join(programs, "initdb"), setup, options);
    const port = await freePort();
    const settings = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
    server = spawn(join(programs, "postgres"), settings, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    exited = once(server, "exit");
    await ready(server, exited);
    return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, port, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await promisify(probe.close).call(probe);
  return port;
}

export function ready(server, exited, name = "PostgreSQL") {
  let log = "";
  return new Promise((resolve, reject) => {
    (server.stderr ?? server.stdout).on("data", (text) => {
      log += text;
      if (/ready to accept connections/i.test(log)) resolve();
    });
    exited.then(() => reject(new Error(`${name} did not start:\n${log}`)), reject);
  });
}
