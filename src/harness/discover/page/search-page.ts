import { isDeepStrictEqual } from "node:util";
import type { PageStep } from "../../config/request-schema.ts";
import type { PageSession } from "../../sandbox/index.ts";
import { buttonsFor, chatInputs, isKnownInput, seemsForChat, sendersOf } from "./controls.ts";
import { type Move, type Obstacle, PLAIN_OBSTACLES, POSSIBLE_OBSTACLES } from "./obstacles.ts";
import { type Part, partsOf } from "./page-tree.ts";
import { selectorOf } from "./selectors.ts";
import type { Talk } from "./try-asking.ts";

/** A way to send a prompt in a page. */
export type Way = { steps?: PageStep[]; input: string; submit?: string };

export interface Proven {
  way: Way & { reply: string };
  talk: Talk;
}

/** Asks in this way, in a new conversation. Undefined where the model's answer was not shown. */
export type Attempt = (way: Way) => Promise<Proven | undefined>;

export interface PageSearch {
  /** The page as it is now. */
  readonly parts: Part[];
  /** Clears what is plainly in the way, and tries the fields that are worth it. */
  plainly(isWorthIt: (field: Part) => boolean): Promise<Proven | undefined>;
  /** Clears one possible obstacle after another, and at last tries any field. */
  doggedly(): Promise<Proven | undefined>;
}

const MOST_MOVES = 5;

/** Looks for the way through one page. The steps are taken in `page`, to see what each brings up. */
export async function searchPage(page: PageSession, attempt: Attempt): Promise<PageSearch> {
  const steps: PageStep[] = [];
  let parts = partsOf(await page.read());

  /** Resolves to the steps that it took. */
  async function clear(obstacle: Obstacle): Promise<PageStep[]> {
    const before = steps.length;
    const made: Move[] = [];
    for (let move = obstacle(parts, made); move && made.length < MOST_MOVES; move = obstacle(parts, made)) {
      const selector = await selectorOf(move.part, page);
      const step = selector === undefined ? undefined : move.step(selector);
      if (step === undefined || steps.some((earlier) => isDeepStrictEqual(earlier, step))) break;
      const failure = await page.take(step).catch((error: Error) => error);
      parts = partsOf(await page.read());
      if (failure) break;
      steps.push(step);
      made.push(move);
    }
    return steps.slice(before);
  }

  async function tryFields(isWorthIt: (field: Part) => boolean): Promise<Proven | undefined> {
    for (const plain of PLAIN_OBSTACLES) await clear(plain);
    for (const field of chatInputs(parts).filter(isWorthIt).slice(0, 2)) {
      const input = await selectorOf(field, page);
      if (input === undefined) continue;
      const [likeliest, second] = isKnownInput(field) ? [] : sendersOf(field, parts);
      const beside = isKnownInput(field)
        ? undefined
        : buttonsFor(field, parts).find(({ place }) => place > field.place);
      // In a box of several lines, Enter often only starts a new one. Where it does send, so does the button.
      for (const button of new Set([likeliest, undefined, beside, second])) {
        const submit = button && (await selectorOf(button, page));
        const found = await attempt({ ...withSteps(steps), input, ...(submit && { submit }) });
        if (found) return found;
      }
    }
    return undefined;
  }

  /** Each conversation takes the steps again, so those that did not help are left out where that works. */
  async function without(vain: PageStep[], found: Proven): Promise<Proven> {
    const { steps: all = [], reply, ...fields } = found.way;
    const fewer = all.filter((step) => !vain.includes(step));
    return (fewer.length < all.length && (await attempt({ ...withSteps(fewer), ...fields }))) || found;
  }

  return {
    get parts() {
      return parts;
    },
    plainly: tryFields,
    async doggedly() {
      const vain: PageStep[] = [];
      for (const obstacle of POSSIBLE_OBSTACLES) {
        const taken = await clear(obstacle);
        const found = taken.length > 0 && (await tryFields(seemsForChat));
        if (found) return without(vain, found);
        vain.push(...taken);
      }
      const found = await tryFields(() => true);
      return found && without(vain, found);
    },
  };
}

const withSteps = (steps: PageStep[]) => (steps.length > 0 ? { steps: [...steps] } : {});
