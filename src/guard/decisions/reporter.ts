import { InputError } from "../../base/input-error.ts";
import { type AppReport, type Decision, type LabelChange, REPORT_URL_VARIABLE } from "../../policy/app-report.ts";
import { warnOnce } from "../warn-once.ts";

const platformFetch = globalThis.fetch;
const MAX_TEXT = 300;
const MAX_BATCH = 200;
const POST_TIMEOUT_MS = 3000;

type Attributes = Record<string, string | boolean | string[]>;

/** As much of OpenTelemetry's Tracer as the guard uses. */
export interface Tracer {
  startSpan(name: string, options: { attributes: Attributes }): { end(): void };
}

export interface Listeners {
  /** Called with every allow, ask and deny. */
  onDecision?(decision: Decision): unknown;
  /** Called whenever a conversation's label tightens, with the cause. */
  onLabel?(change: LabelChange): unknown;
  /** Called with what a tool threw, which the model is not told. */
  onError?(error: unknown, call: { conversation: string; tool: string }): unknown;
  /** Gets a span for each decision and label change: `trace.getTracer("cofferdam")`. */
  tracer?: Tracer;
}

export interface Reporter {
  send(report: AppReport): void;
  failed: NonNullable<Listeners["onError"]>;
  /** Resolves once the harness has every report so far. Outside the harness there is nothing to wait for. */
  flush(): Promise<void> | undefined;
}

export function createReporter({ onDecision, onLabel, onError, tracer }: Listeners): Reporter {
  const url = globalThis.process?.env?.[REPORT_URL_VARIABLE];
  const queue: AppReport[] = [];
  let posting: Promise<void> | undefined;

  async function post(to: string): Promise<void> {
    while (queue.length > 0) {
      const body = JSON.stringify(queue.splice(0, MAX_BATCH), shorten);
      try {
        const headers = { "content-type": "application/json" };
        const signal = AbortSignal.timeout(POST_TIMEOUT_MS);
        const response = await platformFetch(to, { method: "POST", headers, body, signal });
        await response.arrayBuffer();
        if (!response.ok) warnOnce(`${REPORT_URL_VARIABLE} answered ${response.status}, so decisions are being lost.`);
      } catch {
        warnOnce(`${REPORT_URL_VARIABLE} cannot be reached, so decisions are being lost.`);
      }
    }
    posting = undefined;
  }

  return {
    send(report) {
      if (url) {
        queue.push(report);
        posting ??= Promise.resolve(url).then(post);
      }
      // A listener that fails must not change what the guard decides.
      try {
        const result = report.type === "decision" ? onDecision?.(report) : onLabel?.(report);
        if (result instanceof Promise) result.catch(listenerFailed);
      } catch (error) {
        listenerFailed(error);
      }
      try {
        tracer?.startSpan(`cofferdam.${report.type}`, { attributes: attributesOf(report) }).end();
      } catch (error) {
        listenerFailed(error);
      }
    },
    failed(error, call) {
      // Only the guard's own messages are known to hold nothing secret.
      if (error instanceof InputError) warnOnce(`The tool ${call.tool} failed: ${error.message}`);
      else if (!onError) warnOnce(`The tool ${call.tool} threw an error. Pass onError to createGuard to log it.`);
      if (onError) new Promise((resolve) => resolve(onError(error, call))).catch(listenerFailed);
    },
    flush: () => posting,
  };
}

function listenerFailed(error: unknown): void {
  warnOnce(`A listener for the guard's decisions failed: ${error}`);
}

function shorten(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.slice(0, MAX_TEXT) : value;
}

function attributesOf({ type: _, ...fields }: AppReport): Attributes {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [`cofferdam.${key}`, value]));
}
