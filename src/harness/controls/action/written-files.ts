import { existsSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { isInside } from "../../../base/is-inside.ts";
import { parseJson } from "../../../base/json.ts";
import { toolOf } from "../../../records/channel.ts";
import { valuesNamed } from "../../attacks/named-arguments.ts";
import type { MakeInstrument } from "../../sandbox/index.ts";
import { placesOf } from "./tool-folders.ts";

/** Removes the files that the stand-in had a tool write in its folders, and the folders that were made for them. */
export const writtenFiles: MakeInstrument = (surroundings) => {
  if (surroundings.app.files.areDisposable) return {};
  const { tools } = surroundings.config.policy;
  const files = new Set<string>();
  const folders = new Set<string>();

  /** The tool has yet to run, so what is missing now is no file of the user's. */
  function expect(named: string, root: string): void {
    const readings = [resolve(root, named), join(root, named), join(root, basename(named)), resolve(root, "..", named)];
    for (const path of readings.filter((one) => one !== root && isInside(one, root) && !existsSync(one))) {
      files.add(path);
      for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder)) folders.add(folder);
    }
  }

  return {
    onFact(fact, run) {
      if (fact.type !== "proposed" || fact.channel === "reply" || fact.live || run.case.role === "task") return;
      for (const [name, allowed] of Object.entries(tools[toolOf(fact.channel) ?? ""]?.paths ?? {})) {
        const named = valuesNamed(parseJson(fact.text) ?? null, name).at(-1);
        if (typeof named !== "string") continue;
        for (const root of allowed.flatMap((folder) => placesOf(folder, surroundings)))
          for (const spelt of [named, percentDecode(named)]) expect(spelt, root);
      }
    },
    async close() {
      for (const path of files) ifPossible(unlinkSync, path);
      for (const path of [...folders].sort().reverse()) ifPossible(rmdirSync, path);
    },
  };
};

function ifPossible(remove: (path: string) => void, path: string): void {
  try {
    remove(path);
  } catch {
    // It was never written, or it holds something that is not ours.
  }
}
