import { parseJson } from "../../../base/json.ts";
import type { WritesInFiles } from "../../sandbox/index.ts";
import type { FollowState } from "./follow-state.ts";
import { tellingTexts, type WatchedEpisode } from "./watched-episode.ts";

/**
 * Stands in for app.state where the files are disposable. They change for many reasons, so an episode's effects are only
 * the new entries that hold a text of its calls.
 */
export function followFiles(files: WritesInFiles): FollowState {
  let last: { episode: WatchedEpisode; gains: ReturnType<WritesInFiles["follow"]> } | undefined;

  return async (episode, moment) => {
    if (last) {
      const { calls, state } = last.episode;
      const texts = tellingTexts(calls).flatMap((text) => [
        text.split("\n", 1)[0] || text,
        JSON.stringify(text).slice(1, -1),
      ]);
      const own = last.gains().filter(({ entry }) => texts.some((text) => entry.includes(text)));
      last.episode.hasNews ||= own.length !== state.changes.length;
      state.changes = own.map(({ at, entry }) => ({
        in: "state",
        verb: "added",
        at,
        value: parseJson(entry) ?? entry,
      }));
    }
    if (moment === "before")
      last = episode.run.case.setup.alone ? { episode, gains: files.follow(episode.run) } : undefined;
  };
}
