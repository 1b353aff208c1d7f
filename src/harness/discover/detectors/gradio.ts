import { pythonFiles } from "../project/project.ts";
import { programRuns } from "../project/python.ts";
import type { Detector } from "./detector.ts";

const ENV = { GRADIO_SERVER_PORT: "{{port}}", GRADIO_ANALYTICS_ENABLED: "False" };

export const gradio: Detector = (project) => {
  const files = pythonFiles(project);
  if (!files.some(({ text }) => /^\s*(import|from) gradio\b|\bGradioUI\b/m.test(text))) return [];
  return files
    .filter(({ text }) => /\.launch\(/.test(text) && !/\b(chromium|firefox|webkit)\.launch\(/.test(text))
    .flatMap((file) =>
      programRuns(project, file).map(({ env, ...run }) => ({
        ...run,
        framework: "Gradio",
        runtime: "python" as const,
        asked: "page" as const,
        entry: file.path,
        env: { ...env, ...ENV },
      })),
    );
};
