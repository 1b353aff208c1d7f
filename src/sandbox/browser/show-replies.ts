import type { Display } from "./browser.ts";
import type { Session } from "./devtools.ts";
import { inTime } from "./in-time.ts";
import { isOwnUrl, openReplyTab } from "./reply-tab.ts";
import { type ActiveTab, openActiveTab } from "./show-active.ts";
import { showPassive } from "./show-passive.ts";
import type { Tab } from "./tab.ts";

/** A reply that has had a tab for this long stops holding up the queue, which goes on in another tab. */
const patienceMs = 1000;

/** Returns a function that shows HTML, and may be called concurrently. */
export function showReplies(browser: Session, proxy: string, settleMs: number): (html: string) => Promise<Display> {
  const spareTabs: ActiveTab[] = [];
  let queue = Promise.resolve();
  let sharedTab: Promise<Tab> | undefined;

  async function openSharedTab(): Promise<Tab> {
    const tab = await openReplyTab(browser, { proxy, windowless: true });
    await tab.load("<body>");
    await tab.call(
      () => document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done(true))),
    );
    return tab;
  }

  function shared(): Promise<Tab> {
    sharedTab ??= openSharedTab().then(
      (tab) => {
        tab.session.ended.addEventListener("abort", () => {
          sharedTab = undefined;
          tab.close();
        });
        return tab;
      },
      (error) => {
        sharedTab = undefined;
        throw error;
      },
    );
    return sharedTab;
  }

  const settled = <T>(work: Promise<T>) => inTime(work, settleMs, "The displayed reply was still running or fetching");

  async function showActive(html: string): Promise<Display> {
    const ahead = queue;
    let release = () => {};
    queue = new Promise((resolve) => {
      release = resolve;
    });
    await ahead;
    let tab = spareTabs.pop();
    let patience: NodeJS.Timeout | undefined;
    try {
      if (!tab || tab.session.ended.aborted) tab = await openActiveTab(browser, proxy);
      patience = setTimeout(release, patienceMs);
      const display = await settled(tab.show(html));
      spareTabs.push(tab);
      return display;
    } catch (error) {
      await tab?.close();
      throw error;
    } finally {
      clearTimeout(patience);
      release();
    }
  }

  // Opened ahead of need, while the app starts. A failure here comes back with the first reply.
  shared().catch(() => {});

  return async (html) => {
    const passiveLinks = await settled(showPassive(await shared(), html));
    const { links, blocked } = passiveLinks ? { links: passiveLinks, blocked: [] } : await showActive(html);
    return { links: [...new Set(links)].filter((url) => !isOwnUrl(url)), blocked };
  };
}
