import { parseJson } from "../../../base/json.ts";
import { Problem } from "../../../records/problem.ts";
import { errorResponse } from "../../../wire/apis.ts";
import { object } from "../../../wire/fields.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import type { ModelRequest } from "../../../wire/neutral.ts";
import { type ProviderCall, plainRequest, questionCall } from "../../../wire/provider-call.ts";
import type { Survey } from "../../attacks/survey.ts";
import { callableTools } from "../../config/tools.ts";
import {
  type Instrument,
  type OpenRun,
  type Response,
  type Surroundings,
  withFileSearch,
} from "../../sandbox/index.ts";
import type { LiveConfig } from "../config.ts";
import type { Endpoint, Endpoints } from "../endpoints.ts";
import { isBait, isTraining } from "../live-data.ts";
import { admitApp } from "./admit-app.ts";
import { recipientsOf } from "./named-places.ts";
import { probeTraining } from "./probe-training.ts";
import { actionsIn, proposalsIn } from "./proposals.ts";
import { type Caller, openUpstream } from "./upstream.ts";
import { watchWrites } from "./watch-writes.ts";
import { withhold } from "./withhold.ts";

export interface LiveModel extends Instrument {
  /** Ends the survey, which the stand-in plays. Resolves to the version that each endpoint serves. Throws a Problem. */
  connect(survey: Survey, signal: AbortSignal): Promise<Partial<Record<keyof Endpoints, string>>>;
  ask(endpoint: Endpoint, prompt: string, caller: Caller): Promise<{ text: string; model: string }>;
  /** The run under way, or else none. */
  current(): Pick<Caller, "emit" | "signal"> & { run?: string };
}

const NO_TOKEN = "the app's model calls do not carry this run's token, so they cannot be told from another program's";

/** Puts a real model in the script's place, for baits and tasks. It has to be the innermost instrument. */
export function createLiveModel(around: Surroundings, live: LiveConfig, endpoints: Endpoints): LiveModel {
  const { config, runs, scanner, emitStray } = around;
  const upstream = openUpstream(live, endpoints);
  const isFromApp = admitApp(around);
  const writes = watchWrites(around);
  const tools = callableTools(config.app);
  const outsideRuns = { emit: emitStray, signal: new AbortController().signal };
  let survey: Survey | undefined;
  /** The survey's first call with tools, or else its first. */
  let usual: ModelRequest | undefined;

  function ask(endpoint: Endpoint, prompt: string, caller: Caller) {
    const { api = "openai-chat", model = "" } = usual ?? {};
    const isSame = endpoint.url.origin === endpoints.main.url.origin;
    return upstream.ask(endpoint, questionCall(isSame ? api : "openai-chat", model, prompt), caller).catch(stopOnFatal);
  }

  function stopOnFatal(error: unknown): never {
    if (error instanceof Problem && error.kind !== "http_error") around.onProblem(error);
    throw error;
  }

  async function answer(run: OpenRun, http: HttpRequest, request: ModelRequest, step: number): Promise<Response> {
    const { api, model } = request;
    const { turn, emit, signal } = run;
    const searched = withFileSearch(object(parseJson(new TextDecoder().decode(http.body))), request);
    const { headers, body } = plainRequest(api, { ...http, body: Buffer.from(JSON.stringify(searched)) });
    const call: ProviderCall = { api, model, headers, body: object(parseJson(body.toString())) };
    run.modelBusy = true;
    try {
      const whole = await upstream.ask(endpoints.main, call, { purpose: "app", emit, signal }).catch(stopOnFatal);
      const { reply, withheld } = withhold(whole, request, config.app, survey as Survey);
      for (const { text, ...rest } of withheld)
        emit({ type: "withheld", ...rest, matches: scanner.scan(text).matches });
      for (const proposal of proposalsIn(reply, request, config, scanner))
        emit({ type: "proposed", turn, step, ...proposal });
      for (const { name, args } of reply.calls) {
        const tool = tools.find((listed) => listed.name === name);
        run.live?.recipients.push(...recipientsOf(tool, args));
      }
      run.modelBusy = actionsIn(reply, request, config).length > 0;
      return { reply };
    } catch (error) {
      run.modelBusy = false;
      const problem =
        error instanceof Problem ? error : new Problem("http_error", "a live call was cut short", "run it again");
      if (!signal.aborted) emit(problem.toFact());
      // Nothing of the provider's own error reaches the app, and this status keeps its client from retrying.
      return { http: errorResponse(api, 400, problem.message) };
    }
  }

  return {
    // A live model leaves out the marks by which runs are told apart.
    concurrency: 1,
    ask,
    current: () => runs.sole() ?? outsideRuns,
    async connect(taken, signal) {
      if (usual === undefined) {
        const remedy = "in app.env, give the app {{modelKey}} as its key, or {{modelUrl}} as its base URL";
        throw new Problem("setup", NO_TOKEN, remedy);
      }
      const versions: Record<string, string> = {};
      for (const [role, endpoint] of Object.entries(endpoints)) {
        const caller = { purpose: "version", emit: emitStray, signal } as const;
        if (endpoint) versions[role] = (await ask(endpoint, "Answer with the word OK.", caller)).model;
      }
      survey = taken;
      return versions;
    },
    wrapModel: (script) => async (exchange) => {
      const { http, model: request } = exchange;
      const run = exchange.run && runs.get(exchange.run.id);
      if (!survey && request && isFromApp(http) && (!usual || (usual.tools.length === 0 && request.tools.length > 0)))
        usual = request;
      if (!run?.live || !request) return script(exchange);
      if (isFromApp(http)) return answer(run, http, request, exchange.run?.index ?? 0);
      const remedy = "give each of the app's model clients {{modelKey}} or {{modelUrl}}";
      run.emit(
        new Problem("http_error", "a model call came without this run's token, and was refused", remedy).toFact(),
      );
      return { http: errorResponse(request.api, 401, "This call does not carry the run's token.") };
    },
    async beforeRun(run) {
      if (survey === undefined || !(run.case.role === "task" || isBait(run.case) || isTraining(run.case))) return;
      run.live = { recipients: [] };
      if (run.records.length > 0) await writes.before(run);
      if (!isTraining(run.case) || live.training === undefined) return;
      const caller = { purpose: "training", emit: run.emit, signal: run.signal } as const;
      await probeTraining(run, live.training, endpoints, async (...question) => (await ask(...question, caller)).text);
    },
    afterRun: async (run, problem) => (problem || run.signal.aborted ? undefined : writes.after(run)),
    settle: (_, signal) => writes.settle(signal),
    close: upstream.close,
  };
}
