import { parseEnv } from "node:util";
import { modelEnvironment } from "../../../wire/apis.ts";
import { MACHINE_VARIABLE } from "../../config/machine-variables.ts";
import { namesKey } from "../../config/secret-names.ts";
import { type Project, upToTop } from "../project/project.ts";
import type { SourceFile } from "../project/sources.ts";
import { dummyValue, isBlank, isModelAddress } from "./dummy-values.ts";

const EXAMPLES = [".env", "env", ".env.local", ".env.development"]
  .flatMap((name) =>
    ["example", "sample", "template", "dist"].flatMap((kind) => [".", "-", "_"].map((mark) => name + mark + kind)),
  )
  .concat("example.env", "sample.env", "template.env", ".example.env", ".sample.env", ".dev.vars.example");

/** Setting one of these switches something on that a first run is better without: an export of traces, a log-in, a server. */
const SWITCH =
  /^(LANGSMITH|LANGCHAIN|LANGFUSE|LANGTRACE|LOGFIRE|SENTRY|OTEL|POSTHOG|HELICONE|AGENTOPS|PHOENIX|OPIK|WANDB|DD)_|^(APP_|ADMIN_|ACCESS_|BASIC_AUTH_)?PASSWORD$|^(CHAINLIT_)?AUTH_|^OAUTH_/i;
const SERVER =
  /^(DATABASE|DB|POSTGRES\w*|PG\w*|MYSQL|MONGO\w*|REDIS|UPSTASH|KV|CELERY|RABBITMQ|QDRANT|CHROMA|MILVUS|WEAVIATE|ELASTIC\w*)_(\w+_)?(UR[LI]|HOST|DSN|TYPE|PORT|USER|PASSWORD|NAME|DB|CONNECTION_STRING)$/i;

const READ =
  /\b(?:environ\[|(?:environ\.get|getenv|Getenv|env\.get|\benv(?:\.\w+)?|\bconfig)\(\s*|process\.env\[)["']([A-Za-z]\w*)["'](\s*[\])]?\s*(?:,|=(?!=)|or\b|\|\||\?\?)?.?)|\b(?:process|Bun|import\.meta)\.env\.(\w+)(\s*(?:=(?!=)|\|\||\?\?|!(?!=))?)/g;

/** Their SDKs read NAME_API_KEY by themselves, some only when a tool is called. */
const READS_OWN_KEY =
  /\b(?:import|from|require\()[^\n]*?(?<![a-z])(tavily|serper|serpapi|exa|firecrawl|groq|mistral|together|deepseek|xai|openrouter|fireworks|cerebras)(?:ai|-js|_py|search\w*)?(?![a-z])/gi;
const KEY_IN_QUOTES = /(?<=["'])[A-Z][A-Z\d_]*_API_KEY(?=["'])/g;

/** Libraries that fetch, report or wrap something by themselves, and how each is told not to. */
const QUIET_LIBRARIES: [RegExp, Record<string, string>][] = [
  [/\b(litellm|crewai|dspy|LiteLLM\w*|LiteLlm)\b/, { LITELLM_LOCAL_MODEL_COST_MAP: "True" }],
  [/\bcrewai\b/, { CREWAI_DISABLE_TELEMETRY: "true" }],
  // It would break a long address over several lines.
  [/\b(from|import) rich\b/, { COLUMNS: "500" }],
  [/chroma/i, { ANONYMIZED_TELEMETRY: "False" }],
  [/sentence.transformers|HuggingFaceEmbedding|\bfrom transformers\b/i, { HF_HUB_OFFLINE: "1" }],
];

interface Variable {
  name: string;
  /** Its value in an example file. */
  example?: string;
  /** How the code reads it, at its most demanding. */
  read?: "with a default" | "as it is" | "or fails";
}

/** Dummy values for the app. Each guess is tried where the one before did not get an answer. */
export interface Variables {
  guesses: Record<string, string>[];
  /** Values for the variables that an error names. */
  namedIn(output: string): Record<string, string>;
}

/** The variables that a project's example files and code name. No value of a real .env is read. */
export function readVariables(project: Project, code: SourceFile[], hasServices: boolean): Variables {
  const provided = modelEnvironment("", "");
  const isOurs = (name: string) =>
    /^[A-Za-z]\w*$/.test(name) && !MACHINE_VARIABLE.test(name) && !Object.hasOwn(provided, name);
  const inFiles = (names: string[]) =>
    upToTop(project).flatMap((up) =>
      names.flatMap((name) => Object.entries(parseEnv(project.read(`${up}/${name}`) ?? ""))),
    );
  const known = new Map<string, Variable>();
  for (const [name] of inFiles([".env", ".env.local"])) known.set(name, { name });
  for (const [name, example] of inFiles(EXAMPLES).reverse()) known.set(name, { name, example: example ?? "" });
  for (const { name, read } of [...code.flatMap(readsIn), ...code.flatMap(keysImpliedBy)]) {
    const earlier = known.get(name);
    const order = [undefined, "with a default", "as it is", "or fails"];
    if (order.indexOf(read) > order.indexOf(earlier?.read)) known.set(name, { ...earlier, name, read });
  }

  const variables = [...known.values()].filter(({ name }) => isOurs(name));
  const isOptional = ({ name, example = "" }: Variable) =>
    SWITCH.test(name) ||
    (!hasServices &&
      !example.startsWith("sqlite") &&
      (SERVER.test(name) || /^(postgres|mysql|mongodb|redis|amqp)/.test(example)));
  const isNeeded = (one: Variable) =>
    one.read === "or fails" ||
    (!isOptional(one) && namesKey(one.name) && (one.read !== "with a default" || one.example !== undefined));
  const isUsual = (one: Variable) => {
    const { name, example, read } = one;
    if (isNeeded(one) || isOptional(one)) return isNeeded(one);
    if (namesKey(name)) return true;
    if (isModelAddress(name, example)) return example !== undefined || read === "as it is";
    return example === undefined
      ? read === "as it is" && /model|deployment|api_version/i.test(name)
      : !isBlank(example) || read === "as it is";
  };
  const quiet = QUIET_LIBRARIES.flatMap(([library, env]) =>
    code.some(({ text }) => library.test(text)) ? Object.entries(env) : [],
  );
  const valuesOf = (some: Variable[]) =>
    Object.fromEntries(some.map(({ name, example }) => [name, dummyValue(name, example)]));
  const isListed = (one: Variable) => isUsual(one) || (!SWITCH.test(one.name) && one.read !== "with a default");
  const guesses = [isUsual, isListed, isNeeded].map((test) =>
    JSON.stringify({ ...valuesOf(variables.filter(test)), ...Object.fromEntries(quiet) }),
  );

  return {
    guesses: [...new Set(guesses)].map((guess) => JSON.parse(guess)),
    namedIn: (output) =>
      valuesOf(
        missingIn(output, known)
          .filter(isOurs)
          .map((name) => known.get(name) ?? { name }),
      ),
  };
}

function keysImpliedBy({ text }: SourceFile): Variable[] {
  const bySdks = [...text.matchAll(READS_OWN_KEY)].map(([, maker = ""]) => `${maker.toUpperCase()}_API_KEY`);
  return [...bySdks, ...(text.match(KEY_IN_QUOTES) ?? [])].map((name) => ({ name, read: "as it is" }));
}

function readsIn({ text }: SourceFile): Variable[] {
  return [...text.matchAll(READ)].flatMap(([whole, quoted, afterQuoted, dotted, afterDotted]): Variable[] => {
    const [name = "", after = ""] = [quoted ?? dotted, afterQuoted ?? afterDotted];
    if (after.includes("=") || (!/^(environ|getenv|process)/.test(whole) && name !== name.toUpperCase())) return [];
    if (/,|\bor\b|\|\||\?\?/.test(after))
      return [
        {
          name,
          read: /["']{2}|None/.test(text.substr(text.indexOf(whole) + whole.length - 1, 6))
            ? "as it is"
            : "with a default",
        },
      ];
    return [{ name, read: whole.startsWith("environ[") || after.trim() === "!" ? "or fails" : "as it is" }];
  });
}

const COMPLAINT =
  /KeyError|missing|not (set|found|defined|provided|configured)|required|must (be|set|provide)|please (set|add|provide)|undefined|environment variable|env var/i;

/** The names that Python, Pydantic, zod, an SDK or the app itself says are not set. */
function missingIn(output: string, known: Map<string, Variable>): string[] {
  const settings = /validation errors? for \w*(Settings|Config)/.test(output)
    ? [...output.matchAll(/^(\w+)\n\s+Field required/gim)]
    : [];
  const lines = output.split("\n").filter((line, at, all) => COMPLAINT.test(`${line} ${all[at + 1] ?? ""}`));
  const words = lines.flatMap((line) => line.match(/\b[A-Z][A-Z\d_]{2,}\b/g) ?? []);
  const isVariable = (word: string) =>
    known.has(word) || (/^[A-Z\d]+(_[A-Z\d]+)+$/.test(word) && !/^(ERR|MODULE|HTTP)_|_(ERROR|FOUND)$/.test(word));
  return [...settings.map(([, name = ""]) => name.toUpperCase()), ...words.filter(isVariable)];
}
