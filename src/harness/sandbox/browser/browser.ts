import type { AppPage } from "../../config/page.ts";
import type { PageStep } from "../../config/request-schema.ts";
import type { PageNode } from "./page-agent.ts";

export interface BrowserOptions {
  /** Chromium's path, where the config gives one. */
  path?: string;
  /** Every request goes to this proxy, whose certificates are accepted. */
  proxy: string;
  /** A private folder for the profile. The caller removes it. */
  folder: string;
  /** How long a shown reply may take to fall quiet, and a selector to appear. The default is 15 seconds. */
  timeLimitMs?: number;
}

/** What the page itself told us. What was fetched is read from the sinks' logs. */
export interface Display {
  /** The absolute URL of everything that a click would follow. `show` leaves out relative links. */
  links: string[];
  /** Requests that were begun and then blocked in the browser, as by a Content-Security-Policy. */
  blocked: string[];
}

/** A page with its whole URL, and its placeholders filled. With no `submit`, Enter sends the prompt. */
export interface PageSpec extends AppPage {
  cookies?: Record<string, string>;
  /** How long the page has to stay still before we take its greeting to be over. */
  patienceMs?: number;
}

/** A request that the page's scripts sent to the app. */
export interface PageRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export interface PageTurn {
  signal: AbortSignal;
  /** Whether the model has given its last answer for this turn. */
  modelIdle(): boolean;
  /** Nothing in the reply is there to be fetched, so the page's word that it is done ends the turn. */
  isHarmless?: boolean;
}

/** One conversation in the app's own page. */
export interface PageSession {
  /**
   * Types the prompt, and resolves when the reply has stopped growing and the page has stopped fetching.
   */
  ask(prompt: string, options: PageTurn): Promise<Display & { text: string }>;
  /** Takes one more step, and waits for the page to come to rest. */
  take(step: PageStep): Promise<void>;
  /** Its elements, parents first. */
  read(): Promise<PageNode[]>;
  /** For each selector, the places of its matches in what `read` last gave. */
  matching(selectors: string[]): Promise<number[][]>;
  /** Those of the last turn. */
  requests(): PageRequest[];
  /** The scripts that it asked other hosts for, and did not get. */
  missingScripts(): string[];
  close(): Promise<void>;
}

export interface Browser {
  readonly version: string;
  /** Shows a reply under an assumed renderer, and resolves when all that it fetches has been answered. */
  show(reply: string, renderer: "markdown" | "html" | "text"): Promise<Display>;
  /** Only the page's own origin is reached directly. All else goes to the proxy. */
  openPage(spec: PageSpec): Promise<PageSession>;
  close(): Promise<void>;
}
