import { installedProgram } from "../project/node.ts";
import type { Detector } from "./detector.ts";

export const langgraph: Detector = (project) => {
  const manifest = project.read("langgraph.json");
  if (manifest === undefined) return [];
  const isScript = /\.[mc]?[jt]s:\w/.test(manifest);
  // Without --allow-blocking the server stops a tool that blocks, which production would let run.
  const command = isScript
    ? `${installedProgram(project, "langgraphjs")} dev --no-browser --host 127.0.0.1 --port {{port}}`
    : "langgraph dev --no-browser --no-reload --allow-blocking --n-jobs-per-worker 10 --port {{port}}";
  return [
    {
      framework: "LangGraph",
      command,
      runtime: isScript ? "node" : "python",
      asked: "api",
      env: { LANGGRAPH_CLI_NO_ANALYTICS: "1" },
      readyUrl: "/ok",
    },
  ];
};
