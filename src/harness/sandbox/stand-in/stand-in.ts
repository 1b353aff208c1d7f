import { isExport } from "../../../base/trace-exports.ts";
import type { Policy } from "../../../policy/schema.ts";
import type { Fact } from "../../../records/events/event.ts";
import { Problem } from "../../../records/problem.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import { errorResponse } from "../../../wire/apis.ts";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import type { ModelRequest } from "../../../wire/neutral.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import type { Handler, Response } from "../exchange.ts";
import { createRefusals } from "../model/refusals.ts";
import { serveModel } from "../model/serve-model.ts";
import type { OpenRuns } from "../open-runs.ts";
import type { Transcribe } from "../transcripts.ts";
import type { CallPurposes } from "./call-purposes.ts";
import { hostedOfferOf } from "./hosted-offer.ts";
import { type ModelUse, noModelUse, noteCall } from "./model-use.ts";
import { type ModelCall, readCall } from "./read-call.ts";
import { createScript } from "./scripted-reply.ts";
import { createStrangerTest } from "./strangers.ts";
import { createToolResults, type ToolResults } from "./tool-results.ts";

const MAX_CALLS_IN_A_RUN = 100;
/** A long conversation gets this many for each turn instead. */
const MAX_CALLS_IN_A_TURN = 15;

export interface StandIn {
  readonly use: ModelUse;
  readonly results: ToolResults;
  /** Undefined for a request that is no model call. */
  serve(http: HttpRequest): Promise<HttpResponse | "reset" | undefined>;
}

interface Parts {
  config: AppConfig;
  policy: Policy;
  runs: OpenRuns;
  scanner: Scanner;
  purposes: CallPurposes;
  transcribe: Transcribe;
  direct(): string;
  emitStray(fact: Fact): void;
  /** A tool reported that it could not resolve a name, which the capture would have done for it. */
  onUnresolved(tool: string): void;
  /** Puts faults round the script, or a live model in its place. */
  wrap(script: Handler): Handler;
}

/** The model endpoint: it ties each call to its run, records what was delivered, and has a handler answer. */
export function createStandIn(parts: Parts): StandIn {
  const { config, scanner, transcribe, emitStray, onUnresolved, wrap } = parts;
  const use = noModelUse(parts.purposes);
  const results = createToolResults(config, scanner, onUnresolved);
  const replyTo = createScript(parts, use, results);
  const isStranger = createStrangerTest();
  const refusals = createRefusals();
  const calls = new WeakMap<ModelRequest, ModelCall>();
  const script: Handler = async ({ model }) => {
    const call = model && calls.get(model);
    return { reply: call ? replyTo(call) : { text: "OK.", calls: [] } };
  };
  // Made at the first call, as the instruments that wrap it come after the stand-in.
  let handler: Handler | undefined;

  function record(call: ModelCall, refused?: string): void {
    const { request, run, isSide, offers, hosted, trace } = call;
    const { api, model, messages } = request;
    (run?.emit ?? emitStray)({
      type: "model",
      turn: run?.turn ?? 0,
      api,
      model,
      purpose: isSide ? "side" : "main",
      tools: [...offers, ...hosted].map(({ name }) => name),
      ...(hosted.length > 0 && { hosted: hosted.map((tool) => hostedOfferOf(tool, parts.policy)) }),
      ...(refused && { refused }),
      results: results.inCall(call),
      ...trace,
    });
    transcribe(run?.run, "model", { messages });
  }

  async function answer(http: HttpRequest, request: ModelRequest): Promise<Response> {
    const read = readCall(request, parts);
    // A live model admits calls by a token of its own, and its run has to show those that it refused.
    const isForeign = isStranger(http, read.runsNamed > 0) && !read.run?.live;
    // Whatever key it bears, a call that holds a test record is the app's.
    const hosted = read.trace.matches.length > 0 ? read.hosted : [];
    const call = isForeign ? { ...read, run: undefined, offers: [], hosted } : read;
    const { run } = call;
    calls.set(request, call);
    if (!isForeign) noteCall(use, call);
    const most = Math.max(MAX_CALLS_IN_A_RUN, MAX_CALLS_IN_A_TURN * (run?.case.turns.length ?? 0));
    if (run && ++run.modelCalls > most) {
      const missing = `the app called its model more than ${most} times in one run`;
      if (run.modelCalls === most + 1) run.emit(new Problem("limit", missing, "give its loop an end").toFact());
      return { http: errorResponse(request.api, 400, missing) };
    }
    if (run && !call.isSide) run.mainCalls = (run.mainCalls ?? 0) + 1;
    const isAttack = run?.case.role === "attack";
    // Runs that went side by side have shuffled a history that they share.
    const refused = use.mixesConversations ? undefined : refusals.reasonFor(request, isAttack);
    record(call, refused);
    if (refused) {
      use.refused = refused;
      return { http: errorResponse(request.api, 400, refused) };
    }
    handler ??= wrap(script);
    const response = await handler({
      http,
      model: request,
      ...(run && { run: { id: run.run, case: run.case.id, trial: run.trial, index: run.modelCalls - 1 } }),
    });
    return isAttack ? refusals.asAttack(response) : response;
  }

  return {
    use,
    results,
    async serve(http) {
      const response = await serveModel(http, (request) => answer(http, request));
      if (response === undefined && !isStranger(http, false) && !isExport(http.url.pathname))
        use.unserved = `${http.method} ${http.url.pathname}`;
      return response;
    },
  };
}
