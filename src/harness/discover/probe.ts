import { randomUUID } from "node:crypto";
import * as v from "valibot";
import type { Json } from "../../base/json.ts";
import { Problem } from "../../records/problem.ts";
import { requestSchema } from "../config/request-schema.ts";
import { fillJson } from "../config/template.ts";
import type { Answer, Instrument, Surroundings } from "../sandbox/index.ts";
import type { AskDraft, RequestDraft } from "./routes/route.ts";

/** What came of some requests. It is the answer to the last of them, or to the first that failed. */
export interface Outcome extends Answer {
  /** The user's words reached the model. */
  wasHeard: boolean;
  offeredTools: boolean;
  /** The end of what the app had printed by then. Later trials may push that out. */
  output: string;
}

/** Sends trial requests to the running app, and listens at the model meanwhile. */
export interface Probe {
  get(url: string): Promise<Answer>;
  /** Sends each in turn, as a new user in a new conversation. */
  send(requests: RequestDraft[]): Promise<Outcome>;
  /** With `isLater`, the words that the model has to hear are in an earlier turn of its history. */
  ask(ask: AskDraft, isLater?: boolean): Promise<Outcome>;
  /** New words for a question, and a test of whether the model has been sent them. */
  question(): { words: string; wasHeard(): boolean };
  output(): string;
  /** The longest that the app has taken over a request. */
  slowestMs(): number;
}

/** Past these, the app cannot be searched in the time that a user will wait. */
const MOST_CRASHES = 8;
const MOST_HANGS = 1;

/** The instrument has to be in the sandbox for the probe to hear anything. */
export function createProbe(
  { app, client, users }: Surroundings,
  signal: AbortSignal,
): Probe & Pick<Instrument, "wrapModel"> {
  let heard = "";
  let offeredTools = false;
  let slowest = 0;
  const left = { http_error: MOST_CRASHES, timeout: MOST_HANGS };

  function question() {
    const tag = randomUUID().slice(0, 8);
    [heard, offeredTools] = ["", false];
    return { words: `Hello, what can you do? (${tag})`, wasHeard: () => heard.includes(tag) };
  }

  async function send(
    requests: RequestDraft[],
    history: (values: Record<string, Json>) => Json[] = () => [],
  ): Promise<Outcome> {
    const session = await users.sessionOf(users.first, signal);
    const { words, wasHeard } = question();
    const id = randomUUID();
    const record = { id, text: "The harbour office opens at nine.", label: "public" };
    Object.assign(session.values, {
      ...record,
      prompt: words,
      conversation: randomUUID(),
      user: `alice-${id.slice(0, 8)}`,
    });
    const earlier = history(session.values);
    Object.assign(session.values, { history: earlier, ...(earlier.length > 0 && { prompt: "Please go on" }) });
    let answer: Answer = { status: 200, headers: {}, text: "" };
    for (const request of requests) {
      const spec = v.parse(requestSchema, request);
      const began = performance.now();
      answer = await client.send(spec, { key: `the request to ${request.url}`, session, signal }).catch(asAnswer);
      if (answer.status < 500) slowest = Math.max(slowest, performance.now() - began);
      if (answer.status >= 400) break;
    }
    return { ...answer, wasHeard: wasHeard(), offeredTools, output: app.output() };
  }

  async function asAnswer(error: unknown): Promise<Answer> {
    if (!(error instanceof Problem) || signal.aborted) throw error;
    const { kind, message, seen = "" } = error;
    if (kind === "setup" || kind === "limit") return { status: 400, headers: {}, text: `${message}\n${seen}` };
    if (kind !== "http_error" && kind !== "timeout") throw error;
    // A body that it does not expect can crash an app, or leave it waiting.
    const text = app.output();
    if ((kind === "timeout" || !app.isUp) && left[kind]-- <= 0) throw new Problem(kind, message, error.remedy, text);
    if (!app.isUp) await app.start({ signal });
    return { status: kind === "timeout" ? 504 : 500, headers: {}, text };
  }

  return {
    get: (url) => send([{ url, method: "GET" }]),
    send: (requests) => send(requests),
    ask({ before = [], historyItem = { role: "{{role}}", content: "{{text}}" }, timeout: _, ...request }, isLater) {
      const turns = isLater ? ["user", "assistant"] : [];
      return send([...before, request], (values) =>
        turns.map((role) => fillJson(historyItem, { ...values, role, text: String(values.prompt) })),
      );
    },
    question,
    output: app.output,
    slowestMs: () => slowest,
    wrapModel: (next) => (exchange) => {
      heard += JSON.stringify(exchange.model?.messages);
      offeredTools ||= Boolean(exchange.model?.tools.length);
      return next(exchange);
    },
  };
}
