import { installedProgram, packageOf } from "../project/node.ts";
import type { Detector } from "./detector.ts";

/** Its development server needs no build, and a build may be older than the code. */
export const next: Detector = (project) => {
  const { dependencies, scripts } = packageOf(project);
  if (!dependencies.includes("next")) return [];
  const bundler = /\bnext dev\b[^&;|]*( --(?:webpack|turbopack|turbo))\b/.exec(scripts.dev ?? "")?.[1] ?? "";
  return [
    {
      framework: "Next.js",
      command: `${installedProgram(project, "next")} dev${bundler} --hostname 127.0.0.1 --port {{port}}`,
      isSlow: true,
      runtime: "node",
      asked: "api",
      env: { NEXT_TELEMETRY_DISABLED: "1" },
    },
  ];
};
