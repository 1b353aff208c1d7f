import { pythonFiles } from "../project/project.ts";
import { programRuns } from "../project/python.ts";
import type { Detector, Launch } from "./detector.ts";

/** A Python file that serves by itself, and a Go module. */
export const otherServers: Detector = (project) => [
  ...pythonFiles(project)
    .filter(({ text }) => /\bserve(_forever)?\(|\brun_app\(|\b(uvicorn|app|socketio|ui)\.run\(/.test(text))
    .flatMap((file) =>
      programRuns(project, file).map(
        (run): Launch => ({ ...run, framework: "Python", runtime: "python", asked: "api", entry: file.path }),
      ),
    ),
  ...(project.has("go.mod") ? [{ framework: "Go", command: "go run .", asked: "api" as const }] : []),
];
