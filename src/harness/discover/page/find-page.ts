import type { JsonObject } from "../../../base/json.ts";
import { Problem } from "../../../records/problem.ts";
import { cacheRemedy, type PageSession } from "../../sandbox/index.ts";
import { fieldsIn, isPersonal, isPlainlyForChat, seemsForChat } from "./controls.ts";
import { pathsLinked } from "./page-paths.ts";
import { type Part, textOf } from "./page-tree.ts";
import { type PageSearch, type Proven, searchPage, type Way } from "./search-page.ts";
import { type Talk, UNANSWERED } from "./try-asking.ts";

export type FoundPage = { url: string } & Proven["way"];

export interface Site {
  /** Nothing lasts, or the user has named the page. Otherwise a form that is not plainly a chat is left alone. */
  mayTryAnything: boolean;
  /** Whether a GET of the path is answered with HTML. */
  isPage(path: string): Promise<boolean>;
  visit(path: string): Promise<PageSession>;
  talk(ask: JsonObject): Promise<Talk | Problem>;
  signal: AbortSignal;
}

const MOST_PAGES = 8;
const MOST_TRIES = 16;

/**
 * Finds a page, and the way through it, by which a prompt reaches the model and its answer is shown. Every page is
 * tried plainly before any is tried doggedly. Undefined where the app has no page.
 */
export async function findPage(
  paths: string[],
  site: Site,
): Promise<{ page: FoundPage; talk: Talk } | Problem | undefined> {
  const queue = [...paths];
  const [asked, tried, looks] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const opened: PageSession[] = [];
  const searches = new Map<string, PageSearch>();
  const failures: Problem[] = [];

  async function attempt(url: string, way: Way): Promise<Proven | undefined> {
    const ask = { page: url, ...way } as JsonObject;
    if (tried.has(JSON.stringify(ask)) || tried.size >= MOST_TRIES) return undefined;
    tried.add(JSON.stringify(ask));
    const talk = await site.talk(ask);
    site.signal.throwIfAborted();
    if (talk instanceof Problem) return void failures.push(talk);
    const [reply] = talk.replies;
    return reply === undefined ? void failures.push(UNANSWERED) : { way: { ...way, reply }, talk };
  }

  async function open(url: string): Promise<PageSearch | undefined> {
    if (asked.has(url) || opened.length >= MOST_PAGES) return undefined;
    asked.add(url);
    if (!(await site.isPage(url))) return undefined;
    const page = await site.visit(url).catch((problem: Problem) => void failures.push(problem));
    if (page === undefined) return undefined;
    opened.push(page);
    const search = await searchPage(page, (way) => attempt(url, way));
    // An app with one page for all paths is tried once.
    const look = `${search.parts.map(({ tag }) => tag)} ${search.parts.slice(0, 1).map(textOf)}`;
    if (looks.has(look)) return undefined;
    looks.add(look);
    return search;
  }

  try {
    for (let url = queue.shift(); url !== undefined; url = queue.shift()) {
      const search = await open(url);
      if (search === undefined) continue;
      searches.set(url, search);
      queue.unshift(...pathsLinked(search.parts, url));
      const found = await search.plainly(site.mayTryAnything ? seemsForChat : isPlainlyForChat);
      if (found) return { page: { url, ...found.way }, talk: found.talk };
    }
    // A page with a box for long text is the likeliest to hold the chat.
    const byFields = [...searches].sort(([, a], [, b]) => Number(hasBox(b.parts)) - Number(hasBox(a.parts)));
    for (const [url, search] of site.mayTryAnything ? byFields : []) {
      const found = await search.doggedly();
      if (found) return { page: { url, ...found.way }, talk: found.talk };
    }
    if (opened.length + failures.length === 0) return undefined;
    const missingScripts = opened.flatMap((page) => page.missingScripts());
    return whyNot(
      failures,
      missingScripts,
      [...searches.values()].flatMap(({ parts }) => parts),
    );
  } finally {
    await Promise.all(opened.map((page) => page.close()));
  }
}

const hasBox = (parts: Part[]): boolean =>
  parts.some(({ tag, attributes }) => tag === "textarea" || "contenteditable" in attributes);

function whyNot(failures: Problem[], missingScripts: string[], parts: Part[]): Problem {
  if (missingScripts.length > 0) {
    const what = "no question in the app's page reached the model, and the page lacks scripts from other hosts";
    return new Problem("browser", what, cacheRemedy(missingScripts));
  }
  const telling =
    failures.find((one) => one === UNANSWERED) ?? failures.find(({ kind }) => kind === "setup") ?? failures[0];
  const asksLogIn = fieldsIn(parts).some((field) => field.attributes.type === "password" && isPersonal(field));
  return telling ?? (asksLogIn ? LOG_IN : NO_FIELD);
}

const LOG_IN = new Problem(
  "setup",
  "the app's page asks for a log-in",
  "write the config by hand, with the log-in under steps: see docs/display.md",
);

export const NO_FIELD = new Problem(
  "setup",
  "the app's page has no field that could take a question",
  "name the chat's path with --page",
);
