import { InputError } from "../../base/input-error.ts";
import type { Store } from "./store.ts";

/** A connected client of `ioredis` or of `redis`, or a function that sends one command. */
export type RedisClient =
  | { call(command: string, ...args: string[]): Promise<unknown> }
  | { sendCommand(args: string[]): Promise<unknown> }
  | ((args: string[]) => Promise<unknown>);

/** The guard's store on Redis 6.2 or later, or Valkey. Each method is one command on one key, so it is atomic. */
export function redisStore(client: RedisClient, { prefix = "cofferdam:" } = {}): Store {
  const send = senderOf(client);
  const read = async (command: string, key: string) => {
    const value = await send([command, prefix + key]);
    return value === null || value === undefined ? undefined : String(value);
  };
  // Redis refuses a lifetime that is not positive, but takes a time in the past.
  const expiry = (lifetimeMs: number) => (lifetimeMs > 0 ? ["PX", String(Math.ceil(lifetimeMs))] : ["PXAT", "1"]);
  return {
    get: (key) => read("GET", key),
    take: (key) => read("GETDEL", key),
    async set(key, value, lifetimeMs) {
      await send(["SET", prefix + key, value, ...expiry(lifetimeMs)]);
    },
    add: async (key, value, lifetimeMs) =>
      String(await send(["SET", prefix + key, value, "NX", ...expiry(lifetimeMs)])) === "OK",
  };
}

function senderOf(client: RedisClient): (args: string[]) => Promise<unknown> {
  if (typeof client === "function") return client;
  // ioredis has a `sendCommand` too, which takes something else.
  if (typeof client === "object" && client !== null && "call" in client)
    return ([command = "", ...args]) => client.call(command, ...args);
  if (typeof client?.sendCommand === "function") return (args) => client.sendCommand(args);
  throw new InputError("redisStore takes a client of `redis` or `ioredis`, or a function that sends a command.");
}
