import type { Json, JsonObject } from "../../../base/json.ts";
import type { Route } from "./route.ts";

/** `x.name`, `x["name"]` or `x.get("name")`. */
const TAKEN = String.raw`(?:\??\.get(?:All|list)?\(\s*["']|\??\.?\[["']|\??\.(?!\w+\())(\w{1,40})`;
const takenFrom = (holder: string) => new RegExp(`(?:${holder})${TAKEN}`, "g");
/** `const { a, b } = x`. */
const unpackedFrom = (holder: string) =>
  new RegExp(String.raw`\{([^{}]{1,400})\}(?:\s*:[^=]{1,400})?\s*=[^;\n]{0,80}(?:${holder})`, "g");

const JSON_BODY = String.raw`\b(?:body|data|payload|json|input|validated_data|req_?[dD]ata|request_?(?:[dD]ata|[bB]ody|json))\b(?:\(\))?\)?|get_json\([^()]*\)|request\.body\)`;
const FORM = String.raw`\b(?:form|formData|form_data|POST|cleaned_data|values)\b`;
const QUERY = String.raw`\b(?:request\.(?:args|GET|query_params)|req\.query|searchParams)\b`;
const FILE =
  /\b(?:files|FILES)(?:\.get(?:list)?\(\s*|\[)["']([\w[\]]+)["']|\.(?:single|array)\(\s*["'](\w+)["']|\breq\.files\??\.(\w+)|(?:\.get(?:All)?\(|\bbody\[)["'](files?|pdfs?|documents?|upload)["']|^\s+(\w+) ?= ?\w+\.FileField\(/m;
/** A field of a class, a struct, a form or a serializer, or of a handler's own parameter. */
const DECLARED =
  /json:"(\w{1,40})|^ {2,8}(\w{1,40})(?:: ?(?:str|int|bool|list|List|Optional)\b| ?= ?(?:forms|serializers)\.)|[(,] ?\{([\w, ]{1,200})\}\) ?=>/gm;
const ZOD = /\b(\w{1,40}): ?z\s*\.(\w+)\((?:\[?\s*["']([^"']+)["'])?([^\n]*)/g;

const namesBy = (code: string, ...patterns: RegExp[]): string[] =>
  patterns
    .flatMap((pattern) => [...code.matchAll(pattern)])
    .flatMap((match) =>
      (match.slice(1).find(Boolean) ?? "").split(",").flatMap((entry) => /^\s*([a-z_]\w*)/i.exec(entry)?.[1] ?? []),
    );

/** What a handler's code takes from a request. Nothing is known to be required, and types only where zod gives them. */
export function partsReadBy(code: string, method: string): Pick<Route, "json" | "form" | "query" | "file" | "unsure"> {
  const typed = new Map<string, Json>(
    [...code.matchAll(ZOD)].map(([, name = "", type = "", first]): [string, Json] => [
      name,
      first && /enum|literal/.test(type) ? { enum: [first] } : /^(boolean|number)$/.test(type) ? { type } : {},
    ]),
  );
  const declared = [...namesBy(code, DECLARED), ...typed.keys()];
  // Whatever the parsed body is called.
  const aliases = namesBy(code, /\b(\w+) ?= ?(?:await )?(?:\w+\.)*(?:get_json\(|json\b|loads\(request|body\b)/g);
  const body = [JSON_BODY, ...aliases.map((name) => `\\b${name}\\b`)].join("|");
  const inJson = namesBy(
    code,
    takenFrom(body),
    unpackedFrom(String.raw`\bbody\b|\bjson\b|\bvalid\(|[pP]arse\(|\.data\b`),
  );
  const inForm = namesBy(code, takenFrom(FORM));
  const inQuery = namesBy(code, takenFrom(QUERY), unpackedFrom(QUERY), /\breq\.query\(["'](\w+)/g);
  const file = FILE.exec(code)?.slice(1).find(Boolean);
  const isForm = inForm.length > 0 || file !== undefined || /request\.POST|parseBody\(|validate_on_submit/.test(code);
  const schemaOf = (names: string[]): JsonObject => ({
    properties: Object.fromEntries(names.filter((name) => name !== file).map((name) => [name, typed.get(name) ?? {}])),
  });
  const query = inQuery.length > 0 ? schemaOf(inQuery) : undefined;
  if (method === "GET") return { query, unsure: inQuery };
  return {
    json: schemaOf([...inJson, ...declared]),
    form: isForm ? schemaOf([...inForm, ...declared, ...(inForm.length === 0 ? inJson : [])]) : undefined,
    query,
    file,
    unsure: [...inJson, ...inForm, ...inQuery, ...declared],
  };
}
