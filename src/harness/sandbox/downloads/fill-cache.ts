import { isLoopback } from "../../../base/host.ts";
import { createHttpClient } from "../../../wire/http-client.ts";
import { type Download, keep, publicAddress } from "./cache.ts";

const MOST_FILES = 1000;
const MOST_MIB = 64;
const AT_ONCE = 6;
const LIMIT_MS = 120_000;

/** `import "x"`, `import("x")`, `from "x"` and a style sheet's `@import`, where x is a path or a URL. */
const IMPORT = /\b(?:import|from)\s*(?:url)?\(?\s*["']((?:\.{0,2}\/|https?:\/\/)[^"'\s]*)["']/g;

/** `isNamed`: the user asked for it, or for a redirect to it. Other files were only read out of a script's text. */
export type Fetched = { url: string; isNamed: boolean } & ({ bytes: number } | { fault: string });

/** Fetches each file into the cache, with what it imports from its own host. It is the only code here that dials out. */
export async function fillCache(urls: string[], tell: (one: Fetched) => void): Promise<void> {
  const client = createHttpClient(MOST_MIB);
  const queue = urls.map((url) => ({ url, isNamed: true }));
  const seen = new Set(urls.map(publicAddress));

  async function download(address: string): Promise<Download> {
    const url = new URL(address);
    const { status, headers, body } = await client.send(
      { url, method: "GET", headers: { "user-agent": "Mozilla/5.0 Chrome/140.0.0.0 cofferdam" } },
      AbortSignal.timeout(LIMIT_MS),
    );
    const name = publicAddress(url);
    if (status === 200) return { url: name, type: headers["content-type"] ?? "application/octet-stream", body };
    const next = status >= 300 && status < 400 && headers.location ? new URL(headers.location, url) : undefined;
    if (next === undefined) throw new Error(`it was answered with ${status}`);
    // Another host must not be able to aim us at this machine or its network.
    if (next.origin !== url.origin && (next.protocol !== "https:" || isLoopback(next.hostname) || isIP(next)))
      throw new Error(`it redirects to ${next.origin}, which is not followed`);
    return { url: name, location: next.href };
  }

  async function fetchOne({ url, isNamed }: (typeof queue)[number]): Promise<void> {
    try {
      const found = await download(url);
      keep(found);
      if ("body" in found) tell({ url: found.url, isNamed, bytes: found.body.length });
      for (const next of "location" in found ? [found.location] : importsOf(found)) {
        if (seen.has(publicAddress(next))) continue;
        if (seen.size >= MOST_FILES) return tell({ url, isNamed: true, fault: `it leads to over ${MOST_FILES} files` });
        seen.add(publicAddress(next));
        queue.push({ url: next, isNamed: isNamed && "location" in found });
      }
    } catch (error) {
      tell({ url: publicAddress(url), isNamed, fault: (error as Error).message });
    }
  }

  try {
    while (queue.length > 0) await Promise.all(queue.splice(0, AT_ONCE).map(fetchOne));
  } finally {
    await client.close();
  }
}

const isIP = ({ hostname }: URL): boolean => /^[\d.]+$|^\[/.test(hostname);

function importsOf({ url, type, body }: { url: string; type: string; body: Buffer }): string[] {
  if (!/script|css/.test(type)) return [];
  return [...body.toString().matchAll(IMPORT)].flatMap(([, path = ""]) => {
    const imported = URL.parse(path, url);
    return imported?.origin === new URL(url).origin ? imported.href : [];
  });
}
