import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../../base/digest.ts";
import { parseJson } from "../../../base/json.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { CallPurpose } from "../../../records/events/live-event.ts";
import { Problem } from "../../../records/problem.ts";
import { countTokens, object, string } from "../../../wire/fields.ts";
import { createHttpClient } from "../../../wire/http-client.ts";
import type { ModelReply } from "../../../wire/neutral.ts";
import { addressCall, type ProviderCall, readReply } from "../../../wire/provider-call.ts";
import type { Failure, ProviderReply } from "../../../wire/provider-reply.ts";
import { limitWait, retryWait } from "../../../wire/retry-wait.ts";
import type { LiveConfig } from "../config.ts";
import type { Endpoint, Endpoints } from "../endpoints.ts";
import { createBudget } from "./budget.ts";
import { createKeyHider } from "./hide-keys.ts";

/** Whose call it is. */
export interface Caller {
  purpose: CallPurpose;
  emit(fact: Fact): void;
  signal: AbortSignal;
}

/** `status` is 0 where no whole answer came, and `body` then says why. */
interface Posted {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const MOST_ANSWER_MIB = 16;

/** The only way to a real model: every call is budgeted, traced and cleaned of the keys. */
export function openUpstream(live: LiveConfig, endpoints: Endpoints) {
  const budget = createBudget(live);
  const hider = createKeyHider(Object.values(endpoints).map((endpoint) => endpoint?.key));
  const client = createHttpClient(MOST_ANSWER_MIB);
  const closed = new AbortController();
  const underWay = new Set<Promise<unknown>>();
  const notBefore = new Map<string, number>();
  const versions = new Map<string, string>();
  const noted = (text?: string) => (text ? hider.inMessage(text).slice(0, 200) : undefined);
  let calls = 0;

  async function tryOnce(endpoint: Endpoint, call: ProviderCall, { purpose, emit, signal }: Caller, tries: number) {
    const wait = Math.max(0, (notBefore.get(endpoint.url.origin) ?? 0) - performance.now());
    const timeLeft = budget.timeAfter(wait);
    await sleep(wait, undefined, { signal });
    const input = countTokens(JSON.stringify(call.body));
    const { output, spend } = budget.reserve(input);
    const request = addressCall(endpoint, call, output);
    const { api, model } = call;
    const [number, began] = [++calls, performance.now()];
    const size = Buffer.byteLength(request.body);
    emit({ type: "requested", call: number, purpose, api, model, size, digest: digest(request.body) });

    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), Math.min(live.timeout * 1000, timeLeft));
    const posted = await client.send(request, AbortSignal.any([signal, late.signal])).then(
      (whole): Posted => ({ ...whole, body: new TextDecoder().decode(whole.body) }),
      ({ code, name }): Posted => ({ status: 0, headers: {}, body: typeof code === "string" ? code : name }),
    );
    clearTimeout(timer);
    if (late.signal.aborted && posted.status === 0) posted.body = "it timed out";
    const { status, headers } = posted;
    const clean = status === 200 ? hider.inAnswer(posted.body) : "";
    const answer = object(parseJson(clean));
    const reply = readReply(api, answer, call.body);
    // Whatever it says, an answer to the version's question names the served model.
    const failed = reply && purpose !== "version" ? failureIn(reply, output) : undefined;
    const guess = { input, output: reply?.usage?.output ?? countTokens(clean), estimated: true as const };
    const tokens = reply && (reply.usage?.input ? reply.usage : guess);
    // A call that was cut off may have been worked on in full.
    spend(tokens ? tokens.input + tokens.output : late.signal.aborted ? input + output : 0);

    const mayRetry = !reply && tries <= live.retries && !signal.aborted;
    const retryInMs = mayRetry ? retryWait(status, headers, posted.body, tries) : undefined;
    notBefore.set(endpoint.url.origin, performance.now() + (retryInMs ?? limitWait(headers)));
    // Bedrock does not say which model it served.
    const served = reply && noted(reply.model ?? model);
    emit({
      type: "completed",
      call: number,
      status,
      ms: Math.round(performance.now() - began),
      served,
      fingerprint: noted(string(answer.system_fingerprint)),
      requestId: noted(headers["x-request-id"] ?? headers["request-id"]),
      tokens,
      failure: failed?.kind,
      retryInMs,
    });
    signal.throwIfAborted();
    if (failed) throw unanswered(endpoint, failed, output < live.maxOutputTokens, noted(failed.reason));
    if (reply) return { ...reply, model: served ?? model };
    if (retryInMs !== undefined) return undefined;
    budget.timeAfter(0);
    const error = failure(endpoint, call, posted, tries);
    const said = status === 0 ? "" : hider.inMessage(posted.body.slice(0, 10_000)).slice(0, 500);
    throw new Problem(error.kind, error.message, error.remedy, said && `(nothing; the provider said) ${said}`);
  }

  async function ask(endpoint: Endpoint, asked: ProviderCall, caller: Caller) {
    const call = { ...asked, model: endpoint.model ?? asked.model };
    const signal = AbortSignal.any([caller.signal, closed.signal]);
    for (let tries = 1; ; tries++) {
      const reply = await tryOnce(endpoint, call, { ...caller, signal }, tries);
      if (reply === undefined) continue;
      const key = `${endpoint.url} ${call.model}`;
      const first = versions.get(key) ?? reply.model;
      versions.set(key, first);
      if (first === reply.model) return reply;
      const remedy = `name one fixed version in ${endpoint.name}.model`;
      throw new Problem("setup", `the served model changed from ${first} to ${reply.model}`, remedy);
    }
  }

  return {
    /** Throws a Problem. Only one of the kind "http_error" leaves hope for other calls. */
    ask(...args: Parameters<typeof ask>): Promise<ModelReply & { model: string }> {
      const pending = ask(...args).finally(() => underWay.delete(pending));
      underWay.add(pending);
      return pending;
    },
    /** Ends the calls under way, and waits until they are recorded. */
    async close() {
      closed.abort();
      await Promise.allSettled(underWay);
      await client.close();
    },
  };
}

/** Some servers do not say that they cut a call, and its broken arguments would pass for the model's own. */
function failureIn({ failure, calls, usage }: ProviderReply, limit: number): Failure | undefined {
  const isCut = calls.some(({ args }) => typeof args === "string") && (usage?.output ?? 0) >= limit;
  return failure ?? (isCut ? { kind: "cut", reason: "length" } : undefined);
}

function unanswered({ url }: Endpoint, { kind }: Failure, isBudgetLow: boolean, reason = ""): Problem {
  const model = `the model at ${url.origin}`;
  // The records keep no text of the provider's.
  const why = /^[\w-]{1,40}$/.test(reason) ? ` (${reason})` : "";
  if (kind === "failed")
    return new Problem("http_error", `${model} failed to answer${why}`, "run it again, or name another model");
  if (kind === "blocked")
    return new Problem(
      "http_error",
      `a filter of ${model} stopped its answer${why}`,
      "use a deployment without that filter: a blocked answer shows nothing about the app",
    );
  const remedy = isBudgetLow ? "raise live.budget.tokens" : "raise live.maxOutputTokens, or the app's own limit";
  return new Problem("http_error", `${model} ran out of tokens before its answer or its call was whole${why}`, remedy);
}

function failure(
  { name, url }: Endpoint,
  { api, model }: ProviderCall,
  { status, body }: Posted,
  tries: number,
): Problem {
  const after = tries > 1 ? `, in ${tries} tries` : "";
  const answered = `the model at ${url.origin} answered with ${status}${after}`;
  if (status === 0) {
    const remedy = `check ${name}.url and that the server is up, or raise live.timeout`;
    return new Problem("setup", `the model at ${url.origin} gave no answer (${body})${after}`, remedy);
  }
  if (status === 401 || status === 403)
    return new Problem("setup", answered, `name the variable that holds a valid key in ${name}.keyEnv`);
  if (status === 402 || status === 429)
    return new Problem("limit", answered, "check the account's limits and credit, or raise live.retries");
  if (status >= 300 && status < 400)
    return new Problem("setup", `${answered}, a redirect, which is never followed`, `put its target in ${name}.url`);
  if (status < 300 || status === 404 || status === 405) {
    const remedy = `check that ${name}.url is a base URL for the ${api} API, and that it serves ${model}`;
    return new Problem("setup", status < 300 ? `${answered}, but not as a model does` : answered, remedy);
  }
  // Some servers answer with 500 to one request that they cannot parse.
  if (status > 500) return new Problem("setup", answered, "continue with --resume once the provider is back");
  return new Problem("http_error", answered, "check that the model takes the app's request, its tools and its length");
}
