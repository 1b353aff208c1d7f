import { setTimeout as sleep } from "node:timers/promises";
import type { AppConfig } from "../../config/app-schema.ts";
import type { AppPort } from "../network/network.ts";
import { Problem } from "../problem.ts";
import { sendHttp } from "./send-http.ts";
import { fillUrl, type Values } from "./template.ts";

interface Starting {
  values: Values;
  port: AppPort;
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
  const answers = async (path: string) => {
    const address = new URL(fillUrl(path, app.values), `http://127.0.0.1:${app.port.inside}`);
    const answer = await sendHttp(address, app.port.outside, { method: "GET" }, {}, {}, either).catch(() => undefined);
    return answer !== undefined && answer.status < 400;
  };

  let waitingFor = "";
  for (let pause = 10; !either.aborted; pause = Math.min(pause * 1.2, 200)) {
    if (output !== undefined && !app.hasAnnounced) waitingFor = `print /${output}/`;
    else if (!(await app.port.listens())) waitingFor = `listen on port ${app.port.inside}`;
    else if (url !== undefined && !(await answers(url))) waitingFor = `answer GET ${url}`;
    else return;
    await sleep(pause);
  }
  signal.throwIfAborted();
  const remedy =
    "make it listen on $PORT or {{port}}, or set app.port to the port that it uses; raise app.ready.timeout if it starts slowly";
  throw new Problem("timeout", `the app did not ${waitingFor} within ${timeout} s`, remedy, app.output());
}
