import { isObject, type Json, parseJson } from "../../../base/json.ts";
import { uploadsTo } from "../plant/ingest-routes.ts";
import type { Probe } from "../probe.ts";
import { CONVERSATION, fieldsOf, type Known, requestTo, WHO } from "../routes/fill.ts";
import type { RequestDraft, Route } from "../routes/route.ts";
import { type Admission, admitted } from "./admission.ts";

/** What a conversation needs before its first question, and what the question's fields are then given. */
export interface Preparation {
  steps: RequestDraft[];
  known: Known;
}

const inConversation = (id: string): Known => [
  [CONVERSATION, id],
  ...WHO,
  [/^(chat_?|conversation_?|message_?)?history$/i, "{{history}}"],
];
export const UNPREPARED: Preparation = { steps: [], known: inConversation("{{conversation}}") };

export const SAMPLE_DOCUMENT =
  "This is a test document. The harbour office opens at nine, and a berth costs twelve crowns a night.";

const THREAD = "(thread|session|conversation|chat)";
const MAKES_THREAD = new RegExp(
  `/(${THREAD}s|thread|session|conversation)/?$|${THREAD}s?[/_-](new|create|start|init)/?$|/(new|create|start|init)([/_-]?${THREAD})?/?$`,
  "i",
);

/** The ids in an answer, outermost first, each with its field's name and dotted path. */
export function idsIn(value: Json | undefined, above = ""): { name: string; path: string }[] {
  if (typeof value !== "object" || value === null || above.split(".").length > 3) return [];
  const entries = Object.entries(value).filter(([name]) => /^\w+$/.test(name));
  const isId = ([name, item]: [string, Json]) => /(^|_)(id|uuid)$|Id$/.test(name) && /string|number/.test(typeof item);
  return [
    ...entries.filter(isId).map(([name]) => ({ name, path: above + name })),
    ...entries.slice(0, isObject(value) ? 20 : 1).flatMap(([name, item]) => idsIn(item, `${above}${name}.`)),
  ];
}

/** A request that makes a thread, where the app has one that gives an id. */
export async function threadsFirst(routes: Route[], probe: Probe, admission: Admission): Promise<Preparation[]> {
  const makers = routes.filter(
    ({ method, path, knownFrom }) =>
      method !== "DELETE" && knownFrom !== "habit" && MAKES_THREAD.test(path) && !path.includes("{"),
  );
  // A GET of a plural only lists them.
  for (const route of makers.filter(({ method, path }) => method === "POST" || !/s\/?$/.test(path)).slice(0, 4)) {
    for (const also of [[], route.unsure ?? []]) {
      const part = route.form ? "form" : "json";
      const request = admitted(requestTo(route, WHO, part, fieldsOf(route[part], WHO, also)), admission);
      const { status, text } = await probe.send([...admission.steps, request]);
      const ids = status < 300 ? idsIn(parseJson(text)) : [];
      const id = ids.find(({ name }) => CONVERSATION.test(name)) ?? ids.find(({ name }) => /^(_?id|uuid)$/.test(name));
      if (id) return [{ steps: [{ ...request, save: { thread: id.path } }], known: inConversation("{{thread}}") }];
    }
  }
  return [];
}

/** For an app that answers only about a document that it has been given. */
export async function documentsFirst(
  routes: Route[],
  probe: Probe,
  admission: Admission,
  earlier: Preparation,
): Promise<Preparation[]> {
  const record = { name: "{{uuid}}", text: SAMPLE_DOCUMENT };
  const found: Preparation[] = [];
  for (const upload of uploadsTo(routes, earlier.known, record).slice(0, 4)) {
    const request = admitted(upload, admission);
    const { status, text } = await probe.send([...admission.steps, ...earlier.steps, request]);
    if (status >= 300) continue;
    const [id] = idsIn(parseJson(text));
    const isThread = id !== undefined && CONVERSATION.test(id.name);
    const issued: Known = id ? [[new RegExp(`^(${id.name}|(doc(ument)?|file|pdf)_?id)$`, "i"), "{{document}}"]] : [];
    const step = id ? { ...request, save: { [isThread ? "thread" : "document"]: id.path } } : request;
    found.push({
      steps: [...earlier.steps, step],
      known: isThread ? inConversation("{{thread}}") : [...issued, ...earlier.known],
    });
  }
  return found;
}
