import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { AppConfig } from "../../config/app-schema.ts";
import { Problem } from "../problem.ts";
import { sendHttp } from "./send-http.ts";
import { fillUrl, type Values } from "./template.ts";

interface Starting {
  values: Values;
  port: { inside: number; outside: number };
  output(): string;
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
    if (output !== undefined && !new RegExp(output).test(app.output())) waitingFor = `print /${output}/`;
    else if (!(await listens(app.port.outside))) waitingFor = `listen on port ${app.port.inside}`;
    else if (url !== undefined && !(await answers(url))) waitingFor = `answer GET ${url}`;
    else return;
    await sleep(pause);
  }
  signal.throwIfAborted();
  const remedy =
    "make it listen on $PORT or {{port}}, or set app.port to the port that it uses; raise app.ready.timeout if it starts slowly";
  throw new Problem("timeout", `the app did not ${waitingFor} within ${timeout} s`, remedy, app.output());
}

/** Connects and sends nothing, as a request that it does not expect can crash an app. */
function listens(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1");
    const end = (result: boolean) => {
      resolve(result);
      socket.destroy();
    };
    // A relay accepts the connection by itself, and closes it if the app is not there.
    socket.on("connect", () => setTimeout(() => setImmediate(end, true), 60));
    socket.on("error", () => end(false)).on("close", () => end(false));
    socket.resume();
  });
}
