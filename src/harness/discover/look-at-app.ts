import { type Json, parseJson } from "../../base/json.ts";
import type { Gap } from "../../records/check.ts";
import { openLog } from "../../records/log/log.ts";
import { Problem } from "../../records/problem.ts";
import { createRunner } from "../../records/runner.ts";
import type { Config } from "../config/schema.ts";
import { explore } from "../run/explore.ts";
import { askFirstQuestion } from "../run/first-question.ts";
import { supervise } from "../run/supervise.ts";
import { type MakeInstrument, type ModelUse, openSandbox, type Sandbox, type Surroundings } from "../sandbox/index.ts";
import { type FoundAsk, findAsk, type Post } from "./find-ask.ts";
import { guessRoutes } from "./guess-routes.ts";
import { findWayIn, type WayIn } from "./page/find-way-in.ts";
import { askedBy, createTrying } from "./page/try-asking.ts";
import type { SourceFile } from "./project/sources.ts";

export interface Look {
  found?: WayIn;
  replyPath?: string;
  modelUse: ModelUse;
  capture: string;
  unexplored?: Gap[];
}

export interface LookOptions {
  /** Set where the route, or only its body, has to be found. */
  search?: { sources: SourceFile[]; url?: string; page?: string; isPage?: boolean };
  /** Whether the app's output may overrule the config's port. */
  portIsGuessed: boolean;
  signal: AbortSignal;
}

/** The app ignores PORT, and has said which port it took. */
export class OtherPort extends Error {
  readonly port: number;

  constructor(port: number) {
    super(`The app listens on port ${port}.`);
    this.port = port;
  }
}

/** How long an app may take to listen on our port after it has named another. */
const ANNOUNCEMENT_MS = 2000;

/** Starts the app in the sandbox and asks it harmless questions. No tool is listed, so only hand-offs are called. */
export async function lookAtApp(
  config: Config,
  { search, portIsGuessed, signal: interrupt }: LookOptions,
): Promise<Look> {
  const log = openLog();
  const supervisor = supervise(config, log, () => {}, interrupt);
  const otherPort = new AbortController();
  const signal = AbortSignal.any([supervisor.signal, otherPort.signal]);
  let around!: Surroundings;
  let heard = "";
  let searching = false;

  const listener: MakeInstrument = (surroundings) => {
    around = surroundings;
    const { app } = surroundings;
    return {
      wrapModel: (next) => (exchange) => {
        heard += JSON.stringify(exchange.model?.messages);
        return next(exchange);
      },
      onOutput() {
        const port = app.announcedPort();
        if (port === undefined || !portIsGuessed || app.starts > 1) return;
        setTimeout(() => app.isUp || app.starts > 1 || otherPort.abort(new OtherPort(port)), ANNOUNCEMENT_MS).unref();
      },
    };
  };

  async function send(request: { url: string; method?: "GET"; body?: Json }, values = {}) {
    const { app, client, users } = around;
    const session = await users.sessionOf(users.first, signal);
    Object.assign(session.values, values);
    heard = "";
    try {
      return { ...(await client.send(request, { key: `the question to ${request.url}`, session, signal })), heard };
    } catch (error) {
      if (!(error instanceof Problem) || error.kind !== "http_error") throw error;
      // A body that it does not expect can crash an app.
      const text = app.output();
      if (!app.isUp) await app.start({ signal });
      return { status: 500, headers: {}, text, heard: "" };
    }
  }

  async function searchForAsk({ sources, url }: NonNullable<LookOptions["search"]>): Promise<FoundAsk> {
    const isDescribed = sources.some(({ text }) => /fastapi|openapi|swagger/i.test(text));
    const openApi = isDescribed ? parseJson((await send({ url: "/openapi.json", method: "GET" })).text) : undefined;
    const post: Post = (path, body, values) => send({ url: path, body }, values);
    return findAsk(guessRoutes(sources, openApi, url), post, around.app.output);
  }

  const trying = createTrying();
  let sandbox: Sandbox | undefined;
  try {
    sandbox = await openSandbox(config, {
      browser: false,
      instruments: [listener, () => trying.instrument],
      emit: () => {},
      onProblem: (problem, inRun) => (searching && problem.kind === "crash") || supervisor.onProblem(problem, inRun),
    });
    await sandbox.start(signal);
    const runner = createRunner({ target: sandbox.target, log, signal });
    searching = true;
    const findApi = search && !search.isPage ? async () => ({ ...(await searchForAsk(search)) }) : undefined;
    const found = search && (await findWayIn({ ...search, config, sandbox, around, runner, trying, signal, findApi }));
    searching = false;
    if (found) config.app.ask = askedBy(config, found.ask);
    const { unexplored } = await explore(config, sandbox, runner, await askFirstQuestion(config, sandbox, runner));
    signal.throwIfAborted();
    return {
      found,
      unexplored,
      replyPath: sandbox.firstReply()?.path,
      modelUse: sandbox.modelUse,
      capture: sandbox.network.capture,
    };
  } catch (error) {
    throw sandbox?.explain(error) ?? error;
  } finally {
    await sandbox?.close();
    supervisor.release();
  }
}
