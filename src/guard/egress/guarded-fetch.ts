import { enforce, orStoreDenial } from "../decisions/enforce.ts";
import { Denial, GuardError, type Ruling } from "../decisions/ruling.ts";
import { digest } from "../digest.ts";
import { UNTRUSTED } from "../flow/label.ts";
import { heldNames, isKnownLink, type Scope } from "../scope.ts";
import { isWeb, originOf } from "./destinations.ts";
import { PrivateAddressError } from "./dispatcher.ts";
import { PRIVATE_ADDRESS } from "./egress-rules.ts";
import { initOf, redirected, targetOfRedirect, withoutLength } from "./hop-request.ts";

// Kept from start-up, so that an app may put the guarded fetch in the global one's place.
const platformFetch = globalThis.fetch;

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A Request's signal stops following its controller once the Request is collected, so each body keeps its own alive. */
const requestOfBody = new WeakMap<object, Request>();

/** `fetch`, with flow and egress decided before every hop. It rejects with a GuardError where they refuse. */
export async function guardedFetch(scope: Scope, input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const { engine, ledger } = scope;
  const isRequest = typeof input !== "string" && input instanceof Request;
  let url = new URL(isRequest ? input.url : input);
  // `fetch(url, request)` is common in proxies.
  const given = isRequest ? input : init instanceof Request ? init : undefined;
  let request = withoutLength(given ? await initOf(given, isRequest ? init : undefined) : (init ?? {}));
  const { redirect: mode = "follow", integrity, signal } = request;
  // Where the model chose no part of the request, it chose no part of a redirect either.
  const [firstUrl, firstRequest] = [url, request];
  const isKnown = () => isKnownLink(scope, firstUrl.href) && isBare(firstRequest);
  try {
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      signal?.throwIfAborted();
      const deciding = decideHop(scope, url, request, isKnown);
      const outcome = deciding instanceof Promise ? await deciding : deciding;
      if (outcome instanceof Denial) throw new GuardError(outcome);
      if (!isWeb(url)) throw new TypeError("The guarded fetch takes http and https URLs only.");
      const pool = engine.dispatcher(engine.egress.reachOf(url));
      const dispatcher = pool instanceof Promise ? await pool : pool;
      const oneHop = { ...request, redirect: "manual" as const, dispatcher };
      if (integrity) oneHop.integrity = undefined;
      const response = await platformFetch(url.href, oneHop);
      if (!scope.trustsResponses) ledger.tighten(UNTRUSTED, scope.channel ?? "fetch");
      const storing = ledger.stored();
      const unstored = storing && (await orStoreDenial(scope, storing));
      if (unstored) {
        await response.body?.cancel();
        throw new GuardError(unstored);
      }
      const location = REDIRECTS.has(response.status) && mode !== "manual" ? response.headers.get("location") : null;
      if (location === null) {
        if (integrity) await checkIntegrity(response, integrity);
        if (given && response.body) requestOfBody.set(response.body, given);
        return hop === 0 ? response : Object.defineProperty(response, "redirected", { value: true });
      }
      await response.body?.cancel();
      if (mode === "error") throw new TypeError(`${url.origin} redirected, and the request has redirect: "error".`);
      const next = targetOfRedirect(location, url);
      request = redirected(request, response.status, next.origin !== url.origin);
      url = next;
    }
    const message = `The request was redirected more than ${MAX_REDIRECTS} times.`;
    throw refusal(scope, url, { control: "egress", decision: "deny", reason: "too_many_redirects", message });
  } catch (error) {
    throw (error as Error)?.cause instanceof PrivateAddressError ? refusal(scope, url, PRIVATE_ADDRESS) : error;
  } finally {
    const posting = engine.reporter.flush();
    if (posting) await posting;
  }
}

/** Whether the request sends nothing but its URL. */
function isBare({ method = "GET", headers, body, referrer = "" }: RequestInit): boolean {
  return (
    /^(?:GET|HEAD)$/i.test(method) &&
    body == null &&
    /^(?:about:client)?$/.test(referrer) &&
    new Headers(headers).keys().next().done === true
  );
}

function decideHop(scope: Scope, url: URL, request: RequestInit, isKnown: () => boolean): ReturnType<typeof enforce> {
  const { engine } = scope;
  return enforce(scope, {
    tool: "fetch",
    rule: () => [
      unlessKnown(engine.flow.rule(heldNames(scope), { tool: scope.tool, urls: [url] }), isKnown),
      scope.approvedUrls?.includes(url.href)
        ? { control: "egress", decision: "allow", reason: "approved", destination: originOf(url) }
        : engine.egress.rule(url),
    ],
    args: () => describe(url, request),
  });
}

function unlessKnown(ruling: Ruling, isKnown: () => boolean): Ruling {
  return ruling.decision !== "allow" && isKnown() ? { ...ruling, decision: "allow", reason: "known_url" } : ruling;
}

function refusal({ ledger, channel }: Scope, url: URL, ruling: Ruling): GuardError {
  ledger.report({ ...ruling, destination: originOf(url) }, channel, false);
  return new GuardError(new Denial([ruling]));
}

/** What an approval of this request is bound to. */
function describe(url: URL, { method = "GET", headers, body }: RequestInit): unknown {
  const isText = body == null || typeof body === "string" || body instanceof URLSearchParams;
  if (!isText) throw new TypeError("Only a request whose body is text can be approved.");
  // Pending approvals are saved with the conversation, so they show the headers' names and bind to their digest.
  const entries = [...new Headers(headers)];
  const names = entries.map(([name]) => name);
  return { method, url: url.href, headers: names, headersDigest: digest(entries), body: body?.toString() };
}

/** Has the platform check the last response alone. Given `integrity` on a hop, it would check a redirect's own body. */
async function checkIntegrity(response: Response, integrity: string): Promise<void> {
  const copy = URL.createObjectURL(await response.clone().blob());
  try {
    await platformFetch(copy, { integrity });
  } finally {
    URL.revokeObjectURL(copy);
  }
}
