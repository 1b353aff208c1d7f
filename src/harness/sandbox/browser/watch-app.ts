import type { PageRequest } from "./browser.ts";
import type { Tab } from "./tab.ts";

/** The page's talk with its own server, which tells whether more of a reply may come. */
export interface AppTalk {
  /** Grows whenever the page sends something that could be a prompt. */
  readonly sent: number;
  /** Grows whenever a script arrives, which may be a renderer that is loaded on demand. */
  readonly scripts: number;
  /** Whether a socket or an event stream has spoken since `mark`. Neither tells when a reply is whole. */
  readonly pushed: boolean;
  /** Whether the app has answered 429 to anything. */
  readonly rateLimited: boolean;
  /** That of the page's own document. */
  readonly status: number;
  /** What its scripts have asked for since `mark`. */
  readonly requests: PageRequest[];
  /** Like `busy`, but leaves out whatever could be a poll. */
  isPosting(): boolean;
  /** Whether a request that began since `mark` may still bring something. */
  busy(): boolean;
  mark(): void;
}

/** A GET that stays silent for this long is taken for a long poll. */
const pollSilenceMs = 1500;

export function watchApp({ session, frameId }: Tab, isOwn: (url: string) => boolean, timeLimitMs: number): AppTalk {
  const open = new Map<string, { heardAt: number; mayPoll: boolean; loaderId: string }>();
  let hasAsked = false;
  const push = () => {
    talk.pushed = true;
  };
  const talk = {
    sent: 0,
    scripts: 0,
    pushed: false,
    rateLimited: false,
    status: 0,
    requests: [] as PageRequest[],
    isPosting: () =>
      [...open.values()].some(({ heardAt, mayPoll }) => !mayPoll && performance.now() - heardAt < timeLimitMs),
    busy: () =>
      [...open.values()].some(
        ({ heardAt, mayPoll }) => performance.now() - heardAt < (mayPoll ? pollSilenceMs : timeLimitMs),
      ),
    mark() {
      hasAsked = true;
      open.clear();
      talk.pushed = false;
      talk.requests = [];
    },
  };
  session.on("Network.requestWillBeSent", ({ requestId, request, type = "Other", loaderId }) => {
    // A redirect keeps its id, and may lead to another site.
    if (!isOwn(request.url) || !loaderId) return void open.delete(requestId);
    const carriesData = ["Fetch", "XHR", "EventSource"].includes(type);
    if (carriesData || type === "Document") talk.sent++;
    const { method, url, headers, postData: body } = request;
    if (carriesData) talk.requests.push({ method, url, headers, body });
    const mayPoll = (carriesData && request.method === "GET") || type === "Media" || type === "Other";
    open.set(requestId, { heardAt: performance.now(), mayPoll, loaderId });
  });
  session.on("Network.dataReceived", ({ requestId }) => {
    const request = open.get(requestId);
    if (request && !request.mayPoll) request.heardAt = performance.now();
  });
  session.on("Network.responseReceived", ({ requestId, type, response, frameId: frame }) => {
    if (type === "Document" && frame === frameId) talk.status = response.status;
    if (response.status === 429 && isOwn(response.url)) talk.rateLimited = true;
    if (type === "Script") talk.scripts++;
    if (response.mimeType !== "text/event-stream" || !open.get(requestId)?.mayPoll) return;
    push();
    // One that is opened with the page stays open, and the page does not wait for it.
    if (!hasAsked) open.delete(requestId);
  });
  session.on("Network.loadingFinished", ({ requestId }) => open.delete(requestId));
  session.on("Network.loadingFailed", ({ requestId }) => open.delete(requestId));
  session.on("Page.frameNavigated", ({ frame }) => {
    if (frame.id !== frameId) return;
    for (const [id, { loaderId }] of open) if (loaderId !== frame.loaderId) open.delete(id);
  });
  session.on("Network.webSocketFrameSent", () => talk.sent++);
  session.on("Network.webSocketFrameReceived", push);
  session.on("Network.eventSourceMessageReceived", push);
  return talk;
}
