import { pythonFiles } from "../project/project.ts";
import { scriptPlaces } from "../project/python.ts";
import type { Detector } from "./detector.ts";

export const chainlit: Detector = (project) =>
  pythonFiles(project)
    .filter(({ text }) => /^\s*(import|from) chainlit\b/m.test(text) && /^@(\w+\.)?on_message\b/m.test(text))
    .flatMap((file) =>
      scriptPlaces(project, file).map(({ path, ...place }) => ({
        ...place,
        framework: "Chainlit",
        command: `python3 -m chainlit run ${path} --headless --port {{port}}`,
        runtime: "python" as const,
        asked: "page" as const,
        entry: file.path,
      })),
    );
