import type { SourceFile } from "./project/sources.ts";

/** The port in the code of an app that never reads PORT. */
export function guessFixedPort(start: string, sources: SourceFile[]): number | undefined {
  const readsPort = /\$\{?PORT\b|\{\{ ?port|env\.PORT\b|["']PORT["']|\bPORT\b[^\n]{0,80}process\.env/;
  if ([start, ...sources.map(({ text }) => text)].some((text) => readsPort.test(text))) return undefined;
  const fixed =
    /(?:--port[ =]|\.listen\(|\.run(?:_app)?\([^\n]{0,80}port ?= ?|Server\(\([^\n]{0,20}, ?|Serve\("[\w.]{0,15}:)(\d{4,5})\b/;
  const found = [start, ...sources.map(({ text }) => text)].map((text) => fixed.exec(text)?.[1]).find(Boolean);
  return found === undefined || Number(found) > 65535 ? undefined : Number(found);
}
