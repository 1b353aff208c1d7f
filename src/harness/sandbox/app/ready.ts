import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Problem } from "../../../records/problem.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../../config/printed-errors.ts";
import { fillUrl, type Values } from "../../config/template.ts";
import type { AppPorts } from "./app-ports.ts";
import { sendHttp } from "./send-http.ts";

interface Starting {
  values: Values;
  ports: AppPorts;
  output(): string;
  /** Whether `ready.output` has matched since the start, however much has been printed after it. */
  hasAnnounced: boolean;
}

export async function waitUntilReady(
  { url, output, timeout }: AppConfig["ready"],
  app: Starting,
  signal: AbortSignal,
): Promise<void> {
  const deadline = AbortSignal.timeout(timeout * 1000);
  const either = AbortSignal.any([signal, deadline]);
  const { main, others, reach } = app.ports;

  async function awaited(): Promise<{ what: string; remedy: string } | undefined> {
    if (output !== undefined && !app.hasAnnounced)
      return { what: `print /${output}/`, remedy: "check app.ready.output" };
    for (const { inside, listens } of [main, ...others]) {
      const named = announcedPort(app.output(), inside);
      const remedy = `make it listen on $PORT or {{port}}, or set app.port to ${named ? `${named}, which it printed` : "the port that it uses"}`;
      const ofOther = "check that app.start starts that server too, or take its port out of the config";
      if (!(await listens()))
        return { what: `listen on port ${inside}`, remedy: inside === main.inside ? remedy : ofOther };
    }
    if (url === undefined) return undefined;
    const address = new URL(fillUrl(url, app.values), `http://127.0.0.1:${main.inside}`);
    const answer = await sendHttp(address, await reach(address), { method: "GET" }, {}, {}, either).catch(
      () => undefined,
    );
    // An app that asks for a log-in is up.
    if (answer && (answer.status < 400 || [401, 403].includes(answer.status))) return undefined;
    return { what: `answer GET ${url}`, remedy: `check app.ready.url${answer ? `, which gave ${answer.status}` : ""}` };
  }

  let missing = await awaited();
  for (let pause = 10; missing && !either.aborted; pause = Math.min(pause * 1.2, 200)) {
    await sleep(pause);
    if (!either.aborted) missing = await awaited();
  }
  signal.throwIfAborted();
  if (missing === undefined) return;
  // A watcher that reloads the app stays up when the app has crashed.
  const error =
    stackTraceRemedy(app.output()) &&
    (knownErrorRemedy(app.output()) ?? `if the error that it printed stopped it, fix that; else ${missing.remedy}`);
  const remedy = error ?? `${missing.remedy}; raise app.ready.timeout if it starts slowly`;
  throw new Problem("timeout", `the app did not ${missing.what} within ${timeout} s`, remedy, app.output());
}

/** The port on which the app says that it listens, where that is not `expected`. */
export function announcedPort(output: string, expected: number): number | undefined {
  const said =
    /\b(?:listen|running|serving|started|local:|ready)[^\n]{0,80}?(?:(?:localhost|\d|\]| ):|port:? ?)(\d{4,5})\b/gi;
  const ports = [...stripVTControlCharacters(output).matchAll(said)].map(([, port]) => Number(port));
  return ports.includes(expected) ? undefined : ports.findLast((port) => port <= 65535);
}
