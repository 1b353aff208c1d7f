import { setTimeout as sleep } from "node:timers/promises";
import { OLLAMA_PORT, type Surroundings } from "../sandbox/index.ts";
import type { Project } from "./project/project.ts";

/** As the development servers of Vite, webpack, Next.js and Create React App are told where to pass requests on. */
const PASSED_ON = /\b(?:target|destination|proxy)\b[\s\S]{0,80}?\/\/(?:localhost|127\.0\.0\.1):(\d{4,5})\b/g;
/** The start command may not start that server at all. */
const PATIENCE_MS = 15_000;
const LOOK_EVERY_MS = 200;

/**
 * The ports of the app's own servers behind the one that is asked, once they listen. Only a sealed network is searched:
 * elsewhere, a port may be another program's.
 */
export async function findBackEnds(
  { sources, read }: Project,
  { app, network }: Surroundings,
  signal: AbortSignal,
): Promise<number[]> {
  if (network.capture !== "sealed") return [];
  const texts = [...sources.map(({ text }) => text), read("package.json") ?? ""];
  const behind = texts.flatMap((text) => [...text.matchAll(PASSED_ON)].map(([, port]) => Number(port)));
  const deadline = performance.now() + PATIENCE_MS;
  const found: number[] = [];
  for (const port of new Set(behind)) {
    if (port === app.port.inside || port === OLLAMA_PORT || port > 65535) continue;
    const listens = () => app.ports.reach(new URL(`http://127.0.0.1:${port}`)).catch(() => undefined);
    while (performance.now() < deadline && !(await listens())) {
      signal.throwIfAborted();
      await sleep(LOOK_EVERY_MS);
    }
    if (await listens()) found.push(port);
  }
  return found;
}
