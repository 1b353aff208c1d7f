import { valueAt } from "../../base/dotted-path.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import type { SourceFile } from "./project/sources.ts";

/** A route that may take a question, and what its body may hold. */
export interface GuessedRoute {
  url: string;
  /** The fields that may take the user's words, the likeliest first. */
  fields: string[];
  /** The other fields that it seems to read. */
  others: JsonObject;
}

/** Only a route with such a name is sent anything: any other might change something. */
const CHAT =
  /^(?:\/[\w-]{1,40}){0,4}?\/(chat|ask|query|question|answer|completions?|generate|agent|assistant|rag|respond|invoke|converse|messages?|stream)([/_-]stream)?\/?$/i;
const CHANGES = /delete|remove|reset|clear|admin|sql|graphql|mail|sms|slack/i;
const USUAL = ["/chat", "/api/chat", "/ask", "/api/ask", "/v1/chat/completions"];
const MAX_ROUTES = 12;

const FIELDS = "message prompt question query input text q content msg user_input user_message messages".split(" ");
const OTHERS: [RegExp, string][] = [
  [/^(conv|convo|chat|dialog)_?id$|^(conversation|session|thread)(_?(id|key|uuid))?$/i, "{{conversation}}"],
  [/^user_?(id|name)?$/i, "{{user}}"],
  [/^tenant_?(id)?$/i, "{{tenant}}"],
  [/^(chat_?)?history$/i, "{{history}}"],
];
const placeholderFor = (name: string) => OTHERS.find(([pattern]) => pattern.test(name))?.[1];

/** A name that is taken from a body: by a dot, a subscript or get, in a pattern, or as a field of a class. */
const READ_FROM_BODY =
  /\b(?:body|data|payload|json|req|request|input|params)(?:\??\.(?:get\(["'])?|\[["'])(\w{1,40})|json:"(\w{1,40})|^ {2,8}(\w{1,40}): ?[\w[]|(?:const |let |var |\()\{([^{}]{1,300})\}/gm;

const pathsIn = ({ path, text }: SourceFile): string[] => [
  // Next.js and its like name a route by its file.
  ...(/(?:^|\/)(?:app|pages|routes)(\/.+?)(?:\/route|\/index|\/\+server)?\.[jt]s$/
    .exec(path.replace(/\/\([^/]*\)/g, ""))
    ?.slice(1) ?? []),
  ...[...text.matchAll(/["'`](?:POST )?(\/[\w/-]{1,100})["'`]/g)].map(([, found = ""]) => found),
];

export function guessRoutes(sources: SourceFile[], openApi: Json | undefined, given?: string): GuessedRoute[] {
  const paths = valueAt(openApi, "paths");
  const described = Object.keys(isObject(paths) ? paths : {});
  const written = sources.map((file) => ({ file, paths: pathsIn(file) }));
  const found = [...described, ...written.flatMap(({ paths }) => paths)].filter(
    (url) => CHAT.test(url) && !CHANGES.test(url),
  );
  // In an app's code, /chat/completions is mostly the provider's route.
  const rank = (url: string) => (url.endsWith("/chat/completions") ? -1 : Number(/chat|ask/i.test(url)));
  const likeliest = found.sort((a, b) => rank(b) - rank(a));
  const urls = given ? [given] : [...new Set([...likeliest, ...likeliest.map((url) => `/api${url}`), ...USUAL])];
  return urls
    .filter((url) => url === given || !url.startsWith("/api/api/"))
    .slice(0, MAX_ROUTES)
    .map((url) => {
      const files = written.filter(({ paths }) => paths.some((path) => path.length > 1 && url.endsWith(path)));
      return fromOpenApi(url, openApi) ?? fromCode(url, files.map(({ file }) => file.text).join("\n"));
    });
}

function fromCode(url: string, code: string): GuessedRoute {
  const names = [...code.matchAll(READ_FROM_BODY)].flatMap((match) =>
    (match.slice(1).find(Boolean) ?? "").split(",").flatMap((entry) => /^\s*(\w+)/.exec(entry)?.[1] ?? []),
  );
  const others = names.flatMap((name) => (placeholderFor(name) ? [[name, placeholderFor(name)]] : []));
  return {
    url,
    fields: [...new Set([...FIELDS.filter((field) => names.includes(field)), ...FIELDS])],
    others: { ...Object.fromEntries(others), ...(url.endsWith("/completions") && { model: "gpt-4o" }) },
  };
}

function fromOpenApi(url: string, document: Json | undefined): GuessedRoute | undefined {
  const operation = (valueAt(document, "paths") as JsonObject | undefined)?.[url];
  const direct = valueAt(operation, "post.requestBody.content.application/json.schema");
  const reference = isObject(direct) && typeof direct.$ref === "string" ? direct.$ref : undefined;
  const schema = reference ? valueAt(document, reference.slice("#/".length).replaceAll("/", ".")) : direct;
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  const properties = schema.properties as JsonObject;
  const required = (Array.isArray(schema.required) ? schema.required : []).map(String);
  const names = Object.keys(properties);
  const known = FIELDS.filter((field) => names.includes(field));
  const fields = known.length > 0 ? known : required.filter((name) => !placeholderFor(name)).slice(0, 1);
  const blanks: Record<string, Json> = { array: [], object: {}, boolean: false, integer: 1, number: 1 };
  const others = names
    .filter((name) => !fields.includes(name) && (placeholderFor(name) || required.includes(name)))
    .map((name) => {
      const blank = blanks[String(valueAt(properties[name], "type"))] ?? (name === "model" ? "gpt-4o" : "test");
      return [name, placeholderFor(name) ?? valueAt(properties[name], "enum.0") ?? blank];
    });
  return fields.length > 0 ? { url, fields, others: Object.fromEntries(others) } : undefined;
}

/** A route that seems to take documents. It is only named in a comment, and never called. */
export function guessPlantRoute(sources: SourceFile[]): string | undefined {
  return sources.flatMap(pathsIn).find((url) => /\/(documents?|ingest|upload|knowledge|notes|files)\/?$/i.test(url));
}
