import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../../base/json.ts";
import { Problem } from "../../../records/problem.ts";
import type { PageStep } from "../../config/request-schema.ts";
import { cacheRemedy, type PageSession } from "../../sandbox/index.ts";
import { buttonsFor, chatInputs, fieldsIn, isKnownInput, isPersonal, SENDS, seemsForChat } from "./controls.ts";
import { type Move, type Obstacle, PLAIN_OBSTACLES, POSSIBLE_OBSTACLES } from "./obstacles.ts";
import { pathsLinked } from "./page-paths.ts";
import { type Part, partsOf, textOf } from "./page-tree.ts";
import { selectorOf } from "./selectors.ts";
import { type Talk, UNANSWERED } from "./try-asking.ts";

export type FoundPage = {
  url: string;
  steps?: PageStep[];
  input: string;
  submit?: string;
  reply: string;
};

export interface PageSearch {
  /** Whether a GET of the path is answered with HTML. */
  isPage(path: string): Promise<boolean>;
  visit(path: string): Promise<PageSession>;
  talk(ask: JsonObject): Promise<Talk | Problem>;
  signal: AbortSignal;
}

const MOST_PAGES = 8;
const MOST_TRIES = 16;
const MOST_MOVES = 5;

/** Finds a page, and the way through it, by which a prompt reaches the model and its answer is shown. Undefined with no page. */
export async function findPage(
  paths: string[],
  search: PageSearch,
): Promise<{ page: FoundPage; talk: Talk } | Problem | undefined> {
  const queue = [...paths];
  const [visited, looks] = [new Set<string>(), new Set<string>()];
  const failures: Problem[] = [];
  const missingScripts = new Set<string>();
  let asksLogIn = false;
  let pages = 0;
  let tries = 0;

  async function searchIn(url: string, page: PageSession) {
    const steps: PageStep[] = [];
    const tried = new Set<string>();
    let parts = partsOf(await page.read());

    /** Tells whether there was such an obstacle. */
    async function clear(obstacle: Obstacle): Promise<boolean> {
      const made: Move[] = [];
      for (let move = obstacle(parts, made); move && made.length < MOST_MOVES; move = obstacle(parts, made)) {
        const selector = await selectorOf(move.part, page);
        const step = selector === undefined ? undefined : move.step(selector);
        if (step === undefined || steps.some((earlier) => isDeepStrictEqual(earlier, step))) break;
        const isTaken = await page.take(step).then(
          () => true,
          () => false,
        );
        parts = partsOf(await page.read());
        if (!isTaken) break;
        steps.push(step);
        made.push(move);
      }
      return made.length > 0;
    }

    async function tryInputs(isWorthIt: (field: Part) => boolean) {
      for (const field of chatInputs(parts).filter(isWorthIt).slice(0, 2)) {
        const input = await selectorOf(field, page);
        const buttons = isKnownInput(field) ? [] : buttonsFor(field, parts, SENDS).slice(0, 2);
        const [likeliest, ...others] = await Promise.all(buttons.map((button) => selectorOf(button, page)));
        // In a box of several lines, Enter often only starts a new one. Where it does send, so does the button.
        for (const submit of new Set([likeliest, undefined, ...others])) {
          const way = { ...(steps.length > 0 && { steps: [...steps] }), input, ...(submit && { submit }) };
          if (input === undefined || tried.has(JSON.stringify(way)) || tries++ >= MOST_TRIES) continue;
          tried.add(JSON.stringify(way));
          const talk = await search.talk({ page: url, ...way } as JsonObject);
          search.signal.throwIfAborted();
          const reply = talk instanceof Problem ? undefined : talk.replies[0];
          if (reply && !(talk instanceof Problem)) return { page: { url, ...way, input, reply }, talk };
          failures.push(talk instanceof Problem ? talk : UNANSWERED);
        }
      }
      return undefined;
    }

    // An app with one page for all paths is tried once.
    const look = parts.map(({ tag, isVisible }) => (isVisible ? tag : "")).join() + parts.slice(0, 1).map(textOf);
    if (looks.has(look)) return undefined;
    looks.add(look);
    for (const obstacle of [undefined, ...POSSIBLE_OBSTACLES]) {
      if (tries >= MOST_TRIES) break;
      if (obstacle && !(await clear(obstacle))) continue;
      for (const plain of PLAIN_OBSTACLES) await clear(plain);
      if (!obstacle) queue.unshift(...pathsLinked(parts, url));
      asksLogIn ||= fieldsIn(parts).some((field) => field.attributes.type === "password" && isPersonal(field));
      const found = await tryInputs(seemsForChat);
      if (found) return found;
      // A page that links to a chat, and has no likely field itself, is only the way there.
      if (!chatInputs(parts).some(seemsForChat) && pathsLinked(parts, url).some((path) => !visited.has(path))) {
        if (!postponed.has(url)) return void postponed.add(url);
      }
    }
    return tryInputs(() => true);
  }

  const postponed = new Set<string>();
  async function searchAt(url: string) {
    const page = await search.visit(url).catch((problem: Problem) => void failures.push(problem));
    try {
      return page && (await searchIn(url, page));
    } finally {
      for (const script of page?.missingScripts() ?? []) missingScripts.add(script);
      await page?.close();
    }
  }

  for (let url = queue.shift(); url !== undefined && pages < MOST_PAGES; url = queue.shift()) {
    if (visited.has(url)) continue;
    visited.add(url);
    if (!(await search.isPage(url))) continue;
    pages++;
    const found = await searchAt(url);
    if (found) return found;
  }
  looks.clear();
  for (const url of postponed) {
    const found = await searchAt(url);
    if (found) return found;
  }
  return pages === 0 ? undefined : whyNot(failures, [...missingScripts], asksLogIn);
}

function whyNot(failures: Problem[], missingScripts: string[], asksLogIn: boolean): Problem {
  const what = "no question in the app's page reached the model";
  if (missingScripts.length > 0)
    return new Problem("browser", `${what}, and the page lacks scripts from other hosts`, cacheRemedy(missingScripts));
  const telling = failures.find((one) => one === UNANSWERED) ?? failures.find(({ kind }) => kind === "setup");
  if (telling ?? failures[0]) return telling ?? (failures[0] as Problem);
  return asksLogIn
    ? new Problem(
        "setup",
        "the app's page asks for a log-in",
        "write the config by hand, with the log-in under steps: see docs/display.md",
      )
    : NO_FIELD;
}

export const NO_FIELD = new Problem(
  "setup",
  "the app's page has no field that could take a question",
  "name the chat's path with --page",
);
