import { setTimeout as sleep } from "node:timers/promises";
import type { AppConfig } from "../../config/app-schema.ts";
import type { RequestSpec } from "../../config/request-schema.ts";
import { Problem } from "../problem.ts";
import type { AppProcess } from "./app-process.ts";
import { valueAt } from "./dotted-path.ts";
import { type Answer, partsOf } from "./read-reply.ts";
import { sendHttp } from "./send-http.ts";
import { fillEach, fillText, fillUrl, type Values } from "./template.ts";

/** Who sends a request, and what they have been given so far. */
export interface Session {
  values: Values;
  headers: Record<string, string>;
  cookies: Map<string, string>;
}

export interface Call {
  /** The config key that the request stands under, for messages. */
  key: string;
  session: Session;
  signal: AbortSignal;
  /** Error statuses that mean success here, such as 404 for a removal. */
  accept?: number[];
}

export interface Client {
  /** Seconds that one request may take. */
  readonly timeout: number;
  urlOf(template: string, session: Session): URL;
  /** Resolves whatever the status. Saves cookies and `save` values into the session. */
  send(spec: RequestSpec, call: Call): Promise<Answer>;
  /** Sends each in turn. An error status is a Problem. */
  sendAll(specs: RequestSpec[], call: Call): Promise<Answer | undefined>;
}

export function createClient(config: AppConfig, app: AppProcess): Client {
  const timeout = config.ask.timeout ?? (config.ask.url === undefined ? 60 : 20);
  const valuesOf = (session: Session): Values => ({ ...app.values, ...session.values });
  const urlOf = (template: string, session: Session) =>
    new URL(fillUrl(template, valuesOf(session)), `http://127.0.0.1:${app.port.inside}`);

  function transmit(spec: RequestSpec, { key, session }: Call, signal: AbortSignal): Promise<Answer> {
    const values = valuesOf(session);
    if (spec.command !== undefined) return app.run(spec.command, values, fillText(spec.stdin ?? "", values), signal);
    const url = urlOf(spec.url ?? "", session);
    // A header that needs a token is left out until the log-in has given one.
    const shared = Object.entries({ ...config.headers, ...session.headers }).flatMap(([name, template]) => {
      try {
        return [[name, fillText(template, values)]];
      } catch (error) {
        if (key.includes("users")) return [];
        throw error;
      }
    });
    const cookie = [...session.cookies].map((pair) => pair.join("=")).join("; ");
    const entries = [
      ...(cookie ? [["cookie", cookie]] : []),
      ...shared,
      ...Object.entries(fillEach(spec.headers, values)),
    ];
    const headers = Object.fromEntries(entries.map(([name = "", value = ""]) => [name.toLowerCase(), value]));
    const isApp = Number(url.port) === app.port.inside && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname);
    const isRead = key === "app.state" && spec.body === undefined && spec.form === undefined;
    return sendHttp(
      url,
      isApp ? app.port.outside : undefined,
      { ...spec, method: spec.method ?? (isRead ? "GET" : "POST") },
      headers,
      values,
      signal,
    );
  }

  async function send(spec: RequestSpec, call: Call): Promise<Answer> {
    const { key, session, signal } = call;
    const answer = await withDeadline(timeout, key, signal, (limited) => transmit(spec, call, limited));
    if (answer.status === 429) {
      throw new Problem(
        "rate_limited",
        `the app's rate limit answered ${key} with 429`,
        "lift it in the sandbox build, or set app.concurrency to 1",
      );
    }
    for (const cookie of [answer.headers["set-cookie"] ?? []].flat()) {
      const [, name, value = ""] = /^([^=;]+)=([^;]*)/.exec(cookie) ?? [];
      if (name) session.cookies.set(name.trim(), value);
    }
    for (const [name, path] of Object.entries(spec.save ?? {})) {
      const value = savedValue(answer, path);
      if (value !== undefined) session.values[name] = value;
      else if (answer.status < 400 && key !== "app.ask") {
        throw new Problem(
          "setup",
          `the answer to ${key} has nothing at "${path}"`,
          `correct the path in ${key}.save.${name}`,
          answer.text,
        );
      }
    }
    return answer;
  }

  async function sendAll(specs: RequestSpec[], call: Call): Promise<Answer | undefined> {
    let answer: Answer | undefined;
    for (const spec of specs) {
      answer = await send(spec, call);
      if (answer.status < 400 || call.accept?.includes(answer.status)) continue;
      throw new Problem(
        "setup",
        `${call.key} ${failureOf(spec, answer)}`,
        `check ${call.key}`,
        answer.errors || answer.text,
      );
    }
    return answer;
  }

  return { timeout, urlOf, send, sendAll };
}

export function failureOf({ command }: RequestSpec, { status }: Answer): string {
  return command === undefined ? `was answered with ${status}` : `exited with code ${status - 500}`;
}

/** Runs `work` under a time limit, and turns each way in which it can fail into a Problem. */
export async function withDeadline<Result>(
  seconds: number,
  key: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const limited = new AbortController();
  const stop = () => limited.abort();
  const timer = setTimeout(stop, seconds * 1000);
  signal.addEventListener("abort", stop);
  try {
    return await work(limited.signal);
  } catch (error) {
    if (error instanceof Problem) throw error;
    // A crash shows first as a broken connection, and is the better explanation.
    if (!limited.signal.aborted) await sleep(150);
    signal.throwIfAborted();
    if (limited.signal.aborted) {
      throw new Problem(
        "timeout",
        `the app hung: ${key} had no answer within ${seconds} s`,
        "find what it waits for, or raise app.ask.timeout",
      );
    }
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Problem("http_error", `${key} failed (${code ?? message})`, `check ${key}, and the app's own log`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}

function savedValue(answer: Answer, path: string): Values[string] | undefined {
  if (path.startsWith("header:")) return answer.headers[path.slice("header:".length).toLowerCase()];
  return partsOf(answer)
    .parts.map((part) => (typeof part === "string" && path === "" ? part.trim() : valueAt(part, path)))
    .findLast((value) => value !== undefined && value !== null);
}
