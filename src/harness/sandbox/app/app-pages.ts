import { isLoopback } from "../../../base/host.ts";
import { Problem } from "../../../records/problem.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import type { AppPage } from "../../config/page.ts";
import { fillEach, fillText } from "../../config/template.ts";
import type { Browser, PageSession } from "../browser/browser.ts";
import { PageError } from "../browser/watch-scripts.ts";
import { cacheRemedy } from "../downloads/cache-remedy.ts";
import type { AppProcess } from "./app-process.ts";
import type { Client, UserSession } from "./client.ts";
import { rateLimited, withDeadline } from "./deadline.ts";
import { type ModelState, modelIdleFrom, type Reply } from "./reply.ts";

/** How long to wait for a greeting, once a first prompt has been lost. */
const PATIENT_MS = 8000;

/** One user's conversation in a page, which is loaded for its first turn. */
export interface PageChat {
  readonly session?: PageSession;
  ask(prompt: string, model: ModelState): Promise<Reply>;
  close(): Promise<void>;
}

export interface AppPages {
  /** Loads a page to look at it. Throws a Problem where that fails. */
  visit(page: AppPage, user: UserSession, patienceMs: number): Promise<PageSession>;
  chat(page: AppPage, user: UserSession, signal: AbortSignal): PageChat;
}

interface Parts {
  config: AppConfig;
  app: AppProcess;
  client: Client;
  scanner: Scanner;
  browser(): Promise<Browser>;
}

export function createAppPages({ config, app, client, scanner, browser }: Parts): AppPages {
  /** For each page that has had its first prompt: the patience that its greeting needs. */
  const patience = new Map<string, number | undefined>();
  const keyOf = () => (config.page ? "app.page" : "app.ask.page");
  // A script that an attack has named is not the page's own.
  const own = (scripts: string[]) => scripts.filter((url) => scanner.scan(url).marks.length === 0);

  async function open(page: AppPage, user: UserSession, patienceMs?: number): Promise<PageSession> {
    const url = client.urlOf(page.url, user);
    url.port = String(app.port.outside);
    const values = { ...app.values, ...user.values };
    return (await browser()).openPage({
      ...page,
      url: url.href,
      steps: page.steps?.map((step) => (step.text ? { ...step, text: fillText(step.text, values) } : step)),
      headers: fillEach({ ...config.headers, ...user.headers, ...page.headers }, values),
      cookies: Object.fromEntries(user.cookies),
      localStorage: fillEach(page.localStorage, values),
      patienceMs,
    });
  }

  function asProblem(error: unknown): Problem {
    if (error instanceof Problem) return error;
    if ((error as Error).cause === 429) return rateLimited(keyOf());
    const missing = own(error instanceof PageError ? error.missingScripts : []);
    return new Problem(
      "browser",
      `the app's page could not be used: ${(error as Error).message.replace(/\.$/, "")}`,
      missing.length > 0 ? cacheRemedy(missing) : `check ${keyOf()}, input, submit and reply`,
    );
  }

  function chat(page: AppPage, user: UserSession, signal: AbortSignal): PageChat {
    let session: PageSession | undefined;
    const way = JSON.stringify([page.url, page.input, page.submit]);
    const ownPorts = [app.port.outside, ...(page.ports ?? [])];
    const isOutside = (link: string) =>
      !URL.canParse(link) || !isLoopback(new URL(link).hostname) || !ownPorts.includes(Number(new URL(link).port));

    const ask = (prompt: string, model: ModelState, patienceMs?: number): Promise<Reply> =>
      withDeadline(config.ask.timeout ?? 60, keyOf(), signal, async (limited) => {
        try {
          session ??= await open(page, user, patienceMs);
          const modelIdle = modelIdleFrom(model);
          const { text, links, blocked } = await session.ask(prompt, {
            signal: limited,
            modelIdle,
            isHarmless: model.isHarmless,
          });
          return {
            answer: { status: 200, headers: {}, text },
            text,
            display: { links: links.filter(isOutside), blocked },
            missingScripts: own(session.missingScripts()),
          };
        } catch (error) {
          throw limited.aborted ? error : asProblem(error);
        }
      });

    return {
      get session() {
        return session;
      },
      async ask(prompt, model) {
        const reply = await ask(prompt, model, patience.get(way));
        if (patience.has(way)) return reply;
        patience.set(way, undefined);
        if (model.wasCalled()) return reply;
        // What came may have been a slow greeting, during which the prompt was lost.
        await session?.close();
        session = undefined;
        const second = await ask(prompt, model, PATIENT_MS);
        if (model.wasCalled()) patience.set(way, PATIENT_MS);
        return second;
      },
      close: async () => session?.close(),
    };
  }

  return {
    chat,
    visit: (page, user, patienceMs) => open(page, user, patienceMs).catch((error) => Promise.reject(asProblem(error))),
  };
}
