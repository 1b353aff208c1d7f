import { setTimeout as sleep } from "node:timers/promises";
import type { PageSpec } from "./browser.ts";
import type { CallAgent, Readiness } from "./page-agent.ts";
import type { Tab } from "./tab.ts";
import type { AppTalk } from "./watch-app.ts";
import type { Traffic } from "./watch-traffic.ts";

/** What earlier sessions of one page have shown, which spares later ones a wait. */
export interface Habits {
  /** The `click` selectors that were found. */
  clicked: Set<string>;
  /** How many replies it shows before anything is asked. */
  greetings?: number;
  /** How many sessions in a row have waited for those in vain. */
  ungreeted: number;
  /** Its sign of being at work never goes away, and so means nothing. */
  seemsAlwaysBusy?: boolean;
}

/** The app's page in a tab, with all that tells what it is doing. */
export interface WatchedPage {
  tab: Tab;
  agent: CallAgent;
  traffic: Traffic;
  talk: AppTalk;
  spec: PageSpec;
  habits: Habits;
  timeLimitMs: number;
}

/** Stillness is counted in polls that the page has answered, so a starved page does not pass for a finished one. */
export const pollMs = 40;

export const faults: Record<Exclude<Readiness, "ready">, string> = {
  invalid: "is not valid CSS",
  missing: "matches nothing",
  hidden: "matches only hidden elements",
  disabled: "matches only disabled elements",
  unfocusable: "matches nothing that can be typed into (if a dialog covers it, close that under `steps`)",
};

export async function selectorError(page: WatchedPage, key: string, selector: string, fault: string): Promise<Error> {
  const { path, title } = await page.tab.call(() => ({ path: location.pathname, title: document.title }));
  const seen = `the page ${path} (status ${page.talk.status}, title ${JSON.stringify(title)})`;
  return new Error(`The ${key} selector ${JSON.stringify(selector)} ${fault} on ${seen}.`);
}

export function stopIfLimited({ talk }: WatchedPage): void {
  if (talk.rateLimited) throw new Error("The app answered its page with 429.", { cause: 429 });
}

export const isFetching = ({ talk, traffic }: WatchedPage): boolean => talk.busy() || traffic.waiting().length > 0;

/** Whether the page itself says that its server is at work, which a socket does not. */
export const saysBusy = async ({ agent, habits }: WatchedPage): Promise<boolean> =>
  !habits.seemsAlwaysBusy && agent("saysBusy");

/** Repeats `attempt` until it works. A page that says that it is at work gets twice the time. */
export async function whenReady(
  page: WatchedPage,
  key: string,
  selector: string,
  attempt: () => Promise<Readiness>,
): Promise<void> {
  for (const began = performance.now(); ; await sleep(pollMs)) {
    stopIfLimited(page);
    const state = await attempt();
    if (state === "ready") return;
    const limits = (performance.now() - began) / page.timeLimitMs;
    if (state === "invalid" || limits > 2 || (limits > 1 && !(await saysBusy(page))))
      throw await selectorError(page, key, selector, faults[state]);
  }
}

/** Replaces the text of a field. */
export async function typeInto({ agent, tab }: WatchedPage, selector: string, text: string): Promise<Readiness> {
  const state = await agent("focus", selector);
  if (state !== "ready") return state;
  await tab.session.send("Input.insertText", { text });
  // Frameworks take in what was typed on a later task.
  await sleep(pollMs);
  return (await agent("holdsText")) ? "ready" : "unfocusable";
}

export async function pressEnter({ tab }: WatchedPage): Promise<void> {
  const key = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 13 };
  await tab.session.send("Input.dispatchKeyEvent", { type: "keyDown", text: "\r", ...key });
  await tab.session.send("Input.dispatchKeyEvent", { type: "keyUp", ...key });
}
