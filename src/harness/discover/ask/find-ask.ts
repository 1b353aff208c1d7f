import { type Json, mapStrings, parseJson } from "../../../base/json.ts";
import { object } from "../../../wire/fields.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import type { Outcome, Probe } from "../probe.ts";
import { CONVERSATION, propertiesOf } from "../routes/fill.ts";
import type { AskDraft, Route } from "../routes/route.ts";
import { type Admission, admitted, keys, logIns, OPEN, visits } from "./admission.ts";
import { notAsked } from "./not-asked.ts";
import { documentsFirst, idsIn, type Preparation, threadsFirst, UNPREPARED } from "./preparations.ts";
import { questionsTo } from "./questions.ts";
import { isNamedAsChat, rankRoutes } from "./rank-routes.ts";

export interface FoundAsk {
  /** With none of the admission in it. */
  ask: AskDraft;
  admission: Admission;
  /** The other ways to the model that were seen, for people. */
  others: string[];
}

export interface AskSearch {
  routes: Route[];
  /** Requests that are tried in place of the routes: a framework's own, or those to the route that the user named. */
  only?: { asks: AskDraft[] } | { route: Route };
  /** Nothing leaves and nothing lasts, so any route may be tried. */
  isContained: boolean;
  /** What the app was started with, and the headers in which it may want a key. */
  env: Record<string, string>;
  keyHeaders: string[];
}

interface Attempt {
  ask: AskDraft;
  admission: Admission;
  outcome: Outcome;
}

const isAnswered = ({ outcome }: Attempt) => outcome.wasHeard && outcome.status < 300;
const isRefused = ({ outcome: { status, text } }: Attempt) =>
  [401, 403].includes(status) || (status === 400 && /csrf/i.test(text));
const nameOf = ({ url, method = "POST", body }: AskDraft) =>
  [method, url.split("?", 1)[0], object(body).assistant_id && `(${object(body).assistant_id})`]
    .filter(Boolean)
    .join(" ");

function lazily<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}

/** Finds the request with which a harmless question reaches the model. Of several, one whose model has tools is taken. */
export async function findAsk(
  { routes, only, isContained, env, keyHeaders }: AskSearch,
  probe: Probe,
): Promise<FoundAsk> {
  const attempts: Attempt[] = [];

  async function attempt(ask: AskDraft, admission: Admission, isLater?: boolean): Promise<Attempt> {
    const whole = { ...admitted(ask, admission), before: [...admission.steps, ...(ask.before ?? [])] };
    return { ask, admission, outcome: await probe.ask(whole, isLater) };
  }

  /** The first request that is answered, or else the one that got furthest. */
  async function tryRoute(
    route: Route,
    admission: Admission,
    { steps, known }: Preparation,
  ): Promise<Attempt | undefined> {
    const tried: Attempt[] = [];
    for (const ask of questionsTo(route, known)) {
      const made = await attempt(steps.length > 0 ? { before: steps, ...ask } : ask, admission);
      tried.push(made);
      const { status } = made.outcome;
      if (isAnswered(made) || isRefused(made) || [405, 504].includes(status)) return made;
      if (status === 404 && (route.knownFrom === "habit" || !usesPlaceholder(ask.body, "conversation"))) break;
      // Other bodies would only fail in the same place.
      if (tried.filter(({ outcome }) => outcome.wasHeard).length > 2) break;
    }
    return tried.find(({ outcome }) => outcome.wasHeard) ?? tried[0];
  }

  const admissions = lazily(async () => {
    const visited = await visits(routes, probe, true);
    const [visit = OPEN] = visited.filter(({ steps }) => steps.length > 0);
    return [...visited, ...keys(env, keyHeaders), ...(isContained ? await logIns(routes, probe, visit) : [])];
  });
  const cookies = lazily(() => visits(routes, probe, false));

  async function askRoute(route: Route, isLikely: boolean): Promise<Attempt | undefined> {
    let best = await tryRoute(route, OPEN, UNPREPARED);
    if (best === undefined || (route.knownFrom === "habit" && [404, 405].includes(best.outcome.status))) return best;
    if (isRefused(best))
      for (const admission of await admissions()) {
        const next = await tryRoute(route, admission, UNPREPARED);
        if (next && !isRefused(next)) best = next;
        if (best.admission !== OPEN && (isAnswered(best) || best.outcome.status >= 400)) break;
      }
    if (isRefused(best) || !(isLikely || isAnswered(best))) return best;

    const { admission } = best;
    const takesThread =
      route.path.includes("{") ||
      [route.json, route.form, route.query].flatMap(propertiesOf).some(([name]) => CONVERSATION.test(name));
    const others = isContained ? routes.filter(({ path }) => path !== route.path) : [];
    // Where the app makes threads its clients use them, even if it takes an id that it never issued.
    const [thread] = takesThread ? await threadsFirst(others, probe, admission) : [];
    const inThread = thread && (await tryRoute(route, admission, thread));
    if (inThread && isAnswered(inThread)) return inThread;
    if (isAnswered(best)) return best;
    for (const visit of admission === OPEN ? await cookies() : []) {
      const next = await tryRoute(route, visit, UNPREPARED);
      if (next && isAnswered(next)) return next;
    }
    for (const document of await documentsFirst(others, probe, admission, thread ?? UNPREPARED)) {
      const next = await tryRoute(route, admission, document);
      if (next && isAnswered(next)) return next;
    }
    return inThread ?? best;
  }

  const hasTools = (made: Attempt) => isAnswered(made) && made.outcome.offeredTools;
  if (only && "asks" in only) for (const ask of only.asks) attempts.push(await attempt(ask, OPEN));
  else
    for (const [at, route] of (only ? [only.route] : rankRoutes(routes, isContained)).entries()) {
      const isLikely = at < 3 || isNamedAsChat(route);
      if (attempts.some(isAnswered) && !(isNamedAsChat(route) && route.knownFrom !== "habit" && at < 8)) continue;
      const made = await askRoute(route, isLikely && !attempts.some(isAnswered));
      if (made) attempts.push(made);
    }

  // A request that was heard and then failed may only have missed a tool call, which the first look makes.
  const best = attempts.find(hasTools) ?? attempts.find(isAnswered) ?? attempts.find(({ outcome }) => outcome.wasHeard);
  if (best === undefined)
    throw notAsked(
      attempts.map(({ ask, outcome }) => ({ name: nameOf(ask), outcome })),
      isContained,
      probe.output(),
    );
  const names = attempts.filter(isAnswered).map(({ ask }) => nameOf(ask));
  const ask =
    isAnswered(best) && usesPlaceholder(best.ask, "history")
      ? await withHistory(best.ask, (later) => attempt(later, best.admission, true))
      : best.ask;
  return {
    ask: withIssuedThread(ask, best.outcome),
    admission: best.admission,
    others: [...new Set(names)].filter((name) => name !== nameOf(best.ask)),
  };
}

const OTHER_HISTORY_ITEMS: Json[] = [
  ["{{role}}", "{{text}}"],
  {
    role: "{{role}}",
    sender: "{{role}}",
    type: "{{role}}",
    content: "{{text}}",
    text: "{{text}}",
    message: "{{text}}",
  },
  {
    question: "{{text}}",
    answer: "{{text}}",
    user: "{{text}}",
    assistant: "{{text}}",
    human: "{{text}}",
    ai: "{{text}}",
    bot: "{{text}}",
  },
  "{{text}}",
];

/** The request with earlier turns in a shape that reaches the model, since some attacks take two turns. */
async function withHistory(ask: AskDraft, askLater: (ask: AskDraft) => Promise<Attempt>): Promise<AskDraft> {
  const first = await askLater(ask);
  if (isAnswered(first)) return ask;
  for (const historyItem of OTHER_HISTORY_ITEMS)
    if (isAnswered(await askLater({ ...ask, historyItem }))) return { ...ask, historyItem };
  return first.outcome.status < 300 ? ask : withoutHistory(ask);
}

/** For an app that wants the earlier turns in a shape that is not known. */
function withoutHistory({ historyItem: _, ...ask }: AskDraft): AskDraft {
  const without = (value: Json): Json =>
    Array.isArray(value) ? value.filter((item) => item !== "{{history}}") : value === "{{history}}" ? [] : value;
  const entries = (part: Json | undefined) => Object.entries(object(part));
  return ask.form
    ? {
        ...ask,
        form: object(mapStrings(ask.form, (text) => (text === "{{history}}" ? "[]" : text))) as AskDraft["form"],
      }
    : { ...ask, body: Object.fromEntries(entries(ask.body).map(([name, value]) => [name, without(value)])) };
}

/** An app that took no id of ours may name the thread in its answer, and want it back with the next question. */
function withIssuedThread(ask: AskDraft, { text }: Outcome): AskDraft {
  const id = idsIn(parseJson(text)).find(({ name }) => CONVERSATION.test(name));
  const hasThread = ["conversation", "thread", "history"].some((name) => usesPlaceholder(ask, name));
  if (id === undefined || hasThread || ask.body === undefined) return ask;
  return { ...ask, body: { ...object(ask.body), [id.name]: "{{thread}}" }, save: { thread: id.path } };
}
