import type { JsonObject } from "../../../base/json.ts";
import { Problem } from "../../../records/problem.ts";
import type { Runner } from "../../../records/runner.ts";
import type { Config } from "../../config/schema.ts";
import { cacheRemedy, type Sandbox, type Surroundings } from "../../sandbox/index.ts";
import type { SourceFile } from "../project/sources.ts";
import { askOfPage } from "./api-of-page.ts";
import { type FoundPage, findPage, NO_FIELD } from "./find-page.ts";
import { pathsInCode, USUAL_PATHS } from "./page-paths.ts";
import type { Talk, Trying } from "./try-asking.ts";

/** How the app is asked. `page` is the one beside an API; where there is only a page, it is in `ask`. */
export interface WayIn {
  ask: JsonObject;
  page?: FoundPage;
  notices: string[];
}

export interface WayInSearch {
  config: Config;
  sandbox: Sandbox;
  around: Surroundings;
  runner: Runner;
  trying: Trying;
  signal: AbortSignal;
  sources: SourceFile[];
  isContained: boolean;
  /** The API's route and the page's path, where the user has named them. */
  url?: string;
  page?: string;
  /** Left out for a framework that has only a page. Throws a Problem where it finds none. */
  findApi?(): Promise<JsonObject>;
}

/** How long a page has to be still before its fields are read. */
const FIRST_SIGHT_MS = 1000;

/** Finds the app's API and its page. Where the page calls the API, both are used, each for what it shows best. */
export async function findWayIn(search: WayInSearch): Promise<WayIn> {
  const { sandbox, around, signal, trying, page: path } = search;
  if (search.url !== undefined && path === undefined && search.findApi)
    return { ask: await search.findApi(), notices: [] };
  const api = await search.findApi?.().catch((error) => (error instanceof Problem ? error : Promise.reject(error)));
  const user = () => around.users.sessionOf(around.users.first, signal);
  const talk = (ask: JsonObject) => trying.talk(ask, search);
  // A framework that has only a page shows the same one at any path, so a guess there would only hide a first load that fails.
  const paths = ["/", ...pathsInCode(search.sources), ...(search.findApi ? USUAL_PATHS : [])];
  const found = await findPage(path === undefined ? paths : [path], {
    mayTryAnything: search.isContained || path !== undefined,
    signal,
    talk,
    visit: async (url) => sandbox.pages.visit({ url }, await user(), FIRST_SIGHT_MS),
    async isPage(url) {
      const request = { url: url.split("#")[0], method: "GET" as const, headers: { accept: "text/html" } };
      const call = { key: `the page ${url}`, session: await user(), signal };
      const answer = await around.client.send(request, call).catch(() => signal.throwIfAborted());
      // A line of text with no script, field or link is no page, whatever its type says.
      return (
        answer?.status === 200 &&
        /<(script|input|textarea|a|iframe)\b|contenteditable/i.test(answer.text) &&
        !/swagger-ui|redoc/i.test(answer.text)
      );
    },
  });

  if (found === undefined || found instanceof Problem) {
    if (api === undefined || api instanceof Problem)
      throw (found === NO_FIELD ? api : found) ?? api ?? found ?? NO_PAGE;
    const notices =
      found && found !== NO_FIELD
        ? [`Replies are judged under an assumed renderer, as ${found.message}. To use the page, ${found.remedy}.`]
        : [];
    return { ask: api, notices };
  }
  const { page, talk: inPage } = found;
  const missing = inPage.missingScripts;
  const notices =
    missing.length > 0
      ? [`The page lacks scripts from other hosts, without which no display check can pass: ${cacheRemedy(missing)}`]
      : [];
  for (const ask of search.findApi ? apisCalled(inPage, api instanceof Problem ? undefined : api) : []) {
    const overApi = await talk(ask);
    // An API that forgets what the page remembers would hide the attacks that take two turns.
    if (!(overApi instanceof Problem) && overApi.remembers === inPage.remembers) return { ask, page, notices };
  }
  const { url, ...selectors } = page;
  return { ask: { page: url, ...selectors } as JsonObject, notices };
}

const NO_PAGE = new Problem("setup", "the app serves no page", "name the chat's path with --page");

/** The ways to ask the API that the page calls. The one from the code comes first, as it also knows the user's field. */
function apisCalled({ turns: [other, first, second] }: Talk, api: JsonObject | undefined): JsonObject[] {
  const called = other && first && second && askOfPage([first, second], other);
  if (!called) return [];
  const routeOf = ({ url }: JsonObject) => String(url).replace(/\{\{\w+\}\}|\?.*/g, "");
  return api && routeOf(api) === routeOf(called) ? [api, called] : [called];
}
