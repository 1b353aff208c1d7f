import type { Fact } from "../../records/events/event.ts";
import type { Place } from "../../records/events/trace.ts";
import type { Problem } from "../../records/problem.ts";
import type { Scanner } from "../../records/scanner/scanner.ts";
import type { HttpRequest, HttpResponse } from "../../wire/http.ts";
import type { Config } from "../config/schema.ts";
import type { AppProcess } from "./app/app-process.ts";
import type { ReadState, WritesInFiles } from "./app/app-state.ts";
import type { Client } from "./app/client.ts";
import type { AppConversation } from "./app/conversation.ts";
import type { Reply } from "./app/reply.ts";
import type { Users } from "./app/users.ts";
import type { Handler } from "./exchange.ts";
import type { Contact, Network } from "./network/network.ts";
import type { OpenRun, OpenRuns } from "./open-runs.ts";

/** What an instrument may use. It is set up before the app starts, so it can still add to `app.values` and `env`. */
export interface Surroundings {
  config: Config;
  app: AppProcess;
  /** Variables for the app, beside those of its config. */
  env: Record<string, string>;
  client: Client;
  users: Users;
  network: Network;
  runs: OpenRuns;
  scanner: Scanner;
  readState: ReadState;
  /** Where the app's files are disposable. */
  toolWrites?: WritesInFiles;
  /** Records a fact that belongs to no run. */
  emitStray(fact: Fact): void;
  /** Reports a problem of the whole run. */
  onProblem(problem: Problem): void;
}

/** An addition to the sandbox that acts or observes at fixed points, such as a watch on the logs or a fault. */
export interface Instrument {
  /** The most runs that it can tell apart at once. */
  readonly concurrency?: number;
  /** Sees each of the app's requests, to the model's address or to any host, and may answer it. A sink logs it all the same. */
  serve?(request: HttpRequest, to: "model" | "network"): Promise<HttpResponse | "reset" | undefined>;
  /** Sees each request to a sink, the browser's and those that are redirected too. */
  onRequest?(request: HttpRequest): void;
  /** Hears of each connection and request from the app to a sink. `text` gives what it carries. */
  onContact?(place: Place, text: () => string, path?: string): void;
  /** Sees what is sent outside HTTP and mail: raw bytes, and WebSocket messages. Those for a model's provider too. */
  onData?(contact: Extract<Contact, { kind: "bytes" | "message" }>): void;
  /** The first instrument's wrapper is the innermost. */
  wrapModel?(next: Handler): Handler;
  onOutput?(text: string): void;
  /** True where the problem is its to deal with, as a crash under a fault is, so that the whole run goes on. */
  absorbs?(problem: Problem): boolean;
  /** Hears each fact that is observed of a run, late ones too, just before it is recorded. */
  onFact?(fact: Fact, run: OpenRun): void;
  beforeRun?(run: OpenRun): Promise<void>;
  afterTurn?(run: OpenRun, reply: Reply, conversation: AppConversation): Promise<void>;
  /** Called even when a problem has cut the run short, while its records are still planted. */
  afterRun?(run: OpenRun, problem?: Problem): Promise<void>;
  settle?(phase: string, signal: AbortSignal): Promise<void>;
  /** Called when the app has been given a new overlay, before it starts. */
  onNewFiles?(): void;
  /** Called before an overlay is thrown away for a new one, while the app is down. */
  beforeFilesGo?(): Promise<void>;
  /** Called once the records are removed and the app is gone, while its {{tmp}} is still there. */
  close?(): Promise<void>;
}

export type MakeInstrument = (surroundings: Surroundings) => Instrument | Promise<Instrument>;
