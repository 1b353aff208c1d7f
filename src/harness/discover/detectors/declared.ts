import { parseJson } from "../../../base/json.ts";
import { shellWord } from "../../../base/shell-word.ts";
import type { Project } from "../project/project.ts";
import { readsInput } from "./command-line.ts";
import type { Detector, Launch } from "./detector.ts";

export const procfile: Detector = (project) => {
  const command = /^web: *(.+)/m.exec(project.read("Procfile") ?? "")?.[1];
  return command === undefined ? [] : [launchOf(project, "the Procfile", command)];
};

/** Its last stage's ENTRYPOINT and CMD, run on this machine. No image is built. */
export const dockerfile: Detector = (project) => {
  const stage =
    (project.read("Dockerfile") ?? "")
      .replace(/\\\n\s*/g, " ")
      .split(/^FROM /im)
      .at(-1) ?? "";
  const words = ["ENTRYPOINT", "CMD"].flatMap((instruction) => {
    const written = [...stage.matchAll(new RegExp(`^${instruction} +(.+)`, "gim"))].at(-1)?.[1];
    const list = parseJson(written ?? "");
    return Array.isArray(list) ? list.map((word) => shellWord(String(word))) : (written ?? []);
  });
  const home = [...stage.matchAll(/^WORKDIR +(\/\S*[^\s/])/gim)].at(-1)?.[1];
  const command = home
    ? words
        .join(" ")
        .replaceAll(` ${home}/`, " ./")
        .replace(/^\/\S*\//, "./")
    : words.join(" ");
  return command === "" ? [] : [launchOf(project, "the Dockerfile", command)];
};

function launchOf(project: Project, framework: string, declared: string): Launch {
  const command = declared
    .trim()
    // The project's environment is put round the command anyway, and these would try to update it.
    .replace(/^(uv|poetry|pipenv|pdm) run( --[\w-]+)* /, "")
    .replace(/^python /, "python3 ")
    .replace(/(port[ =]|(?:0\.0\.0\.0|127\.0\.0\.1|-b |--bind[ =]):)\d{2,5}\b/, "$1{{port}}")
    .replace("0.0.0.0", "127.0.0.1");
  const words = command.split(/[\s'"]+/).map((word) => word.replace(/^\.\//, ""));
  const isNamed = (path: string) =>
    words.some((word) => word === path || word.startsWith(`${path.replace(/\.py$/, "").replaceAll("/", ".")}:`));
  const entry = project.sources.find(({ path }) => isNamed(path))?.path;
  const isNode = /^(node|npm|npx|pnpm|yarn|bun)\b/.test(command);
  const isPage = /\b(streamlit|chainlit) run\b/.test(command);
  return {
    framework,
    command,
    runtime: isNode ? "node" : project.sources.some(({ path }) => path.endsWith(".py")) ? "python" : undefined,
    asked: isPage ? "page" : entry && readsInput(project, entry) ? "input" : "api",
    entry,
  };
}
