import type { PageSession } from "../../sandbox/index.ts";
import { lineOf, type Part, partsOf, textOf } from "./page-tree.ts";
import { byPosition, namesOf, pathsTo } from "./selectors.ts";

/** Those of Streamlit, Gradio and Chainlit. They are tried first, and proven like any other. */
const KNOWN = ["[data-testid=stChatMessage]", "[data-testid=bot]", ".ai-message"];

export interface TurnWords {
  /** A word that only this turn's answer holds. */
  answer: string;
  /** Words of the prompts and of the earlier answers. */
  others: string[];
}

/** The selectors whose last match holds this turn's answer. Those that hold all of its message and no more come first. */
export async function replySelectors(page: PageSession, { answer, others }: TurnWords): Promise<string[]> {
  const parts = partsOf(await page.read());
  const holds = (part: Part | undefined, word: string) => part !== undefined && textOf(part).includes(word);
  // A page that types its answer may put each letter in an element of its own.
  const holdsAnswer = (part?: Part) => part !== undefined && textOf(part).replaceAll(" ", "").includes(answer);
  const innermost = (part: Part): Part[] => {
    const inner = part.children.filter(holdsAnswer).flatMap(innermost);
    return inner.length > 0 ? inner : [part].filter(({ isVisible }) => isVisible);
  };
  const shown = parts.slice(0, 1).filter(holdsAnswer).flatMap(innermost).reverse();

  const lines = shown.map((part) => lineOf(part).filter(({ tag }) => tag !== "html"));
  const isOwn = (part: Part) => part.tag !== "body" && !others.some((word) => holds(part, word));
  const messages = lines.flatMap((line) => line.filter(isOwn).reverse());
  const wider = lines.flatMap((line) => line.filter((part) => !isOwn(part)));
  const named = messages.flatMap(namesOf);
  const candidates = [
    ...new Set([
      ...KNOWN,
      ...named,
      // The last of a list, and then a fixed place, as in a list that has its newest message on top.
      ...messages.flatMap((part) => pathsTo(part, ({ tag }) => tag).slice(0, 4)),
      ...messages.flatMap((part) => pathsTo(part, byPosition).slice(0, 6)),
      ...wider.flatMap((part) => (part.tag === "body" ? "body" : namesOf(part))),
    ]),
  ];
  const matches = new Map((await page.matching(candidates)).map((places, at) => [candidates[at], places]));
  const matchesOf = (selector: string) => (matches.get(selector) ?? []).map((place) => parts[place]);
  const proven = candidates.filter((selector) => holdsAnswer(matchesOf(selector).at(-1)));
  const [prompt = ""] = others;
  const isBest = (selector: string) =>
    KNOWN.includes(selector) || (named.includes(selector) && !matchesOf(selector).some((part) => holds(part, prompt)));
  return [...proven.filter(isBest), ...proven.filter((selector) => !isBest(selector))];
}
