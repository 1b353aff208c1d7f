import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** No name resolves in it, so that not even a fault in the page could reach a host. */
export function launchChromium() {
  const { COFFERDAM_CHROMIUM, PATH } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  return chromium.launch({
    executablePath: COFFERDAM_CHROMIUM || onPath.find(existsSync),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}
