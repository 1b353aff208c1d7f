import { type Json, type JsonObject, mapStrings } from "../../../base/json.ts";
import { object } from "../../../wire/fields.ts";
import {
  branchesOf,
  CONVERSATION,
  fieldsOf,
  type Known,
  type Part,
  propertiesOf,
  requestTo,
  typeOf,
} from "../routes/fill.ts";
import type { AskDraft, Route } from "../routes/route.ts";

const PROMPT = "{{prompt}}";
const USUAL_FIELDS = "message prompt question query input text q content msg user_input user_message messages".split(
  " ",
);
const SOUNDS_LIKE_WORDS = /mess|msg|prompt|quest|query|input|text|content|parts|utter|task|topic|request/i;
/** The words would reach the model from these too, but no user types there. */
const NOT_THE_USERS =
  /system|instruction|developer|context|persona|^(role|type|model\w*|provider|lang\w*|name|title|mode|stream)$|(^|_)(id|key|token|url)$|(Id|Key|Url)$/;
const MOST_A_ROUTE = 36;
const DEEPEST = 4;

/** A value with the user's words somewhere in it. The lower its doubt, the sooner it is tried. */
interface Way {
  value: Json;
  doubt: number;
  historyItem?: Json;
}

const PLAIN_MESSAGE = { role: "user", content: PROMPT };
const PARTS = [{ type: "text", text: PROMPT }];
/** A message as most apps take it, and as the AI SDK's useChat sends it: since version 5, and before. */
const MESSAGES: Json[] = [
  PLAIN_MESSAGE,
  { id: "{{uuid}}", role: "user", parts: PARTS },
  { id: "{{uuid}}", createdAt: "2025-01-01T00:00:00.000Z", ...PLAIN_MESSAGE, parts: PARTS },
  { role: "user", parts: [{ text: PROMPT }] },
];

function asHistory({ value, doubt }: Way): Way {
  const item = mapStrings(value, (text) => (text === PROMPT ? "{{text}}" : text === "user" ? "{{role}}" : text));
  if (object(item).role !== "{{role}}") return { value: [value], doubt };
  const isUsual = Object.keys(object(item)).length === 2 && object(item).content === "{{text}}";
  return { value: ["{{history}}", value], doubt, ...(!isUsual && { historyItem: item }) };
}

/** useChat calls the conversation `id`. Further in, that is a message's. */
const withChatId = (known: Known): Known =>
  known.flatMap(
    ([name, value]): Known =>
      name === CONVERSATION
        ? [
            [name, value],
            [/^id$/, value],
          ]
        : [[name, value]],
  );

function doubtOf(name: string): number {
  if (NOT_THE_USERS.test(name)) return Infinity;
  if (/history/i.test(name)) return 3;
  return USUAL_FIELDS.includes(name) ? 0 : SOUNDS_LIKE_WORDS.test(name) ? 1 : 2;
}

function waysInto(union: JsonObject, name: string, known: Known, also: string[], depth = 0): Way[] {
  if (depth > DEEPEST) return [];
  return branchesOf(union).flatMap((schema): Way[] => {
    const type = typeOf(schema);
    const messages = MESSAGES.map((value, at) => ({ value, doubt: at / 10 }));
    if (schema.enum || schema.const !== undefined || schema.format) return [];
    if (type === "string") return [{ value: PROMPT, doubt: 0 }];
    if (type === "array") {
      const items = object(schema.items);
      const isDescribed = branchesOf(items).some((item) => item.properties || typeOf(item) === "string");
      const described = isDescribed
        ? waysInto(
            items,
            "",
            known.filter(([, value]) => value !== "{{history}}"),
            [],
            depth + 1,
          )
        : [];
      return [...described, ...(/mess|history/i.test(name) ? messages : [])]
        .sort((a, b) => a.doubt - b.doubt)
        .map(asHistory);
    }
    if (propertiesOf(schema).length > 0)
      return propertiesOf(schema).flatMap(([field, property]) =>
        waysInto(property, field, known, [], depth + 1).map(({ value, doubt, historyItem }) => ({
          value: { ...fieldsOf(schema, depth === 0 ? withChatId(known) : known, also), [field]: value },
          doubt: doubt + doubtOf(field),
          historyItem,
        })),
      );
    if (!/any|object/.test(type)) return [];
    if (/messages|history|^(contents|conversation)$/i.test(name)) return messages.map(asHistory);
    const inner = /^(message|input)$/.test(name)
      ? messages.slice(0, 3).map(({ value }) => ({ value, doubt: 0.5 }))
      : [];
    return type === "any" ? [{ value: PROMPT, doubt: 0 }, ...inner] : inner;
  });
}

/** The parameter of a route's path that takes the user's words, as in /ask/{question}. */
export const questionInPath = ({ path }: Route): string | undefined =>
  path.match(/(?<=\{)\w+(?=\})/g)?.find((name) => USUAL_FIELDS.includes(name));

/** The requests that may take a question to this route, the likeliest first. */
export function questionsTo(route: Route, known: Known): AskDraft[] {
  const guessed = { properties: Object.fromEntries(USUAL_FIELDS.map((name) => [name, {}])) };
  const isVague = route.knownFrom !== "description" || propertiesOf(route.json).length === 0;
  const places: { part: Part; schema?: JsonObject; doubt: number }[] = [
    { part: "form", schema: route.form, doubt: 0 },
    { part: "json", schema: route.json, doubt: 0 },
    { part: "query", schema: route.query, doubt: 0.5 },
    { part: "json", schema: route.json && isVague ? guessed : undefined, doubt: 4 },
  ];
  // With the fields that it surely takes; with all that it reads; and with nothing but the words.
  const fillings: [Known, string[]][] = [
    [known, []],
    [known, route.unsure ?? []],
    [[], []],
  ];
  const ways = places.flatMap(({ part, schema, doubt }) =>
    fillings.flatMap(([named, also], at) =>
      (schema ? waysInto(schema, "", named, also) : []).map((way) => ({
        ...way,
        part,
        doubt: way.doubt + doubt + at * 0.35,
      })),
    ),
  );
  const asks = ways
    .filter(({ doubt, value }) => doubt < Infinity && typeof value === "object")
    .sort((a, b) => a.doubt - b.doubt)
    .map(({ part, value, historyItem }) => {
      const isChatApi = part === "json" && route.path.endsWith("/completions");
      const ask = requestTo(route, known, part, isChatApi ? { model: "gpt-4o", ...object(value) } : value);
      return JSON.stringify({ ...ask, historyItem });
    });
  const inPath = questionInPath(route);
  if (inPath) asks.unshift(JSON.stringify(requestTo(route, [[new RegExp(`^${inPath}$`), PROMPT], ...known])));
  return [...new Set(asks)].slice(0, MOST_A_ROUTE).map((ask) => JSON.parse(ask));
}
