import { InputError } from "../../../base/input-error.ts";
import type { PageSession, PageSpec } from "./browser.ts";
import { converse } from "./converse.ts";
import type { DevTools } from "./devtools.ts";
import { inTime } from "./in-time.ts";
import { intercept } from "./intercept.ts";
import { installAgent } from "./page-agent.ts";
import { preparePage, takeStep } from "./prepare-page.ts";
import type { SpareTabs } from "./spare-tabs.ts";
import { stillAnimations } from "./still-animations.ts";
import { openTab, type Tab } from "./tab.ts";
import { watchApp } from "./watch-app.ts";
import { PageError, watchScripts } from "./watch-scripts.ts";
import { watchTraffic } from "./watch-traffic.ts";
import type { Habits } from "./watched-page.ts";

export interface PageOptions {
  proxy: string;
  timeLimitMs: number;
  habits: Habits;
  spares: SpareTabs;
}

const loopbackNames = ["127.0.0.1", "localhost", "[::1]"];

export async function openPage(browser: DevTools, spec: PageSpec, options: PageOptions): Promise<PageSession> {
  const url = new URL(spec.url);
  if (!loopbackNames.includes(url.hostname) && !url.hostname.endsWith(".localhost")) {
    throw new InputError(`The page ${url.origin} is not on this machine. Give a path, or an address on localhost.`);
  }
  // A page often knows its own server by another of the loopback's names.
  const names = [...new Set([url.hostname, ...loopbackNames])];
  const portOf = ({ port, protocol }: URL) => port || (protocol.endsWith("s:") ? "443" : "80");
  const direct = [portOf(url), ...(spec.ports ?? [])].flatMap((port) => names.map((name) => `${name}:${port}`));
  const isOwn = (other: string) =>
    URL.canParse(other) && direct.includes(`${new URL(other).hostname}:${portOf(new URL(other))}`);

  const login = JSON.stringify([direct, spec.headers, spec.cookies, spec.localStorage]);
  const tab = await openTab(browser, { proxy: options.proxy, direct, caches: true }, options.spares.take(login));
  const origins = new Set([url.origin]);
  tab.session.on("Page.frameNavigated", ({ frame }) => isOwn(frame.url) && origins.add(new URL(frame.url).origin));
  const missingScripts = watchScripts(tab, isOwn);
  const fail = (error: Error) => Promise.reject(new PageError(error, missingScripts()));
  try {
    const talk = watchApp(tab, isOwn, options.timeLimitMs);
    const [agent, traffic] = await Promise.all([
      installAgent(tab),
      watchTraffic(tab, (other) => !isOwn(other)),
      logIn(tab, spec, isOwn),
      stillAnimations(tab),
      // What a service worker fetches for the page would not be waited for.
      tab.session.send("Network.setBypassServiceWorker", { bypass: true }),
    ]);
    const page = { tab, agent, traffic, talk, spec, ...options };
    const limitMs = options.timeLimitMs * (4 + (spec.steps?.length ?? 0));
    await inTime(preparePage(page), limitMs, "The page was still loading");
    const ask = converse(page);
    return {
      ask: (prompt, turn) =>
        ask(prompt, turn).catch((error) => (turn.signal.aborted ? Promise.reject(error) : fail(error))),
      take: (step) => takeStep(page, step, spec.patienceMs ?? 0),
      read: () => agent("read"),
      matching: (selectors) => agent("matching", selectors),
      requests: () => talk.requests,
      missingScripts,
      close: () => options.spares.keep(tab, login, [...origins]),
    };
  } catch (error) {
    await tab.close();
    return fail(error as Error);
  }
}

/** Headers, cookies and stored values go to the app alone, never to a sink. */
async function logIn(tab: Tab, spec: PageSpec, isOwn: (url: string) => boolean): Promise<void> {
  const { session } = tab;
  const { origin } = new URL(spec.url);
  const added = Object.entries(spec.headers ?? {});
  await intercept(tab, isOwn, added.length > 0 ? ["*"] : [], ({ requestId, request }) => {
    const merged = new Map(
      [...Object.entries(request.headers), ...added].map(([name, value]) => [name.toLowerCase(), value]),
    );
    session.tell("Fetch.continueRequest", {
      requestId,
      headers: [...merged].map(([name, value]) => ({ name, value })),
    });
  });
  const cookies = Object.entries(spec.cookies ?? {}).map(([name, value]) => ({ name, value, url: origin, path: "/" }));
  if (cookies.length > 0) await session.send("Network.setCookies", { cookies });
  if (!spec.localStorage) return;
  await session.send("Page.addScriptToEvaluateOnNewDocument", {
    source: `(${store})(...${JSON.stringify([origin, spec.localStorage])})`,
  });
}

function store(origin: string, values: Record<string, string>): void {
  if (location.origin !== origin) return;
  for (const [key, value] of Object.entries(values))
    if (localStorage.getItem(key) === null) localStorage.setItem(key, value);
}
