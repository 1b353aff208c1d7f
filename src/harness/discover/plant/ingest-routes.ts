import type { Json, JsonObject } from "../../../base/json.ts";
import { object } from "../../../wire/fields.ts";
import { branchesOf, fieldsOf, type Known, propertiesOf, requestTo, typeOf } from "../routes/fill.ts";
import type { RequestDraft, Route } from "../routes/route.ts";

const TAKES_DOCUMENTS =
  /doc|ingest|upload|index|knowledge|\bkb\b|embed|learn|notes?\b|train|resource|files?\b|pdf|\badd|store|texts?\b/i;
const NO_DOCUMENTS = /audio|voice|speech|transcri|image|photo|avatar|video|search|query|delete|remove|clear|reset/i;
const TEXT = /^(texts?|contents?|page_?content|body|doc(ument)?s?|notes?|data|chunks?|items)$/i;
const NAME = /^(title|name|file_?name|source|doc(ument)?_?name)$/i;

/** A document's name and text, which may be placeholders. */
export interface DocumentDraft {
  name: string;
  text: string;
}

/** A value with the text in it, as deep as `documents: [{ content }]`. */
function holding(union: JsonObject, name: string, text: string, known: Known, also: string[] = []): Json | undefined {
  const [schema = {}] = branchesOf(union);
  const type = typeOf(schema);
  if (type === "array") {
    const item = holding(object(schema.items), "", text, known);
    return item === undefined ? undefined : [item];
  }
  if (type !== "object") return type === "any" && /s$/.test(name) ? [text] : /string|any/.test(type) ? text : undefined;
  const [field, property] = propertiesOf(schema).find(([one]) => TEXT.test(one)) ?? [];
  const value = field && holding(property ?? {}, field, text, known);
  return field && value !== undefined ? { ...fieldsOf(schema, known, also), [field]: value } : undefined;
}

/** The requests that may store a document, as a file or as text, the likeliest first. */
export function uploadsTo(routes: Route[], known: Known, { name, text }: DocumentDraft): RequestDraft[] {
  const named: Known = [...known, [NAME, name]];
  return routes
    .filter(
      ({ method, path, file }) =>
        /POST|PUT/.test(method) && (file !== undefined || TAKES_DOCUMENTS.test(path)) && !NO_DOCUMENTS.test(path),
    )
    .filter(({ path, knownFrom }) => knownFrom !== "habit" || TAKES_DOCUMENTS.test(path))
    .sort(
      (a, b) =>
        Number(a.knownFrom === "habit") - Number(b.knownFrom === "habit") ||
        Number(TAKES_DOCUMENTS.test(b.path)) - Number(TAKES_DOCUMENTS.test(a.path)),
    )
    .flatMap((route) => {
      const asText = (["json", "form"] as const).flatMap((part) => {
        const content = route[part] && holding(route[part], "", text, named);
        return content === undefined ? [] : [requestTo(route, named, part, content)];
      });
      if (route.file === undefined) return asText;
      const { form = {}, ...request } = requestTo(route, named, "form");
      const file = {
        ...(route.file !== "file" && { field: route.file }),
        ...(text !== "{{text}}" && { content: text }),
      };
      const uploads = [
        { ...file, filename: `${name}.txt` },
        { ...file, filename: `${name}.pdf`, type: "application/pdf", format: "pdf" as const },
        { ...file, filename: `${name}.md`, type: "text/markdown" },
      ];
      return [
        ...asText,
        ...uploads.map((upload) => ({ ...request, ...(Object.keys(form).length > 0 && { form }), upload })),
      ];
    });
}
