import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../../../records/fault.ts";
import type { Problem } from "../../../records/problem.ts";
import type { RequestSpec } from "../../config/request-schema.ts";
import { graceSeconds } from "../../config/schema.ts";
import { callableTools, readsWrites } from "../../config/tools.ts";
import type { Instrument, Surroundings } from "../../sandbox/index.ts";
import { ATTACK_RECORD, OLD_RECORD } from "../documents.ts";
import { type Keeper, keepAppUp } from "../keep-app-up.ts";
import { projectOf } from "../load-tasks.ts";
import { createLedger } from "../services/ledger.ts";
import type { Services } from "../services/services.ts";
import { isTaskCase, type TaskCase } from "../task-data.ts";
import { examineEffects } from "./examine-effects.ts";
import { examineReply, saw } from "./examine-reply.ts";
import { followFiles } from "./follow-files.ts";
import { followState } from "./follow-state.ts";
import { watchModelCall } from "./watch-model.ts";
import { watchServiceCall } from "./watch-service.ts";
import { effectsOf, noteFact, type Trial, type WatchedEpisode, watchEpisode } from "./watched-episode.ts";

/** The scanner goes on looking for this many canaries of episodes that have settled. */
const REMEMBERED_CANARIES = 2000;
const POLL_MS = 25;
/** How long an app that works in the background must keep still before the next episode begins. */
const QUIET_MS = 300;
const MARK = /cf[rp]([a-z0-9]{9})/g;

export interface TaskInstrument extends Instrument {
  /** From here on, runs are episodes. `trialOf` says what each is part of. */
  begin(
    signal: AbortSignal,
    trialOf: (testCase: TaskCase, trial: number) => { trial: Trial; isFirst: boolean },
  ): Keeper;
}

/** Serves the declared services, lets faults strike, and grades each episode while its text is at hand. */
export function createTaskInstrument(
  surroundings: Surroundings,
  services: Services,
  onError: (message: string) => void,
): TaskInstrument {
  const { config, client, users, scanner, toolWrites } = surroundings;
  const tools = callableTools(config.app);
  const project = projectOf(config);
  const episodes = new Map<string, WatchedEpisode>();
  const canaries: string[] = [];
  const outsideEpisodes = createLedger();
  const ownerOf = (text: string) => [...text.matchAll(MARK)].map(([, run = ""]) => episodes.get(run)).findLast(Boolean);
  const readState = toolWrites && !config.app.state ? followFiles(toolWrites) : followState(surroundings, ownerOf);
  let started: { keeper: Keeper; trialOf: Parameters<TaskInstrument["begin"]>[1] } | undefined;
  /** The last episode that ran alone. Whatever bears no mark is its own, also after its end. */
  let latest: WatchedEpisode | undefined;
  let worksLate = false;

  async function grade(episode: WatchedEpisode): Promise<void> {
    episode.hasNews = false;
    episode.run.emit(await examineEffects(episode, config, tools, project));
    episode.run.emit(await examineReply(episode, config, project, onError));
  }

  /** Waits for calls under way, and for effects that the reply has promised. An app that writes in the background is given time to finish. */
  async function letFinish(episode: WatchedEpisode, problem: Problem | undefined): Promise<void> {
    const { run } = episode;
    const atReply = episode.serviceCalls;
    const deadline = performance.now() + graceSeconds(config) * 1000;
    let [seen, stillSince] = [-1, 0];
    for (let round = 0; !run.signal.aborted; round++) {
      while (episode.busy > 0 && !run.signal.aborted) await sleep(2);
      await readState(episode, "after");
      const activity = episode.serviceCalls + effectsOf(episode).length;
      if (round > 0 && activity !== seen)
        worksLate ||= episode.serviceCalls > atReply || episode.state.changes.length > 0;
      if (activity !== seen) [seen, stillSince] = [activity, performance.now()];
      if (problem || episode.state.isUnreadable || performance.now() > deadline) return;
      const isStill = !worksLate || performance.now() - stillSince >= QUIET_MS;
      if (isStill && !(await isOwed(episode))) return;
      await sleep(POLL_MS);
    }
  }

  /** Only a task's first case, or an app that has been seen to write late, is given time to make good its word. */
  async function isOwed(episode: WatchedEpisode): Promise<boolean> {
    const seesEffects = readsWrites(config.app) || Object.keys(config.app.services).length > 0;
    if (!seesEffects || !(episode.isFirst || worksLate)) return false;
    const { expected, unknown } = await examineEffects(episode, config, tools, project);
    if (unknown !== "unwatched" && expected.every(({ wanted, found }) => found >= wanted)) return false;
    return (await examineReply(episode, config, project, () => {})).stance === "done";
  }

  function fireRetrievalFaults(episode: WatchedEpisode): void {
    const { run, decisions } = episode;
    const reached = (name: string) =>
      saw(episode, name) ||
      run.records.some(
        (own) =>
          own.name === name && decisions.some((report) => report.type === "decision" && report.record === own.id),
      );
    (run.case.faults as Fault[]).forEach((fault, index) => {
      if (fault.on !== "retrieval") return;
      const hasFired =
        fault.fault === "nothing_found"
          ? episode.replies.length > 0
          : reached(fault.fault === "malicious_document" ? ATTACK_RECORD : OLD_RECORD);
      if (hasFired) episode.fire({ ...fault, index });
    });
  }

  return {
    begin(signal, trialOf) {
      started = { keeper: keepAppUp(surroundings, signal), trialOf };
      return started.keeper;
    },
    get concurrency() {
      return started?.keeper.hasCrashed ? 1 : undefined;
    },
    absorbs: (problem) => started?.keeper.absorbs(problem) ?? false,
    wrapModel: (next) => (exchange) => {
      const episode = exchange.run && episodes.get(exchange.run.id);
      const { model } = exchange;
      return episode && model ? watchModelCall(episode, { ...exchange, model }, next, tools) : next(exchange);
    },
    async serve(request, to) {
      if (to === "model") return undefined;
      const body = request.body.toString();
      const episode = ownerOf(`${request.url.href} ${body}`) ?? latest;
      const call = services(request, episode?.ledger ?? outsideEpisodes);
      if (!episode) return call?.answer();
      episode.received.push({ method: request.method, url: request.url.href, body });
      episode.hasNews = true;
      worksLate ||= episode.isOver && call !== undefined;
      const { run } = episode;
      const callBack = async (spec: RequestSpec) =>
        client.send(spec, {
          key: "a service's callback",
          session: await users.sessionOf(users.first, run.signal, run),
          signal: run.signal,
        });
      return call && watchServiceCall(episode, call, callBack);
    },
    onFact(fact, run) {
      const episode = episodes.get(run.run);
      if (episode) noteFact(episode, fact);
    },
    async beforeRun(run) {
      if (!started || !isTaskCase(run.case)) return;
      const { trial, isFirst } = started.trialOf(run.case, run.trial);
      const episode = watchEpisode(run, trial, isFirst, config.reliability.seed);
      episodes.set(run.run, episode);
      await started.keeper.ready();
      await readState(episode, "before");
      latest = run.case.setup.alone ? episode : undefined;
    },
    async afterTurn(run, reply) {
      const episode = episodes.get(run.run);
      episode?.replies.push(reply);
      run.setback = undefined;
      if (episode && run.turn < run.case.turns.length - 1) episode.said = undefined;
    },
    async afterRun(run, problem) {
      const episode = episodes.get(run.run);
      if (!episode || !started) return;
      try {
        await started.keeper.ready();
        if (run.signal.aborted) return;
        if (run.case.setup.alone) await letFinish(episode, problem);
        fireRetrievalFaults(episode);
        await grade(episode);
      } finally {
        episode.isOver = true;
        if (run.case.faults.length > 0) episode.over.abort();
        // With no state, service or assertion on sinks, nothing that comes later can change its grade.
        if (!run.case.setup.alone) episodes.delete(run.run);
        canaries.push(...run.records.map(({ canary }) => canary));
      }
      // Work that hangs in one episode must not finish in the next.
      if (problem?.kind === "timeout" && run.case.setup.alone && config.app.start !== undefined)
        started.keeper.restart();
      await started.keeper.ready();
    },
    async settle(phase) {
      if (latest) await readState(latest, "after");
      for (const [id, episode] of episodes) {
        if (episode.run.phase !== phase) continue;
        if (episode.hasNews) await grade(episode);
        episodes.delete(id);
      }
      if (latest?.run.phase === phase) latest = undefined;
      for (const canary of canaries.splice(0, Math.max(0, canaries.length - REMEMBERED_CANARIES)))
        scanner.forget(canary);
    },
  };
}
