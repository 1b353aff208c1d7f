import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { Dispatcher } from "undici";
import { DEFAULT_TIMEOUT_MS, messageOf, type Project, timedOut } from "../config/suite/project.ts";

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  status: number;
  statusText: string;
  headers: Record<string, string>;
  data: string;
  latencyMs: number;
}

const MAX_RESPONSE_BYTES = 64 * 2 ** 20;
const MAX_WAIT_MS = 60_000;
const MAX_REDIRECTS = 20;

const DECOMPRESSORS: Record<string, typeof unzipSync> = {
  gzip: unzipSync,
  deflate: unzipSync,
  br: brotliDecompressSync,
};

let client: Dispatcher | undefined;

/** undici's own client costs far less for each request than fetch does. It obeys the proxy variables. */
function createClient(): Dispatcher {
  const { EnvHttpProxyAgent, interceptors }: typeof import("undici") = createRequire(import.meta.url)("undici");
  const limits = { maxResponseSize: MAX_RESPONSE_BYTES, headersTimeout: 0, bodyTimeout: 0 };
  return new EnvHttpProxyAgent(limits).compose(
    interceptors.redirect({ maxRedirections: MAX_REDIRECTS, throwOnMaxRedirect: true } as object),
  );
}

/** Sends one request, and again after a 429. Its errors name the origin alone, since a query can hold a key. */
export async function send(request: HttpRequest, { env, timeoutMs }: Project, retries = 4): Promise<HttpResponse> {
  const limit = timeoutMs ?? (Number(env.REQUEST_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS);
  for (let attempt = 0; ; attempt++) {
    const response = await sendOnce(request, limit);
    if (response.status !== 429) return response;
    if (attempt >= retries) throw new Error(`Still rate limited (HTTP 429) after ${attempt + 1} tries.`);
    const asked = Number(response.headers["retry-after"]) * 1000;
    await sleep(Math.min(asked >= 0 ? asked : 1000 * 2 ** attempt, MAX_WAIT_MS));
  }
}

async function sendOnce({ url, method, headers: own, body }: HttpRequest, limit: number): Promise<HttpResponse> {
  client ??= createClient();
  const { origin, pathname, search, username, password } = new URL(url);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = {
    accept: "*/*",
    "user-agent": "cofferdam",
    ...(username && { authorization: `Basic ${login}` }),
    ...own,
    "accept-encoding": "gzip, deflate, br",
  };
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(timedOut(limit)), limit);
  const start = performance.now();
  try {
    const response = await client.request({
      origin,
      path: pathname + search,
      method,
      headers,
      body,
      signal: abort.signal,
    });
    const received = await response.body.bytes();
    const decompress = DECOMPRESSORS[String(response.headers["content-encoding"]).toLowerCase()];
    const bytes = decompress?.(received, { maxOutputLength: MAX_RESPONSE_BYTES }) ?? received;
    return {
      status: response.statusCode,
      statusText: response.statusText,
      headers: Object.fromEntries(
        Object.entries(response.headers).map(([name, value = ""]) => [name, [value].flat().join(", ")]),
      ),
      data: new TextDecoder().decode(bytes),
      latencyMs: Math.round(performance.now() - start),
    };
  } catch (cause) {
    throw new Error(`The request to ${origin} failed: ${messageOf(cause) || (cause as NodeJS.ErrnoException).code}`, {
      cause,
    });
  } finally {
    clearTimeout(timer);
  }
}
