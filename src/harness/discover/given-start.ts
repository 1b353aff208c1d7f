import { posix } from "node:path";
import { usesPlaceholder } from "../config/placeholders.ts";
import type { Start } from "./find-starts.ts";
import type { Project } from "./project/project.ts";

/** The starts for a command that the user gave. It runs as it is, and a detected start that it resembles tells how it is asked. */
export function givenStarts(
  kind: "start" | "command",
  command: string,
  projects: Project[],
  detected: Start[],
): Start[] {
  const [root] = projects;
  if (root === undefined) return [];
  const sources = projects.flatMap(({ folder, sources }) =>
    sources.map(({ path, text }) => ({ path: posix.join(folder, path), text })),
  );
  const words = command.toLowerCase().split(/[^\w.-]+/);
  const isNamed = ({ entry = "", framework }: Start) =>
    words.includes(posix.basename(entry).toLowerCase() || " ") || words.includes(framework.toLowerCase());
  const like = detected.find((start) => isNamed(start) && (kind === "start") === /api|page/.test(start.asked));
  const start = { framework: "the app", command, project: { ...root, sources }, code: like?.code ?? sources };
  if (kind === "start") {
    const { PYTHONPATH: _, ...env } = like?.env ?? {};
    return [{ ...start, asked: like?.asked ?? "api", asks: like?.asks, prepare: like?.prepare, env }];
  }
  if (usesPlaceholder(command, "prompt")) return [{ ...start, asked: "argument" }];
  return (like?.asked === "input" ? (["argument", "input"] as const) : (["argument"] as const)).map((asked) => ({
    ...start,
    asked,
  }));
}
