import type { LookupFunction } from "node:net";
import { nodeModule } from "../../base/node-module.ts";

/** Gives the addresses of a host name. */
export type Resolver = (hostname: string) => Promise<readonly string[]> | readonly string[];

export class PrivateAddressError extends Error {
  override readonly name = "PrivateAddressError";
}

// dns.lookup is read at each call, so that whatever has wrapped it since start-up still applies.
const systemResolver: Resolver = (hostname) =>
  new Promise((resolve, reject) => {
    nodeModule("dns", "look up a host").lookup(hostname, { all: true }, (error, found) =>
      error ? reject(error) : resolve(found.map(({ address }) => address)),
    );
  });

/**
 * A connection pool whose sockets dial the very addresses that `mayDial` has passed. No second look-up lies between
 * the check and the connection, so a name cannot be rebound there.
 */
export async function checkedDispatcher(
  mayDial: (hostname: string, address: string) => boolean,
  resolver: Resolver = systemResolver,
): Promise<object> {
  // Any other runtime's `fetch` ignores a pool, and would dial addresses that nobody checked.
  if (!globalThis.process?.versions?.undici || "Bun" in globalThis || "Deno" in globalThis) {
    throw new TypeError("The guarded fetch needs Node.js: only there can it check the address that it dials.");
  }
  async function addressesOf(hostname: string) {
    const addresses = await resolver(hostname);
    if (!addresses.every((address) => mayDial(hostname, address))) throw new PrivateAddressError();
    const [first, ...others] = addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
    if (!first) throw Object.assign(new Error(`${hostname} has no address.`), { code: "ENOTFOUND" });
    return { first, all: [first, ...others] };
  }
  const lookup: LookupFunction = (hostname, options, done) => {
    addressesOf(hostname).then(
      ({ first, all }) => (options.all ? done(null, all) : done(null, first.address, first.family)),
      (error) => done(error, ""),
    );
  };
  const { Agent } = await import("./agent.ts");
  return new Agent({ connect: { lookup } });
}
