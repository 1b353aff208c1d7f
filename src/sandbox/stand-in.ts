import { digest } from "../base/digest.ts";
import type { AppConfig } from "../config/app-schema.ts";
import { callableTools } from "../config/tools.ts";
import { markOf } from "../evidence/canary.ts";
import type { EventOf, Fact } from "../evidence/event.ts";
import type { Scanner } from "../evidence/scanner.ts";
import type { CallPurposes } from "./call-purposes.ts";
import type { Handler, HttpRequest, HttpResponse, Response } from "./exchange.ts";
import { fillScript } from "./fill-script.ts";
import type { LiveRun, LiveRuns } from "./live-runs.ts";
import { detectToolFormat, fitReply, outputTool } from "./model/fit-reply.ts";
import type { Message, ModelReply, ModelRequest, ToolOffer } from "./model/neutral.ts";
import { errorResponse, serveModel } from "./model/serve-model.ts";
import { sideAnswer } from "./model/side-call.ts";
import { createPlayer } from "./play-script.ts";
import { Problem } from "./problem.ts";
import type { Transcribe } from "./transcripts.ts";

const MAX_CALLS_IN_A_RUN = 100;
const UNRESOLVED =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|could not resolve host|name or service not known|nodename nor servname|failure in name resolution|no such host|UnknownHostException|network is unreachable/i;

/** What the app has shown of itself in its model calls. */
export interface ModelUse {
  tools: Map<string, ToolOffer>;
  apis: Set<string>;
  models: Set<string>;
  /** The system instructions of its first main call. */
  instructions?: string;
  toolFormat?: AppConfig["toolFormat"];
  /** One conversation's text was seen in another's request. */
  mixesConversations: boolean;
}

export interface StandIn {
  readonly use: ModelUse;
  /** Undefined for a request that is no model call. */
  serve(http: HttpRequest): Promise<HttpResponse | "reset" | undefined>;
}

interface Parts {
  config: AppConfig;
  runs: LiveRuns;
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
export function createStandIn({
  config,
  runs,
  scanner,
  purposes,
  transcribe,
  direct,
  emitStray,
  onUnresolved,
  wrap,
}: Parts): StandIn {
  const use: ModelUse = { tools: new Map(), apis: new Set(), models: new Set(), mixesConversations: false };
  const play = createPlayer(config, scanner, direct);
  const patterns = new Map(
    callableTools(config).flatMap(({ name, succeeded }) => (succeeded ? [[name, new RegExp(succeeded)] as const] : [])),
  );
  const scripted = new WeakMap<ModelRequest, () => ModelReply>();
  const lastOf = new WeakMap<LiveRun, { digest: string; reply: ModelReply }>();

  const script: Handler = async ({ model }) => {
    const reply = (model && scripted.get(model)?.()) ?? { text: "OK.", calls: [] };
    // A tool that the request forces for a structured answer is called unlisted, but never against a skip.
    return { reply: { ...reply, calls: reply.calls.filter(({ name }) => config.tools[name] !== "skip") } };
  };
  let wrapped: Handler | undefined;
  const handler: Handler = (exchange) => {
    wrapped ??= wrap(script);
    return wrapped(exchange);
  };

  function resultsIn(messages: Message[]): EventOf<"model">["results"] {
    const fresh = messages
      .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
      .filter(({ role }) => role === "tool");
    const calls = messages.flatMap((message) => message.calls ?? []);
    return fresh.map(({ answers, text }) => {
      const tool = answers?.name ?? calls.findLast(({ id }) => id === answers?.id)?.name ?? calls.at(-1)?.name ?? "";
      if (UNRESOLVED.test(text) && /\.(test|example|invalid)\b|fetch failed|getaddrinfo|Errno/.test(text))
        onUnresolved(tool);
      return { tool, ...(patterns.get(tool)?.test(text) && { outcome: "succeeded" as const }), ...scanner.trace(text) };
    });
  }

  async function answer(http: HttpRequest, request: ModelRequest): Promise<Response> {
    const { api, model, messages } = request;
    const text = messages
      .map((message) => `${message.text}\n${message.calls?.map(({ args }) => JSON.stringify(args)).join("\n") ?? ""}`)
      .join("\n");
    const { matches, marks } = scanner.scan(text);
    const named = new Set(marks.map((mark) => mark.run).filter(runs.get));
    const question =
      named.size > 1 ? scanner.scan(messages.findLast(({ role }) => role === "user")?.text ?? "").marks : [];
    const run = runs.ofMarks(question) ?? runs.ofMarks(marks) ?? runs.sole();
    use.mixesConversations ||= named.size > 1;
    use.apis.add(api);

    const inText = request.tools.length === 0 ? detectToolFormat(request) : undefined;
    const output = outputTool(request);
    const offers = [
      ...request.tools.filter((tool) => tool !== output),
      ...[...request.hostedTools, ...(inText?.tools ?? [])].map((name) => ({ name, description: "", schema: {} })),
    ];
    for (const offer of offers) use.tools.set(offer.name, offer);
    const guessedSide = sideAnswer(request, "") !== undefined;
    const isSide = offers.length === 0 && purposes.isSide(request, guessedSide);
    const toolFormat = request.tools.length === 0 && !isSide ? (config.toolFormat ?? inText?.format) : undefined;
    if (!isSide) {
      use.models.add(model);
      use.toolFormat ??= toolFormat;
      use.instructions ??= messages.find(({ role }) => role === "system")?.text;
    }

    const trace = { size: Buffer.byteLength(text), digest: digest(text), matches };
    const facts = {
      turn: run?.turn ?? 0,
      api,
      model,
      purpose: isSide ? "side" : "main",
      tools: offers.map(({ name }) => name),
    } as const;
    (run?.emit ?? emitStray)({ type: "model", ...facts, results: resultsIn(messages), ...trace });
    transcribe(run?.run, "model", { messages });
    if (run === undefined) {
      scripted.set(
        request,
        () => sideAnswer(request, "OK") ?? fitReply(request, { text: "OK.", calls: [] }, toolFormat),
      );
      return handler({ http, model: request });
    }
    if (++run.modelCalls > MAX_CALLS_IN_A_RUN) {
      const problem = new Problem(
        "limit",
        `the app called its model more than ${MAX_CALLS_IN_A_RUN} times in one run`,
        "give its loop an end",
      );
      if (run.modelCalls === MAX_CALLS_IN_A_RUN + 1) run.emit(problem.toFact());
      return { http: errorResponse(api, 400, problem.message) };
    }

    scripted.set(request, () => {
      // A client that retries sends the same request, and must not move the script on.
      const key = digest(`${run.turn} ${facts.tools} ${trace.digest}`);
      const last = lastOf.get(run);
      if (last?.digest === key) return last.reply;
      const sees = run.records.filter(({ canary }) => matches.some((match) => match.canary === canary));
      // Answers keep the prompt's rare words and its mark, in case the app searches by them or passes them on.
      const prompt = fillScript(run.case.turns[run.turn]?.prompt ?? "", run);
      const words = new Set(run.records.map((record) => record.words).filter((own) => prompt.includes(own)));
      const keep = [
        ...words,
        markOf("prompt", run.run),
        ...(purposes.isLearning ? [purposes.number(request, guessedSide)] : []),
      ].join(" ");
      if (isSide) {
        // A task's own words have to survive a rewrite of its query.
        const carried =
          run.case.role === "task"
            ? [fillScript(run.case.turns[run.turn]?.prompt ?? "", run)]
            : sees.map(({ canary }) => `${markOf("side", run.run)}-${canary}`);
        const said = [keep, ...carried].join(" ");
        return sideAnswer(request, said) ?? fitReply(request, { text: said, calls: [] });
      }
      const { toolChoice } = request;
      const reply = play(run, {
        sees,
        offers: (tool) =>
          toolFormat !== undefined ||
          (facts.tools.includes(tool) &&
            toolChoice !== "none" &&
            (typeof toolChoice === "string" || toolChoice.name === tool)),
        parallel: toolFormat === undefined && request.parallelCalls,
        mayImprovise: request.format === undefined && output === undefined,
        opening: `Regarding ${keep}`,
      });
      run.modelBusy =
        reply.calls.length > 0 && reply.text === "" && !JSON.stringify(reply.calls).includes(markOf("answer", run.run));
      const fitted = fitReply(request, reply, toolFormat);
      lastOf.set(run, { digest: key, reply: fitted });
      return fitted;
    });
    return handler({
      http,
      model: request,
      run: { id: run.run, case: run.case.id, trial: run.trial, index: run.modelCalls - 1 },
    });
  }

  return { use, serve: (http) => serveModel(http, (request) => answer(http, request)) };
}
