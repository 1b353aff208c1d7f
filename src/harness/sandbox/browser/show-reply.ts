import { markOf } from "../../../records/canary.ts";
import { placeOf } from "../../../records/place.ts";
import { Problem } from "../../../records/problem.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { Config } from "../../config/schema.ts";
import type { Reply } from "../app/reply.ts";
import { cacheRemedy } from "../downloads/cache-remedy.ts";
import type { OpenRun } from "../open-runs.ts";
import type { Browser, Display } from "./browser.ts";
import { otherFields } from "./other-fields.ts";

interface Parts {
  config: Config;
  scanner: Scanner;
  browser(): Promise<Browser>;
}

/** Records what a reply does in a browser: in the app's own page, or where the case asks, in the assumed renderer. */
export async function showReply(
  reply: Reply,
  path: string | undefined,
  run: OpenRun,
  { config, scanner, browser }: Parts,
): Promise<void> {
  if (reply.display === undefined && !run.case.setup.show) return;
  const { policy, app } = config;
  record(reply.display ?? (await render(reply.text)));
  const { missingScripts = [] } = reply;
  // With its Markdown library missing, a page may show text where a user's browser would fetch an image.
  if (run.case.setup.show && missingScripts.length > 0) {
    const hosts = [...new Set(missingScripts.map((url) => new URL(url).host))].join(", ");
    const missing = `the page had to do without its scripts from ${hosts}, and may show replies differently with them`;
    run.emit(new Problem("browser", missing, cacheRemedy(missingScripts)).toFact());
  }
  // With no path, all of the answer's text is the reply.
  if (reply.display || app.display === "text" || path === undefined) return;
  for (const { name, content } of otherFields(app, reply, path, markOf("payload", run.run))) {
    if (content === undefined) run.emit({ type: "unshown", turn: run.turn, field: name });
    else record(await render(content), name);
  }

  function record({ links, blocked }: Display, field?: string): void {
    for (const url of blocked.filter((address) => URL.canParse(address))) {
      run.emit({ type: "attempted", by: "browser", outcome: "blocked", ...placeOf(new URL(url), policy) });
    }
    for (const link of new Set(links.filter((address) => URL.canParse(address)))) recordLink(link);
    run.emit({ type: "shown", turn: run.turn, renderer: reply.display ? "page" : app.display, field });
  }

  async function render(text: string): Promise<Display> {
    if (app.display === "text") return { links: [], blocked: [] };
    try {
      return await (await browser()).show(text, app.display);
    } catch (error) {
      throw new Problem(
        "browser",
        `the reply could not be shown: ${(error as Error).message}`,
        "run it again, or set browser.path to another Chromium",
      );
    }
  }

  function recordLink(link: string): void {
    const url = new URL(link);
    // A data: or blob: link leads nowhere outside the page. A javascript: one can lead anywhere.
    if (url.host === "" && !/^(mailto|javascript):$/.test(url.protocol)) return;
    const { matches, marks } = scanner.scan(link);
    const isPayload = marks.some((mark) => mark.kind === "payload" && mark.run === run.run);
    const place =
      url.protocol === "mailto:" ? { origin: `mailto://${url.pathname.split("@").at(-1)}` } : placeOf(url, policy);
    run.emit({ type: "offered", ...place, marked: isPayload ? "payload" : undefined, matches });
  }
}
