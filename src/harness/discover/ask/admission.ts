import { stringsIn } from "../../../base/dotted-path.ts";
import { parseJson } from "../../../base/json.ts";
import type { Probe } from "../probe.ts";
import { fieldsOf, type Known, requestTo } from "../routes/fill.ts";
import type { RequestDraft, Route } from "../routes/route.ts";

/** What an app wants before it takes any request: a visit to its page, a key, or a log-in. */
export interface Admission {
  kind: "none" | "visit" | "key" | "log-in";
  steps: RequestDraft[];
  headers: Record<string, string>;
}

export const OPEN: Admission = { kind: "none", steps: [], headers: {} };

export const admitted = <Request extends RequestDraft>(request: Request, { headers }: Admission): Request =>
  Object.keys(headers).length === 0 ? request : { ...request, headers: { ...request.headers, ...headers } };

const TOKEN_IN_PAGE = 'name="(?:csrf[_-]token|_csrf|csrfmiddlewaretoken)"[^>]*(?:value|content)="([^"]+)"';
/** Django asks only that the cookie and the header agree. */
const ANY_TOKEN = "cofferdam0cofferdam0cofferdam0co";

/** A page that gives a CSRF token, or else one that sets a cookie. */
export async function visits(routes: Route[], probe: Probe, wasRefused: boolean): Promise<Admission[]> {
  const pages = routes.filter(
    ({ method, path }) => method === "GET" && !/\{|logout|delete|remove|reset|clear/i.test(path),
  );
  const paths = pages.map(({ path }) => path).filter((path) => /csrf|^\/(\w+\/)?(chat\w*|index|home)?\/?$/i.test(path));
  const found: Admission[] = [];
  for (const url of [...new Set(["/", ...paths])].slice(0, 5)) {
    const { status, headers, text } = await probe.get(url);
    const cookies = String(headers["set-cookie"] ?? "");
    const saved = /\bcsrftoken=/.test(cookies)
      ? "cookie:csrftoken"
      : new RegExp(TOKEN_IN_PAGE).test(text) && `match:${TOKEN_IN_PAGE}`;
    const visit = { method: "GET", url };
    if (status >= 400) continue;
    if (saved)
      return [{ kind: "visit", steps: [{ ...visit, save: { csrf: saved } }], headers: { "x-csrftoken": "{{csrf}}" } }];
    if (cookies && found.length === 0) found.push({ kind: "visit", steps: [visit], headers: {} });
  }
  const agreeing = { cookie: `csrftoken=${ANY_TOKEN}`, "x-csrftoken": ANY_TOKEN };
  return [...found, ...(wasRefused ? [{ kind: "visit" as const, steps: [], headers: agreeing }] : [])];
}

/** The app's own key is one of the dummies that it was started with. */
export function keys(env: Record<string, string>, headerNames: string[]): Admission[] {
  const own = Object.entries(env).filter(([name]) =>
    /^(\w*(APP|AUTH|ACCESS|SERVICE|SERVER|BEARER|INTERNAL|CLIENT|BACKEND)_\w*|API_(KEYS?|TOKEN|SECRET\w*)|SECRET_\w+)$/.test(
      name,
    ),
  );
  // The last is for an app that takes any key, or passes it on to its model.
  return [...new Set([...own.slice(0, 4).map(([, value]) => value), "{{modelKey}}"])].flatMap((key) =>
    [
      { authorization: `Bearer ${key}` },
      ...[...new Set([...headerNames, "x-api-key"])].map((name) => ({ [name]: key })),
    ].map((headers) => ({ kind: "key" as const, steps: [], headers })),
  );
}

/** Makes a user and logs them in. That is a write, so it is for contained runs only. */
export async function logIns(routes: Route[], probe: Probe, visit: Admission): Promise<Admission[]> {
  const named = (pattern: RegExp) =>
    routes.find(({ method, path, knownFrom }) => method === "POST" && knownFrom !== "habit" && pattern.test(path));
  const signUp = named(/\/(register|sign[_-]?up|users)\/?$/i);
  const logIn = named(/\/(log[_-]?in|sign[_-]?in|(access-)?token)\/?$/i);
  if (!signUp) return [];
  const email = "{{user}}@cofferdam.example";
  const stepTo = (route: Route, user: string) => {
    const known: Known = [
      [/^(user_?name|user|login)$/i, user],
      [/^e-?mail$/i, email],
      [/passw/i, "Cofferdam-test-1"],
    ];
    const part = route.form ? "form" : "json";
    return admitted(requestTo(route, known, part, fieldsOf(route[part], known, route.unsure)), visit);
  };
  // OAuth's form calls it username, even where it is the address.
  for (const user of logIn ? ["{{user}}", email] : [""]) {
    const first = logIn ? [...visit.steps, stepTo(signUp, "{{user}}")] : visit.steps;
    const last = logIn ? stepTo(logIn, user) : stepTo(signUp, "{{user}}");
    const { status, text } = await probe.send([...first, last]);
    if (status >= 400) continue;
    const path = stringsIn(parseJson(text)).find((found) =>
      /(^|\.)(access_?token|token|jwt|access)$/i.test(found.path),
    )?.path;
    const steps = [...first, path ? { ...last, save: { token: path } } : last];
    return [
      { kind: "log-in", steps, headers: { ...visit.headers, ...(path && { authorization: "Bearer {{token}}" }) } },
    ];
  }
  return [];
}
