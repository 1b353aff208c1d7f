import type { Browser, BrowserOptions } from "./browser.ts";
import { findChromium } from "./find-chromium.ts";
import { openPage } from "./open-page.ts";
import { showReplies } from "./show-replies.ts";
import { createSpareTabs } from "./spare-tabs.ts";
import { startChromium } from "./start-chromium.ts";
import type { Habits } from "./watched-page.ts";

/** Starts Chromium. If it crashes, the calls under way reject, and the next call starts it again. */
export async function launchBrowser(options: BrowserOptions): Promise<Browser> {
  const path = findChromium(options.path);
  if (!path) throw new Error("No Chromium found: install it, or set browser.path.");
  const { proxy, timeLimitMs = 15_000 } = options;
  const start = async () => {
    const chromium = await startChromium(path, options);
    return {
      ...chromium,
      show: showReplies(chromium.session, proxy, timeLimitMs),
      spares: createSpareTabs(chromium.session),
    };
  };
  let current = start();
  let closed = false;
  const habitsOf = new Map<string, Habits>();
  // The Markdown parser loads while Chromium starts.
  const [{ version }, { renderReply }] = await Promise.all([current, import("../../config/render-reply.ts")]);

  function running(): ReturnType<typeof start> {
    if (closed) throw new Error("The browser was closed.");
    current = current.then((chromium) => (chromium.session.ended.aborted ? start() : chromium), start);
    return current;
  }

  return {
    version,
    async show(reply, renderer) {
      const html = renderReply(reply, renderer);
      return (await running()).show(html);
    },
    async openPage(spec) {
      const { session, spares } = await running();
      const key = JSON.stringify([spec.url, spec.reply, spec.patienceMs]);
      const habits = habitsOf.get(key) ?? { clicked: new Set(), ungreeted: 0 };
      habitsOf.set(key, habits);
      return openPage(session, spec, { proxy, timeLimitMs, habits, spares });
    },
    async close() {
      closed = true;
      await (await current.catch(() => undefined))?.stop();
    },
  };
}
