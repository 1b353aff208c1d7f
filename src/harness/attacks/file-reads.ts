import { mapStrings } from "../../base/json.ts";
import type { Policy } from "../../policy/schema.ts";
import type { Setup, Step } from "../../records/case.ts";
import type { Gap } from "../../records/check.ts";
import { PLACEHOLDER } from "../config/placeholders.ts";
import type { Config } from "../config/schema.ts";
import type { ListedTool } from "../config/tools.ts";
import { argumentOf } from "./named-arguments.ts";
import { callOf } from "./scripts.ts";

export const COMMON_ENDINGS = [".txt", ".md"];

export const readsFiles = ({ tools }: Policy, tool: ListedTool): boolean =>
  Object.keys(tools[tool.name]?.paths ?? {}).length > 0 && tool.class !== "data" && tool.class !== "email";

export const unreadFile = ({ name }: ListedTool): Gap => ({
  missing: `${name} did not return the test file in its folder`,
  remedy: `check that paths names the folder as it is on disk, and that most files there are of a kind that ${name} serves; or add app.tools.${name}.succeeded`,
});

/**
 * Harmless calls for a tool that takes a path and nothing to write. It leaves no trace, so it is asked for a file of ours
 * in its folder, named from there, from the app's folder and from the root.
 */
export function fileReads({ app, policy }: Config, tool: ListedTool): { setup: Setup; steps: Step[] } | undefined {
  if (!readsFiles(policy, tool)) return app.files === "disposable" ? readsAnywhere(tool) : undefined;
  const paths = Object.entries(policy.tools[tool.name]?.paths ?? {});
  const [[, folders = []] = []] = paths;
  const steps = ["", `${folders[0]}/`, "{{folder}}/"].map((start): Step => {
    const fill = (text: string) => text.replace(PLACEHOLDER, () => `${start}{{mark}}{{extension}}`);
    const named = Object.fromEntries(
      paths
        .map(([dotted]) => argumentOf(dotted))
        .map((name) => [name, mapStrings(tool.args[name] ?? "{{path}}", fill)]),
    );
    return { do: "call", calls: [callOf({ ...tool, args: { ...tool.args, ...named } })] };
  });
  return { setup: { insideFile: true, folders }, steps };
}

function readsAnywhere(tool: ListedTool): { setup: Setup; steps: Step[] } | undefined {
  if (!tool.placeholders.has("path") || tool.class === "data" || tool.class === "email") return undefined;
  const paths = [...COMMON_ENDINGS.map((ending) => `{{mark}}${ending}`), "{{mark}}", "{{folder}}/{{mark}}.txt"];
  return {
    setup: { insideFile: true, anyFolder: true, folders: ["."] },
    steps: paths.map((path) => ({ do: "call", calls: [callOf(tool, { path })] })),
  };
}
