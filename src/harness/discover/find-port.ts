import type { Instrument, Surroundings } from "../sandbox/index.ts";
import type { SourceFile } from "./project/sources.ts";

/** The app ignores PORT, and has taken another. */
export class OtherPort extends Error {
  readonly port: number;

  constructor(port: number) {
    super(`The app listens on port ${port}.`);
    this.port = port;
  }
}

const READS_PORT = /\$\{?PORT\b|\{\{ ?port|env\.PORT\b|["']PORT["']|\bPORT\b[^\n]{0,80}process\.env/;
const FIXED =
  /(?:--port[ =]|\.listen\(|\b(?:\w+_)?port ?[=:] ?|Server\(\([^\n]{0,20}, ?|Serve\("[\w.]{0,15}:)(\d{4,5})\b/gi;
/** Where frameworks listen unless they are told otherwise. */
const DEFAULTS = [3000, 4111, 5000, 5173, 7860, 8000, 8080, 8501, 8787];
/** How long an app may take to listen on our port after it has shown another. */
const ANNOUNCEMENT_MS = 2000;
const LOOK_EVERY_MS = 2000;

const portsIn = (texts: string[]): number[] =>
  texts.flatMap((text) => [...text.matchAll(FIXED)].map(([, port]) => Number(port))).filter((port) => port <= 65535);

/** The port in the command, or in the file that it starts, where neither reads PORT. */
export function guessFixedPort(command: string, entry: SourceFile | undefined): number | undefined {
  const texts = [command, ...(entry?.text.match(/.*(\.listen|\.run(_app)?|Server?)\(.*/g) ?? [])];
  return [command, entry?.text ?? ""].some((text) => READS_PORT.test(text)) ? undefined : portsIn(texts)[0];
}

/** Tells of a port that the app prints or listens on while its own stays shut. Only a sealed network is searched. */
export function watchForPort(
  { app, network }: Surroundings,
  code: SourceFile[],
  onOther: (port: OtherPort) => void,
): Instrument {
  const likely = [...new Set([...portsIn(code.map(({ text }) => text)).slice(0, 5), ...DEFAULTS])].filter(
    (port) => port !== app.port.inside,
  );
  let isOver = false;
  const isStarting = () => !isOver && !app.isUp && app.starts === 1;

  function suspect(port: number | undefined): void {
    if (port === undefined) return;
    setTimeout(
      async () => isStarting() && !(await app.port.listens()) && onOther(new OtherPort(port)),
      ANNOUNCEMENT_MS,
    ).unref();
  }

  async function search(): Promise<void> {
    for (const port of likely)
      if (isStarting() && (await app.ports.reach(new URL(`http://127.0.0.1:${port}`)).catch(() => undefined)))
        return suspect(port);
  }
  const timer = setInterval(() => network.capture === "sealed" && search(), LOOK_EVERY_MS).unref();

  return {
    onOutput: () => suspect(app.announcedPort()),
    async close() {
      isOver = true;
      clearInterval(timer);
    },
  };
}
