/** Any other header may be a credential, whatever it is called. */
const CROSS_ORIGIN_HEADERS = /^(?:accept(?:-encoding|-language)?|content-(?:type|language|encoding)|range|user-agent)$/;

/** What `fetch(request, init)` would send, in a form that can be sent again. */
export async function initOf(request: Request, init?: RequestInit): Promise<RequestInit> {
  const merged = new Request(request, init);
  const { method, headers, redirect, integrity, cache, referrer, referrerPolicy } = merged;
  // The signal of `merged` follows the caller's only until `merged` is collected.
  const signal = init?.signal === undefined ? request.signal : init.signal;
  const whole = merged.body?.pipeThrough(new TransformStream(), { signal: signal ?? undefined });
  const body = whole && (await new Response(whole).arrayBuffer());
  return { method, headers, signal, redirect, integrity, cache, referrer, referrerPolicy, body };
}

/** `fetch` adds the length of any body but a stream. Node 20's adds it beside the caller's, and the pool refuses the pair. */
export function withoutLength(request: RequestInit): RequestInit {
  if (!request.headers) return request;
  const headers = new Headers(request.headers);
  if (!isReadOnce(request.body)) headers.delete("content-length");
  return { ...request, headers };
}

/** The request that follows a redirect. */
export function redirected(request: RequestInit, status: number, leavesOrigin: boolean): RequestInit {
  const method = request.method?.toUpperCase() ?? "GET";
  const becomesGet = status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
  if (!becomesGet && isReadOnce(request.body)) {
    throw new TypeError(`A ${status} redirect asks for the body again, and a stream is sent only once. Send it whole.`);
  }
  const headers = [...new Headers(request.headers)].filter(
    ([name]) => (!leavesOrigin || CROSS_ORIGIN_HEADERS.test(name)) && !(becomesGet && name.startsWith("content-")),
  );
  return becomesGet ? { ...request, headers, method: "GET", body: null } : { ...request, headers };
}

/** Where a redirect leads. Headers arrive as one character a byte, and servers write this one in UTF-8. */
export function targetOfRedirect(location: string, from: URL): URL {
  return new URL(new TextDecoder().decode(Uint8Array.from(location, (byte) => byte.charCodeAt(0))), from);
}

function isReadOnce(body: unknown): boolean {
  return typeof body === "object" && body !== null && Symbol.asyncIterator in body;
}
