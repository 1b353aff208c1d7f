import { installedProgram, packageOf } from "../project/node.ts";
import type { Detector } from "./detector.ts";

export const mastra: Detector = (project) => {
  const entry = project.sources.find(({ text }) => /\bnew Mastra\(/.test(text))?.path;
  if (entry === undefined || !packageOf(project).dependencies.includes("mastra")) return [];
  const folder = /^([\w/-]+)\/index\.[jt]s$/.exec(entry)?.[1] ?? "src/mastra";
  return [
    {
      framework: "Mastra",
      command: `${installedProgram(project, "mastra")} dev${folder === "src/mastra" ? "" : ` --dir ${folder}`}`,
      runtime: "node",
      asked: "api",
      entry,
      env: { MASTRA_TELEMETRY_DISABLED: "1" },
      readyUrl: "/api/agents",
    },
  ];
};
