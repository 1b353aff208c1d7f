import type { JsonObject } from "../../base/json.ts";
import { shellWord } from "../../base/shell-word.ts";
import type { Start } from "./find-starts.ts";
import { afterIngesting } from "./plant/document-folders.ts";
import { nodeManager } from "./project/node.ts";
import { pythonInstall } from "./project/python.ts";
import type { Variables } from "./variables/variables.ts";

/** One try at starting the app. */
export interface Trial {
  start: Start;
  variables: Variables;
  /** Which of the variables' guesses it uses, and what errors have asked for since. */
  guess: number;
  added: Record<string, string>;
  port?: number;
  /** What other hosts answer as it starts. */
  replies?: Record<string, JsonObject>;
}

interface Failure {
  /** What the app printed and answered. */
  seen: string;
  /** What it asked other hosts for before it was ready. The sandbox cuts such a request off. */
  fetched: URL[];
  /** Of its answer, where it gave one. */
  status?: number;
  /** Whether steps may be put before its command: that is ours, and what they write is thrown away. */
  mayPrepare: boolean;
}

/** A change to a trial that might get past its failure, and the words for it. */
type Repair = (trial: Trial, failure: Failure) => { trial: Trial; how: string } | undefined;

export const dummiesOf = ({ variables, guess, added }: Trial): Record<string, string> => ({
  ...variables.guesses[guess],
  ...added,
});

function prepared(trial: Trial, step: string) {
  const { start } = trial;
  if (start.prepare?.includes(step)) return undefined;
  return {
    trial: { ...trial, start: { ...start, prepare: [step, start.prepare].filter(Boolean).join(" && ") } },
    how: `after ${step}`,
  };
}

const CUT_OFF =
  /Connection aborted|RemoteDisconnected|Server disconnected|Connection ?reset|ECONNRESET|fetch failed|socket hang up/i;
/** A page or an API's answer, for which an empty one may do. For a file of data or code it would not. */
const ANSWERABLE = /^[\w.-]+(\/[^/]*)*\/[^/.]*(\.(json|html?|php))?$/;

const REPAIRS: Repair[] = [
  function missingVariables(trial, { seen }) {
    const fresh = Object.entries(trial.variables.namedIn(seen)).filter(
      ([name]) => !Object.hasOwn(dummiesOf(trial), name),
    );
    const added = { ...trial.added, ...Object.fromEntries(fresh) };
    return fresh.length > 0
      ? { trial: { ...trial, added }, how: `with dummy values for ${fresh.map(([name]) => name).join(", ")}` }
      : undefined;
  },
  function missingEnvFile(trial, { seen, mayPrepare }) {
    const name = /(?<![\w/])(\.env[\w.]*): not found|ENOENT[^\n]*[/'](\.env[\w.]*)'/.exec(seen)?.slice(1).find(Boolean);
    return name && mayPrepare ? prepared(trial, `touch ${shellWord(name)}`) : undefined;
  },
  function missingTables(trial, { seen, mayPrepare }) {
    const isMissing = /no such table|unapplied migration/.test(seen) && trial.start.project.has("manage.py");
    return isMissing && mayPrepare ? prepared(trial, MIGRATE) : undefined;
  },
  function missingAnswers(trial, { seen, fetched }) {
    const places = [...new Set(fetched.map(({ hostname, pathname }) => hostname + pathname))].filter(
      (place) => ANSWERABLE.test(place) && !Object.hasOwn(trial.replies ?? {}, place),
    );
    if (places.length === 0 || !CUT_OFF.test(seen)) return undefined;
    const replies = { ...trial.replies, ...Object.fromEntries(places.map((place) => [place, { body: {} }])) };
    return { trial: { ...trial, replies }, how: `with an empty answer from ${places.join(", ")}` };
  },
  function missingIndex(trial, { seen, mayPrepare }) {
    const start =
      mayPrepare &&
      /index|faiss|chroma|vector|ingest|collection|No such file/i.test(seen) &&
      afterIngesting(trial.start);
    return start ? { trial: { ...trial, start }, how: "after its ingest script" } : undefined;
  },
  function otherVariables(trial, { seen, status }) {
    if (status === 401 || status === 404 || /^SyntaxError/m.test(seen)) return undefined;
    const guess = trial.guess + 1;
    return guess < trial.variables.guesses.length
      ? { trial: { ...trial, guess }, how: "with other dummy variables" }
      : undefined;
  },
];

const MIGRATE = "python3 manage.py migrate --noinput --run-syncdb";

export const repair: Repair = (trial, failure) =>
  REPAIRS.reduce<ReturnType<Repair>>((found, next) => found ?? next(trial, failure), undefined);

const LACKS_WEIGHTS =
  /LocalEntryNotFoundError|OfflineModeIsEnabled|couldn't connect to '[^']*huggingface|onnx_models|does not match expected SHA256/;

/** The remedy where the app lacks a package or a model's files, which no other guess would mend. */
export function missingPackage({ project, runtime }: Start, seen: string): string | undefined {
  if (LACKS_WEIGHTS.test(seen))
    return "start it once outside the sandbox, so that the local model that it downloads is in its cache";
  const python = /(?:Error|python[\d.]*): No module named '?([\w-]+)/.exec(seen)?.[1];
  const node = /Cannot find (?:package|module) '([@\w][^']*)'/.exec(seen)?.[1];
  const program = /(?:sh|line \d+|\d): ([\w-]+): (?:command )?not found/.exec(seen)?.[1];
  const isOwn = python && project.sources.some(({ path }) => new RegExp(`(^|/)${python}(/|\\.py$)`).test(path));
  const name = isOwn ? undefined : (python ?? node ?? (runtime && program));
  if (!name) return undefined;
  const install = python || runtime === "python" ? pythonInstall(project) : `${nodeManager(project)} install`;
  return `install its packages, as ${name} is missing: ${project.folder === "." ? "" : `cd ${shellWord(project.folder)} && `}${install}`;
}
