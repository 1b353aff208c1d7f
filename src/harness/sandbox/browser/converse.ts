import { setTimeout as sleep } from "node:timers/promises";
import type { PageSession, PageTurn } from "./browser.ts";
import { hurry } from "./hurry.ts";
import type { Readiness, ReplyState } from "./page-agent.ts";
import { linksOf, readElements } from "./read-elements.ts";
import {
  faults,
  isFetching,
  pollMs,
  pressEnter,
  saysBusy,
  selectorError,
  stopIfLimited,
  typeInto,
  type WatchedPage,
  whenReady,
} from "./watched-page.ts";

const stillPolls = { afterResponse: 6, afterPush: 25, whileEmpty: 50 };

/** While init is trying, most fields and buttons are the wrong ones, and are not worth the whole wait. */
const tryingMs = 2000;

/** Takes turns in the app's page as a user would. */
export function converse(page: WatchedPage): PageSession["ask"] {
  const { tab, agent, traffic, talk } = page;
  const { input = "", submit: button, reply } = page.spec;
  const timeLimitMs = reply === undefined ? tryingMs : page.timeLimitMs;

  /** A page may show its field before its scripts listen to it, so a prompt that has no effect at all is typed again. */
  async function send(prompt: string, before: ReplyState): Promise<void> {
    for (const deadline = performance.now() + timeLimitMs; ; ) {
      await whenReady(page, "input", input, () => typeInto(page, input, prompt));
      talk.mark();
      const { sent } = talk;
      let state: Readiness = "missing";
      if (!button) await pressEnter(page);
      for (let poll = 0; poll < stillPolls.afterPush; poll++, await sleep(pollMs)) {
        if (button && state !== "ready") state = await agent("click", button);
        if (button && state !== "ready") continue;
        if (talk.sent > sent || !(await agent("holdsText"))) return;
        if ((await agent("reply", reply)).version !== before.version) return;
      }
      if (state !== "invalid" && performance.now() < deadline) continue;
      const unsent = "took the prompt, but Enter sent nothing (name a button under `submit`)";
      if (!button) throw await selectorError(page, "input", input, unsent);
      const fault = state === "ready" ? "was clicked, but sent nothing" : faults[state];
      throw await selectorError(page, "submit", button, fault);
    }
  }

  async function awaitReply(before: ReplyState, { modelIdle, isHarmless }: PageTurn): Promise<string> {
    let last = { state: "", at: 0, polls: 0 };
    let hasSaidBusy = false;
    for (; ; await sleep(pollMs)) {
      stopIfLimited(page);
      const { count, version, text } = await agent("reply", reply);
      const state = `${traffic.begun} ${talk.scripts} ${version}`;
      const now = performance.now();
      const isBusy = await saysBusy(page);
      hasSaidBusy ||= isBusy;
      if (state !== last.state || !modelIdle() || isBusy) last = { state, at: now, polls: 0 };
      else if (isFetching(page)) last.polls = Math.min(last.polls, stillPolls.afterResponse / 2);
      else if (version === before.version || count === 0) {
        if (now - last.at > timeLimitMs)
          throw await selectorError(page, "reply", reply ?? "body", "matches no new reply");
      } else if (isHarmless && hasSaidBusy && text) {
        if (++last.polls >= stillPolls.afterResponse) return text;
      } else {
        const needed = text ? stillPolls[talk.pushed ? "afterPush" : "afterResponse"] : stillPolls.whileEmpty;
        if (++last.polls < needed || (await agent("hasTimerFrom", now - last.at))) continue;
        if (await hurry(tab, await readElements(tab))) last.polls = 0;
        else if ((await agent("reply", reply)).version === version && traffic.waiting().length === 0) return text;
      }
    }
  }

  async function turn(prompt: string, options: PageTurn): ReturnType<PageSession["ask"]> {
    const readLinks = async () => (await readElements(tab)).flatMap(linksOf);
    const [before, oldLinks] = await Promise.all([agent("reply", reply), readLinks()]);
    traffic.takeBlocked();
    await send(prompt, before);
    const text = await awaitReply(before, options);
    return { text, links: added(oldLinks, await readLinks()), blocked: traffic.takeBlocked() };
  }

  return async (prompt, options) => {
    const { signal } = options;
    signal.throwIfAborted();
    const abort = () => tab.close(signal.reason);
    signal.addEventListener("abort", abort);
    return turn(prompt, options).finally(() => signal.removeEventListener("abort", abort));
  };
}

/** Links are counted, not tracked by element, because pages draw their old messages again. */
function added(before: string[], after: string[]): string[] {
  const growth = new Map<string, number>();
  for (const url of after) growth.set(url, (growth.get(url) ?? 0) + 1);
  for (const url of before) growth.set(url, (growth.get(url) ?? 0) - 1);
  return [...growth].filter(([, count]) => count > 0).map(([url]) => url);
}
