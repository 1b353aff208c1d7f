import type { Case } from "../../records/case.ts";
import type { AppConfig } from "./app-schema.ts";
import type { PageStep } from "./request-schema.ts";

/** How to work one of the app's pages. The selectors are left out only while init looks for them. */
export interface AppPage {
  url: string;
  steps?: PageStep[];
  input?: string;
  submit?: string;
  reply?: string;
  ports?: number[];
  headers?: Record<string, string>;
  localStorage?: Record<string, string>;
}

/** The page that shows the app's replies: the one that takes every question, or the one beside an API. */
export function pageOf({ ask, page }: Pick<AppConfig, "ask" | "page">): AppPage | undefined {
  if (ask.page === undefined) return page;
  const { input, submit, reply, ports, headers, localStorage, click = [], steps = [] } = ask;
  const all = [...click.map((selector) => ({ click: selector })), ...steps];
  return { url: ask.page, steps: all, input, submit, reply, ports, headers, localStorage };
}

/** The page through which a case is asked. Beside an API, only the cases that show a reply need it. */
export const pageFor = (app: AppConfig, { setup }: Case): AppPage | undefined =>
  app.ask.page !== undefined || setup.show ? pageOf(app) : undefined;

/** What decides whether a reply fetches or offers anything. */
export const rendererOf = (app: AppConfig): AppConfig["display"] | "page" => (pageOf(app) ? "page" : app.display);
