import { propertiesOf } from "../routes/fill.ts";
import type { Route } from "../routes/route.ts";
import { questionInPath } from "./questions.ts";

/** Outside a contained run, only a route with such a name is sent anything: any other might change something. */
const CHAT =
  /^(?:\/[\w-]{1,40}){0,4}?\/(chat|ask|query|question|answer|completions?|generate|agent|assistant|rag|respond|invoke|converse|messages?|stream)([/_-]stream)?\/?$/i;
const CHANGES = /delete|remove|reset|clear|admin|sql|graphql|mail|sms|slack/i;

const SOUNDS_LIKE_CHAT =
  /chat|ask|message|agent|assistant|convers|query|question|answer|respon|complet|invoke|prompt|talk|\b(rag|qa|runs?|send|generate|stream)\b/i;
/** These may call the model too, but are not what a user talks to. */
const SIDE_JOB =
  /title|summar|suggest|feedback|ingest|upload|embed|index|history|transcri|speech|tts|image|batch|playground|eval|test|debug|webhook/i;
/** These could end the search itself. */
const NEVER = /shutdown|logout|delete|remove|reset|clear|admin/i;
const MOST_ROUTES = 40;

export const isNamedAsChat = ({ path }: Route): boolean => SOUNDS_LIKE_CHAT.test(path) && !SIDE_JOB.test(path);

function meritOf(route: Route): number {
  const { path, method, knownFrom, json, form, query } = route;
  const fields = [json, form, query].flatMap(propertiesOf).map(([name]) => name);
  const merits = [
    [!SIDE_JOB.test(path), 32],
    [knownFrom !== "habit", 16],
    [method === "POST", 8],
    [SOUNDS_LIKE_CHAT.test(path), 4],
    [fields.some((name) => /mess|msg|prompt|quest|query|input/i.test(name)), 3],
    // In an app's code, /chat/completions is mostly the provider's route.
    [/chat|ask/i.test(path) && !path.endsWith("/chat/completions"), 2],
    [CHAT.test(path), 1],
    [!/stream/i.test(path), 0.5],
  ] as const;
  return merits.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), 0);
}

/** The routes that may be sent a question, the likeliest first. */
export function rankRoutes(routes: Route[], isContained: boolean): Route[] {
  const mayBeAsked = (route: Route) => {
    const { path, method } = route;
    const takesWords = propertiesOf(route.query).length > 0 || questionInPath(route) !== undefined;
    if (method !== "POST" && !(method === "GET" && takesWords)) return false;
    return isContained ? !NEVER.test(path) : CHAT.test(path) && !CHANGES.test(path);
  };
  return routes
    .filter(mayBeAsked)
    .sort((a, b) => meritOf(b) - meritOf(a))
    .slice(0, MOST_ROUTES);
}
