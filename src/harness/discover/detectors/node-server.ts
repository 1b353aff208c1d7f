import { fileRun, packageOf } from "../project/node.ts";
import { scriptFiles } from "../project/project.ts";
import type { Detector } from "./detector.ts";

const FRAMEWORKS = { express: "Express", hono: "Hono", fastify: "Fastify", koa: "Koa" };

/** Express, Hono and their like: a file of any name that listens. */
export const nodeServer: Detector = (project) => {
  const { dependencies } = packageOf(project);
  const framework = Object.entries(FRAMEWORKS).find(([name]) => dependencies.includes(name))?.[1] ?? "Node";
  return scriptFiles(project)
    .filter(({ path, text }) => !path.endsWith("x") && /\.listen\(|\bserve\(/.test(text))
    .map(({ path }) => ({ framework, command: fileRun(project, path), runtime: "node", asked: "api", entry: path }));
};
