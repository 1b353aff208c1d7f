import type { DevTools } from "./devtools.ts";
import { inTime } from "./in-time.ts";
import type { Tab, TabTarget } from "./tab.ts";

/** Loading a large app's scripts costs more than its turn, so emptied tabs are kept for their compiled code. */
export interface SpareTabs {
  /** `login` tells users apart: what one user's tab has cached is never given to another. */
  take(login: string): TabTarget | undefined;
  /** Empties the tab and keeps it, or closes it if that fails. */
  keep(tab: Tab, login: string, origins: string[]): Promise<void>;
}

const mostKept = 8;
const emptyingMs = 5000;

export function createSpareTabs(browser: DevTools): SpareTabs {
  const kept: { login: string; target: TabTarget }[] = [];

  async function empty(tab: Tab, origins: string[]): Promise<TabTarget> {
    const { session } = tab;
    // Session storage outlives the page, and can be reached only from its origin. The last handler has the last word.
    await tab.call(() => {
      addEventListener("pagehide", () => {
        sessionStorage.clear();
        window.name = "";
      });
    });
    const left = new Promise((resolve) =>
      session.on("Page.frameNavigated", ({ frame }) => frame.id === tab.frameId && resolve(frame)),
    );
    await Promise.all([session.send("Page.navigate", { url: "about:blank" }), left]);
    await Promise.all([
      session.send("Page.resetNavigationHistory"),
      session.send("Network.clearBrowserCookies"),
      ...origins.map((origin) => session.send("Storage.clearDataForOrigin", { origin, storageTypes: "all" })),
    ]);
    return tab.detach();
  }

  return {
    take(login) {
      const index = kept.findIndex((spare) => spare.login === login);
      return index < 0 ? undefined : kept.splice(index, 1)[0]?.target;
    },
    async keep(tab, login, origins) {
      const target = await inTime(empty(tab, origins), emptyingMs, "The page was still closing").catch(() =>
        tab.close(),
      );
      if (target) kept.push({ login, target });
      for (const {
        target: { browserContextId },
      } of kept.splice(0, Math.max(0, kept.length - mostKept)))
        await browser.tell("Target.disposeBrowserContext", { browserContextId });
    },
  };
}
