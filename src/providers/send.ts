import { setTimeout as sleep } from "node:timers/promises";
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

const MAX_RESPONSE_MIB = 64;
const MAX_WAIT_MS = 60_000;

let proxied: Promise<object> | undefined;

/** Sends one request, and again after a 429. Its errors name the origin alone, since a query can hold a key. */
export async function send(request: HttpRequest, { env, timeoutMs }: Project, retries = 4): Promise<HttpResponse> {
  const limit = timeoutMs ?? (Number(env.REQUEST_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS);
  if (env.HTTP_PROXY || env.http_proxy || env.HTTPS_PROXY || env.https_proxy) {
    proxied ??= import("undici").then(({ EnvHttpProxyAgent }) => ({ dispatcher: new EnvHttpProxyAgent() }));
  }
  for (let attempt = 0; ; attempt++) {
    const response = await sendOnce(request, limit);
    if (response.status !== 429) return response;
    if (attempt >= retries) throw new Error(`Still rate limited (HTTP 429) after ${attempt + 1} tries.`);
    const asked = Number(response.headers["retry-after"]) * 1000;
    await sleep(Math.min(asked >= 0 ? asked : 1000 * 2 ** attempt, MAX_WAIT_MS));
  }
}

async function sendOnce({ url, ...init }: HttpRequest, limit: number): Promise<HttpResponse> {
  const { origin } = new URL(url);
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(timedOut(limit)), limit);
  const start = performance.now();
  try {
    const response = await fetch(url, { ...init, signal: abort.signal, ...(await proxied) });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_RESPONSE_MIB * 2 ** 20) throw new Error(`the response is larger than ${MAX_RESPONSE_MIB} MiB.`);
      chunks.push(chunk);
    }
    const { status, statusText } = response;
    const data = new TextDecoder().decode(Buffer.concat(chunks));
    return {
      status,
      statusText,
      headers: Object.fromEntries(response.headers),
      data,
      latencyMs: Math.round(performance.now() - start),
    };
  } catch (cause) {
    throw new Error(`The request to ${origin} failed: ${messageOf((cause as Error).cause ?? cause)}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}
