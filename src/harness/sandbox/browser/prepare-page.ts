import { setTimeout as sleep } from "node:timers/promises";
import type { PageStep } from "../../config/request-schema.ts";
import { SAMPLE_FILES } from "./sample-files.ts";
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

const stillMs = { afterStep: 120, atFirst: 400, beforeGivingUpOnGreeting: 3000 };

/** Loads the page, takes its steps and waits out its greeting, so that a prompt can be typed. */
export async function preparePage(page: WatchedPage): Promise<void> {
  const { tab, agent, spec, timeLimitMs } = page;
  const { url, steps = [], input, reply } = spec;
  const { errorText } = await tab.session.send("Page.navigate", { url });
  if (errorText) throw new Error(`The page ${new URL(url).pathname} did not load: ${errorText}.`);
  // A page that polls is never idle; its selectors decide when it is ready.
  const deadline = performance.now() + timeLimitMs;
  while (isFetching(page) && performance.now() < deadline) await sleep(pollMs);
  for (const step of steps) await takeStep(page, step, stillMs.afterStep);
  if (input !== undefined) await whenReady(page, "input", input, () => agent("check", input));
  if (reply !== undefined && (await agent("check", reply)) === "invalid")
    throw await selectorError(page, "reply", reply, faults.invalid);
  await awaitGreeting(page);
}

export async function takeStep(page: WatchedPage, step: PageStep, restMs: number): Promise<void> {
  const { agent, habits } = page;
  const { click, fill, text = "", upload } = step;
  if (click !== undefined) {
    const since = performance.now();
    await whenReady(page, "click", click, async () => {
      const state = await agent("click", click);
      if (state === "ready") habits.clicked.add(click);
      // Some dialogs are shown once to each user, and an earlier session has closed this one.
      return habits.clicked.has(click) && performance.now() - since > 2000 && !(await saysBusy(page)) ? "ready" : state;
    });
  }
  if (fill !== undefined) {
    await whenReady(page, "fill", fill, () => typeInto(page, fill, text));
    await pressEnter(page);
    await agent("leaveField");
  }
  if (upload !== undefined) await whenReady(page, "upload", upload, () => agent("upload", upload, SAMPLE_FILES));
  await rest(page, restMs);
}

/** A prompt that is sent before the greeting may be lost. The first session shows how many messages that has. */
async function awaitGreeting(page: WatchedPage): Promise<void> {
  const { agent, habits, spec } = page;
  const { reply, patienceMs = stillMs.atFirst } = spec;
  const { greetings } = habits;
  if (greetings === undefined || reply === undefined) {
    await rest(page, patienceMs);
    if (reply !== undefined) habits.greetings ??= (await agent("reply", reply)).count;
    return;
  }
  const isGreeted = async () => (await agent("reply", reply)).count >= greetings;
  await rest(page, Math.max(patienceMs, stillMs.beforeGivingUpOnGreeting), isGreeted);
  habits.ungreeted = (await isGreeted()) ? 0 : habits.ungreeted + 1;
  if (habits.ungreeted > 2) habits.greetings = undefined;
}

/** Waits until the page has been still for `ms`, or is not at work and `isEnough`. It gives up on one that never rests. */
async function rest(page: WatchedPage, ms: number, isEnough = async () => false): Promise<void> {
  const { agent, talk, habits, timeLimitMs } = page;
  const began = performance.now();
  let last = { state: "", polls: 0 };
  let busyAt = began;
  for (; last.polls * pollMs < ms; await sleep(pollMs)) {
    stopIfLimited(page);
    const now = performance.now();
    const isBusy = await saysBusy(page);
    if (!isBusy && (await isEnough())) return;
    const state = `${talk.scripts} ${(await agent("reply", page.spec.reply)).version}`;
    const isAwaited = isBusy || talk.isPosting();
    if (isAwaited) busyAt = now;
    last = isAwaited || state !== last.state ? { state, polls: 0 } : { state, polls: last.polls + 1 };
    if (now - busyAt > ms + stillMs.beforeGivingUpOnGreeting) return;
    if (now - began < ms + 2 * timeLimitMs) continue;
    habits.seemsAlwaysBusy ||= isBusy;
    return;
  }
}
