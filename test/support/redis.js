import { spawn } from "node:child_process";
import { once } from "node:events";
import { freePort, ready } from "./postgres.js";

/** Starts a Redis server on loopback that writes nothing to disk. Resolves to its `url`, and `stop()`. */
export async function startRedis() {
  const port = await freePort();
  const settings = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--appendonly", "no"];
  const server = spawn("redis-server", settings, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  await ready(server, exited, "Redis");
  return { url: `redis://127.0.0.1:${port}`, stop: () => server.kill("SIGKILL") && exited };
}
