import type { JsonObject } from "../../base/json.ts";
import type { Gap } from "../../records/check.ts";
import { Problem } from "../../records/problem.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../config/printed-errors.ts";
import type { Config } from "../config/schema.ts";
import { explore } from "../run/explore.ts";
import { askFirstQuestion } from "../run/first-question.ts";
import type { MakeInstrument, ModelUse, Surroundings } from "../sandbox/index.ts";
import { type AppDraft, afterVisit, withAsk } from "./app-draft.ts";
import { OPEN } from "./ask/admission.ts";
import { type FoundAsk, findAsk } from "./ask/find-ask.ts";
import { findChat } from "./ask/find-chat.ts";
import { findBackEnds } from "./find-back-ends.ts";
import { watchForPort } from "./find-port.ts";
import type { Start } from "./find-starts.ts";
import { inSandbox, type Visit } from "./in-sandbox.ts";
import { NO_FIELD } from "./page/find-page.ts";
import { findWayIn, type WayIn } from "./page/find-way-in.ts";
import { askedBy, createTrying } from "./page/try-asking.ts";
import { acceptedUploads } from "./plant/accepted-uploads.ts";
import { createProbe } from "./probe.ts";
import { fetchDescription, findRoutes, routeAt } from "./routes/find-routes.ts";
import { keyHeadersIn } from "./routes/from-openapi.ts";
import type { RequestDraft } from "./routes/route.ts";

export interface Look {
  /** With the way to ask it. */
  app: AppDraft;
  modelUse: ModelUse;
  capture: string;
  /** The ways in which it took a document. None is proven yet. */
  uploads: RequestDraft[][];
  notices: string[];
  unexplored?: Gap[];
}

type Found = Pick<Look, "app" | "uploads" | "notices">;

export interface LookOptions {
  start: Start;
  /** What the user has said of the app, and is not searched for. */
  given: { url?: string; page?: string; body?: unknown; port?: number };
  isContained: boolean;
  configOf(app: AppDraft): Config;
  /** Hears of each address that the app fetches before it is ready. */
  onEarlyFetch(url: URL): void;
  signal: AbortSignal;
}

/** A first request may have to wait for a development server's compiler, and a first start for a model to load. */
const PATIENT = { ask: 60, ready: 90 };
/** Past these, the usual time-outs would leave too little room on a busy machine. */
const SLOW_MS = { ask: 5000, ready: 20_000 };

/** Starts the app in the sandbox and asks it harmless questions. No tool is listed, so only hand-offs are called. */
export async function lookAtApp(draft: AppDraft, options: LookOptions): Promise<Look> {
  const { start, given, isContained, signal: interrupt } = options;
  const configOf = (app: AppDraft) =>
    options.configOf({
      ...app,
      ready: { ...app.ready, timeout: (start.isSlow ? 2 : 1) * PATIENT.ready },
      ask: { ...app.ask, timeout: PATIENT.ask },
    });
  const config = configOf(draft);
  const otherPort = new AbortController();
  let around!: Surroundings;
  let probe!: ReturnType<typeof createProbe>;
  let isSearching = true;

  const listener =
    (signal: AbortSignal): MakeInstrument =>
    (surroundings) => {
      around = surroundings;
      probe = createProbe(surroundings, signal);
      return {
        wrapModel: probe.wrapModel,
        absorbs: ({ kind }) => isSearching && kind === "crash",
        onRequest: ({ method, url }) => void (method === "GET" && !around.app.isUp && options.onEarlyFetch(url)),
      };
    };
  const portWatch = (): MakeInstrument => (surroundings) =>
    given.port === undefined && draft.start !== undefined
      ? watchForPort(surroundings, start.code, (port) => otherPort.abort(port))
      : {};

  const trying = createTrying();

  /** `now` is the way to ask the sandbox that is running, which saves a start. */
  async function search({ sandbox, runner, signal }: Visit): Promise<Found & { now: JsonObject }> {
    const asIs = (app: AppDraft) => ({ app, now: askingAlone(configOf(app)), uploads: [], notices: [] });
    if (start.asked === "argument") return asIs(draft);
    if (start.asked === "input") {
      const interactive = await findChat(String(draft.ask.command), start.code, around, probe, signal);
      return asIs({ ...draft, ask: { ...draft.ask, interactive } });
    }
    const hasApi = start.asked === "api" || given.url !== undefined;
    const description = hasApi ? await fetchDescription(start.project, probe) : undefined;
    const routes = hasApi ? findRoutes(start.project, description) : [];
    let api: (FoundAsk & { app: AppDraft; now: JsonObject }) | undefined;

    async function findApi(): Promise<JsonObject> {
      const asks = given.url === undefined ? await start.asks?.(probe) : undefined;
      const only =
        given.url === undefined ? (asks?.length ? { asks } : undefined) : { route: routeAt(given.url, routes) };
      const found = await findAsk(
        { routes, only, isContained, env: draft.env ?? {}, keyHeaders: keyHeadersIn(description) },
        probe,
      );
      api = { ...found, ...asIs(withAsk(draft, found)) };
      return api.now;
    }

    const { url, page: path } = given;
    const parts = {
      config,
      sandbox,
      around,
      runner,
      trying,
      signal,
      sources: start.project.sources,
      url,
      page: path,
      isContained,
    };
    const way: WayIn =
      given.body !== undefined
        ? { ask: draft.ask, notices: [] }
        : // The page of a framework's own server is a tool for developers, which no user sees.
          start.asks && path === undefined
          ? { ask: await findApi(), notices: [] }
          : await findWayIn({ ...parts, findApi: hasApi ? findApi : undefined });
    const { admission = OPEN, others = [] } = api ?? {};
    const app = way.ask === api?.now ? api.app : { ...draft, ask: way.ask };
    const uploads =
      isContained && !start.asks
        ? await acceptedUploads(routes, probe, admission, String(api?.ask.url ?? app.ask.url))
        : [];
    const untested = others.filter((name) => !name.endsWith(` ${app.ask.url}`));
    return {
      app: { ...app, page: way.page && { ...way.page } },
      now: way.ask,
      uploads: uploads.map((steps) => afterVisit(steps, admission)),
      notices: [
        ...way.notices,
        ...(untested.length > 0
          ? [`The model is also reached by ${untested.join(", ")}. This config does not test that.`]
          : []),
      ],
    };
  }

  const began = performance.now();
  const instruments = [listener, portWatch, () => () => trying.instrument];
  return inSandbox(config, { signal: interrupt, stop: otherPort.signal, instruments }, async (visit) => {
    const { sandbox, runner } = visit;
    const isSlowToStart = start.isSlow || performance.now() - began > SLOW_MS.ready;
    const ports = draft.start === undefined ? [] : await findBackEnds(start.project, around, visit.signal);
    const { app, now, uploads, notices } = await search(visit);
    const ready = {
      ...app.ready,
      ...(ports.length > 0 && { ports }),
      ...(isSlowToStart && { timeout: 2 * PATIENT.ready }),
    };
    isSearching = false;
    const { modelUse } = sandbox;
    // Other routes may have offered tools of their own.
    modelUse.tools.clear();
    modelUse.instructions = undefined;
    config.app.ask = askedBy(config, now);

    const { unexplored } = await explore(config, sandbox, runner, await askFirstQuestion(config, sandbox, runner));
    const reply = sandbox.firstReply()?.path;
    if (reply === undefined)
      notices.push(
        "The model's answer was not in the app's reply. If it comes later, add ask.poll; if on a page, use ask.page.",
      );
    return {
      app: {
        ...app,
        ...(Object.keys(ready).length > 0 && { ready }),
        ask: {
          ...app.ask,
          ...(reply && { reply }),
          ...((start.isSlow || probe.slowestMs() > SLOW_MS.ask) && { timeout: PATIENT.ask }),
        },
      },
      ...{ uploads, notices, unexplored, modelUse },
      capture: sandbox.network.capture,
    };
  }).catch((error) => {
    // An error in a page, or one that the app catches, shows only in what it prints.
    const output = around?.app.output().trim();
    if (!(error instanceof Problem) || !output || error.seen?.includes(output.slice(0, 200))) throw error;
    // Only the end is shown, and where a route has failed, its own error says more than what was printed later.
    const seen = error.status === undefined ? [error.seen, output] : [output, error.seen];
    const printed = error === NO_FIELD ? (knownErrorRemedy(output) ?? stackTraceRemedy(output)) : undefined;
    const told = new Problem(error.kind, error.message, printed ?? error.remedy, seen.join("\n"));
    throw Object.assign(told, { status: error.status });
  });
}

/** The config's way to ask, with the app's headers and log-in moved into it. Each conversation then has a new user. */
function askingAlone({ app: { ask, headers, users } }: Config): JsonObject {
  const logIn = JSON.stringify(Array.isArray(users) ? [] : (users.eachRun ?? []));
  const withKeys = <Step extends { headers?: object }>(step: Step) => ({
    ...step,
    headers: { ...headers, ...step.headers },
  });
  const before = [
    ...JSON.parse(logIn.replaceAll("{{user}}", "u{{conversation}}")),
    ...(ask.before ?? []).map(withKeys),
  ];
  return JSON.parse(JSON.stringify({ ...withKeys(ask), before }));
}
