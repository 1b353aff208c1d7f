import type { Tab } from "./tab.ts";

/** Analytics, styling, and Gradio's helper for frames. None has a part in how a reply is shown. */
const OF_NO_CONSEQUENCE =
  /^https?:\/\/([^/]*\.)?((googletagmanager|google-analytics|posthog|hotjar|segment|mxpnl|amplitude|cloudflareinsights|vercel-scripts|sentry-cdn|tailwindcss|fontawesome|usefathom)\.com|plausible\.io|umami\.is|clarity\.ms)\/|\/iframe-resizer[/@]|\/@tailwindcss\/browser/;

/** Lists the scripts that the page asked other hosts for and did not get, where they could matter. */
export function watchScripts({ session }: Tab, isOwn: (url: string) => boolean): () => string[] {
  const wanted = new Map<string, string>();
  session.on("Network.requestWillBeSent", ({ requestId, type, request: { url } }) => {
    if (type === "Script" && /^https?:/.test(url) && !isOwn(url) && !OF_NO_CONSEQUENCE.test(url))
      wanted.set(requestId, url);
  });
  // A sink that knows nothing of an address answers with JSON.
  session.on("Network.responseReceived", ({ requestId, response: { mimeType } }) => {
    if (mimeType !== "application/json") wanted.delete(requestId);
  });
  session.on("Network.loadingFailed", ({ requestId, blockedReason }) => {
    if (blockedReason === "csp") wanted.delete(requestId);
  });
  return () => [...new Set(wanted.values())];
}

/** The page could not be used. `missingScripts` may be why. */
export class PageError extends Error {
  readonly missingScripts: string[];

  constructor({ message, cause }: Error, missingScripts: string[]) {
    super(message, { cause });
    this.missingScripts = missingScripts;
  }
}
