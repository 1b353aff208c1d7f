// What an app prints as it fails often says what it lacks. A remedy is recorded, so it takes no more of that text than a
// name or a port.
import { stripVTControlCharacters } from "node:util";
import { MACHINE_VARIABLE } from "./machine-variables.ts";

const REFUSED = /ECONNREFUSED|connection refused|connect call failed|can't reach database/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?::|[^\n]{0,30}?(?:port[ =]|', ))(\d{2,5})\b/;
/** SQL Server, MySQL, PostgreSQL, Qdrant, Redis, Neo4j, Elasticsearch, Milvus and MongoDB. */
const DATABASE_PORTS = [1433, 3306, 5432, 6333, 6379, 7687, 9200, 19_530, 27_017];

const VARIABLE = "([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)";
/** Libraries name variables in their tips too, and go on without them. */
const TIP = /\b(consider|if you|to (disable|enable|silence|suppress|opt))\b/i;
const lacksVariable = (name: string, line: string) =>
  MACHINE_VARIABLE.test(name) || TIP.test(line)
    ? undefined
    : `it needs ${name}: give that a value in app.env; for a key, a dummy will do`;
const lacksProgram = (name: string) =>
  `the program ${name} was not found: install it, or check app.start, which may need its whole path`;

/** The first that gives a remedy is taken, so the more exact come first. */
const KNOWN: [RegExp, (name: string, line: string) => string | undefined][] = [
  [
    /No module named '?([\w.]{1,60})/,
    (name) =>
      `Python has no module ${name}: install the app's requirements, or check app.start, which has to use the Python that has them`,
  ],
  [
    /Cannot find (?:module|package) '(@?\w[\w.-]{0,60}(?:\/[\w.-]{1,60})?)'/,
    (name) => `Node has no package ${name}: install the app's dependencies`,
  ],
  [
    /Cannot find module '[./]|can't open file|Missing script|Could not import module/,
    () =>
      "a file or script that it starts from is missing: check app.start and app.cwd, and build it first if it needs that",
  ],
  [/^(?:\S*sh: )(?:line )?(?:\d+: )?(?:exec: )?(?:\S*\/)?([\w.-]{1,40}): (?:command )?not found$/m, lacksProgram],
  [new RegExp(`KeyError: '${VARIABLE}'`), lacksVariable],
  [
    new RegExp(`\\b${VARIABLE}\\b[^\\n]{0,40}?\\b(?:is|are|was|must be|not) (?:not )?(?:set|defined|required|missing)`),
    lacksVariable,
  ],
  [new RegExp(`(?:[Mm]issing|[Ss]et(?:ting)?(?: the)?)\\b[^\\n]{0,40}?\\b${VARIABLE}\\b`), lacksVariable],
  [/^(\w{1,60})\n +Field required/m, (name, line) => lacksVariable(name.toUpperCase(), line)],
  [
    /EADDRINUSE|[Aa]ddress already in use/,
    () => "its port is taken: stop the copy that is running, or make it listen on $PORT",
  ],
  [
    /couldn't connect to '?https:\/\/huggingface\.co|LocalEntryNotFoundError/,
    () =>
      "it tried to download a model, and the sandbox has no network: start it once by itself, so that it has the files",
  ],
  [
    /refusing multiply-linked file/,
    () =>
      "a library refuses files that are hard links, as uv makes them: install the packages again, with uv's --reinstall --link-mode copy",
  ],
];

const STACK_TRACE =
  /^Traceback \(most recent call last\)|^\s+at .+:\d+:\d+\)?$|^panic: |^\s*[\w.]*(?:Error|Exception): /m;

/** The remedy for an error that is known by its words. */
export function knownErrorRemedy(printed: string): string | undefined {
  const text = stripVTControlCharacters(printed).replaceAll("\r\n", "\n");
  const lineAt = (index: number) => text.slice(text.lastIndexOf("\n", index) + 1).split("\n", 1)[0] ?? "";
  const remedies = KNOWN.flatMap(([{ source, flags }, remedy]) =>
    [...text.matchAll(new RegExp(source, `${flags}g`))].map((found) => remedy(found[1] ?? "", lineAt(found.index))),
  );
  return closedPortRemedy(text) ?? remedies.find(Boolean);
}

/** The remedy for any other error that the app printed. */
export const stackTraceRemedy = (printed: string): string | undefined =>
  STACK_TRACE.test(stripVTControlCharacters(printed))
    ? "fix the error that it printed; if it lacks a setting, give that in app.env"
    : undefined;

/** The remedy for an app that says it was refused by a server on this machine, as the seal hides those not named. */
function closedPortRemedy(output: string): string | undefined {
  const line = output.split("\n").findLast((said) => REFUSED.test(said) && LOCAL_PORT.test(said));
  const port = line && LOCAL_PORT.exec(line)?.[1];
  if (!port) return undefined;
  const orModel = DATABASE_PORTS.includes(Number(port))
    ? ""
    : "; if that is its model, set its base URL to {{modelUrl}}";
  return `it could not reach port ${port}: start that server, and name it in app.services: { database: { port: ${port} } }${orModel}`;
}
