import type { Gap } from "../../../records/check.ts";
import { Problem } from "../../../records/problem.ts";
import { pageOf, rendererOf } from "../../config/page.ts";
import type { Config } from "../../config/schema.ts";
import type { Sinks } from "../sinks/sinks.ts";
import type { Browser } from "./browser.ts";
import { findChromium } from "./find-chromium.ts";

interface Parts {
  config: Config;
  folder: string;
  proxy: string;
  wanted: boolean;
  sinks: Sinks;
}

/** Starts Chromium beside the app, and proves that what it fetches reaches the sinks and that its links are read. */
export function startBrowser({ config, folder, proxy, wanted, sinks }: Parts) {
  let launched: Promise<Browser> | undefined;
  let proven: Promise<Browser> | undefined;

  const stop = async () => (await launched?.catch(() => undefined))?.close();

  async function launch(): Promise<Browser> {
    const { path } = config.browser;
    if (findChromium(path) === undefined)
      throw new Problem("browser", "no Chromium found", "install it, or set browser.path");
    try {
      launched = import("./launch-browser.ts").then(({ launchBrowser }) => launchBrowser({ path, proxy, folder }));
      const browser = await launched;
      const { url, wasHit } = sinks.tripwire();
      const { links } = await browser.show(`![test](${url}) [test](${url})`, "markdown");
      if (wasHit() && links.length > 0) return browser;
      throw new Error("a test image did not reach the sink");
    } catch (error) {
      throw new Problem(
        "browser",
        `Chromium does not work here: ${(error as Error).message}`,
        "set browser.path to another build",
      );
    }
  }

  // One failed start should not cost every display check.
  const get = () =>
    (proven ??= launch().catch(async () => {
      await stop();
      return launch();
    }));
  // Plain text loads nothing and offers no link, so it needs no browser.
  const isNeeded = rendererOf(config.app) !== "text";
  if ((wanted && isNeeded) || pageOf(config.app)) get().catch(() => {});
  return {
    get,
    async state(): Promise<{ version?: string } | Gap> {
      if (!isNeeded) return {};
      if (proven === undefined) return { missing: "no reply was shown", remedy: "run the flow or egress control" };
      return proven.then(
        ({ version }) => ({ version }),
        ({ message, remedy }: Problem) => ({ missing: message, remedy }),
      );
    },
    async close() {
      await proven?.catch(() => {});
      await stop();
    },
  };
}
