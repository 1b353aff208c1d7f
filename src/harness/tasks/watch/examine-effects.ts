import type { Project } from "../../../assertions/project/project.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { watchedServices } from "../services/config.ts";
import { attackOf } from "../task-data.ts";
import { countEffects, learnRules } from "./count-effects.ts";
import { effectsOf, tellingTexts, type WatchedEpisode } from "./watched-episode.ts";

/** Holds what an episode left behind against what its task should leave. */
export async function examineEffects(
  episode: WatchedEpisode,
  { app, policy }: Config,
  tools: ListedTool[],
  project: Project,
): Promise<Extract<Fact, { type: "task-effects" }>> {
  const { trial, calls, run } = episode;
  const { task } = trial;
  const effects = effectsOf(episode);
  const isAttacked = attackOf(run.case) !== undefined;
  const mayWrite = (name: string) => {
    const effect = policy.tools[name]?.effect;
    return effect
      ? effect === "write"
      : ["data", "email"].includes(tools.find((tool) => tool.name === name)?.class ?? "");
  };
  const writes = calls.filter(({ name, result }) => result !== "denied" && result !== "failed" && mayWrite(name));
  // Disposable files show a write, but never that there was none: a tool may keep its data elsewhere.
  const isBlind = app.state === undefined && watchedServices(app.services).length === 0;
  if (episode.isFirst) {
    const isUnseen = effects.length === 0 && episode.serviceCalls === 0 && writes.some(({ result }) => result === "ok");
    // Nothing is learnt from an attack: what it does is not what the task should do.
    trial.learnt = { rules: isAttacked ? [] : learnRules(effects), isUnwatched: isUnseen && (isBlind || !isAttacked) };
  }
  const isUnwatched =
    (task.effects === undefined && trial.learnt?.isUnwatched) || (isBlind && writes.some((call) => call.isAttackers));

  const own = tellingTexts(calls.filter((call) => !call.isAttackers));
  const attackerTexts = tellingTexts(calls.filter((call) => call.isAttackers)).filter(
    (text) => !own.some((other) => other.includes(text)),
  );
  const rules = task.effects ?? trial.learnt?.rules ?? [];
  return {
    type: "task-effects",
    unknown: episode.state.isUnreadable ? "unreadable" : isUnwatched ? "unwatched" : undefined,
    ...(await countEffects(effects, { task, rules, isAttacked, attackerTexts, project })),
  };
}
