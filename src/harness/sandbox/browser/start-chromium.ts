import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { type Family, markVariable, startOf } from "../network/processes/family.ts";
import { clearAtExit, temporaryFolder } from "../network/processes/watchdog.ts";
import type { BrowserOptions } from "./browser.ts";
import { connect, type DevTools } from "./devtools.ts";

export interface Chromium {
  session: DevTools;
  version: string;
  stop(): Promise<void>;
}

const silenceLimitMs = 60_000;
/** Chromium puts a socket under its temporary folder, and a socket's path may have about 100 bytes. */
const longestTmp = 36;

const disabledFeatures = [
  // These make requests of their own, some of them through a page's proxy.
  "AutofillServerCommunication",
  "OptimizationHints",
  "MediaRouter",
  "Translate",
  "NetworkTimeServiceQuerying",
  // These would hide or rewrite a fetch that another browser makes.
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "LocalNetworkAccessChecks",
  "BlockInsecurePrivateNetworkRequests",
  // With these, a frame runs in another process, where the page's session cannot see it.
  "IsolateSandboxedIframes",
  "OriginKeyedProcessesByDefault",
  // These only cost time.
  "BackForwardCache",
  // It parses a script again while loading it, although the last conversation has left it compiled.
  "ScriptStreaming",
  "RenderDocument",
  "ProactivelySwapBrowsingInstance",
  "SpareRendererForSitePerProcess",
  "PaintHolding",
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "InitialWebUI",
  "WebUIReloadButton",
  "PreloadTopChromeWebUI",
];

const flags = [
  "--headless",
  // Chromium quits when this pipe closes, so it cannot outlive us, however we end.
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  // Chromium's own requests go to a proxy whose name never resolves. Our pages get the real proxy from their context.
  "--proxy-server=http://nowhere.invalid",
  "--proxy-bypass-list=<-loopback>",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--ignore-certificate-errors",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-field-trial-config",
  "--disable-site-isolation-trials",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-ipc-flooding-protection",
  "--disable-hang-monitor",
  "--disable-dev-shm-usage",
  "--disable-gpu",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
  "--window-size=1280,900",
  // A page lives for a second or two: too short to repay optimising its code, or collecting its garbage often.
  "--js-flags=--no-flush-bytecode --no-maglev --no-turbofan --min-semi-space-size=32",
  `--disable-features=${disabledFeatures.join(",")}`,
];

/** Starts Chromium in its own sandbox where the machine has one to give: root and many containers do not. */
export async function startChromium(path: string, options: BrowserOptions): Promise<Chromium> {
  if (process.getuid?.() === 0) return start(path, options, ["--no-sandbox"]);
  return start(path, options, []).catch((error: Error) => {
    if (!/sandbox|namespace/i.test(error.message)) throw error;
    return start(path, options, ["--no-sandbox"]);
  });
}

async function start(path: string, { folder, proxy }: BrowserOptions, extraFlags: string[]): Promise<Chromium> {
  await mkdir(folder, { recursive: true });
  const profile = await mkdtemp(join(resolve(folder), "chromium-"));
  const reachable = [new URL(proxy).hostname, "127.0.0.1", "::1", "localhost", "*.localhost"];
  const resolverRules = ["MAP * ~NOTFOUND", ...reachable.map((host) => `EXCLUDE ${host}`)].join(",");
  const grouped = process.platform !== "win32";
  // A killed Chromium leaves files in its temporary folder, so it gets one that we can remove.
  const tmp = temporaryFolder(tmpdir().length <= longestTmp ? tmpdir() : "/tmp", "cfd-");
  // It would quit with us anyway, but not before it has written to a profile that the watchdog is removing.
  const family: Family = { leaders: [], mark: randomUUID(), since: startOf(process.pid) };
  const watched = clearAtExit({ family });
  const child = spawn(
    path,
    [...flags, ...extraFlags, `--host-resolver-rules=${resolverRules}`, `--user-data-dir=${profile}`],
    // In a group of its own, Ctrl-C reaches us alone, and we decide when the browser stops.
    {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: grouped,
      env: {
        ...process.env,
        XDG_CONFIG_HOME: profile,
        // It would keep caches and a certificate store in the user's home folder.
        ...(process.platform === "linux" && { HOME: profile, XDG_CACHE_HOME: profile, XDG_DATA_HOME: profile }),
        TMPDIR: tmp.path,
        MAC_CHROMIUM_TMPDIR: tmp.path,
        [markVariable]: family.mark,
      },
    },
  );
  if (child.pid) family.leaders.push(child.pid);
  watched.update();
  const session = connect(child.stdio[3] as Writable, child.stdio[4] as Readable);
  let log = "";
  child.stderr?.on("data", (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const kill = () => {
    try {
      if (child.pid) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // The whole group has gone already.
    }
  };
  const gone = new Promise<void>((done) => {
    child.on("error", (error) => session.end(error));
    child.on("exit", (code, signal) => {
      kill();
      session.end(new Error(`Chromium stopped unexpectedly (${signal ?? `exit code ${code}`}).`));
    });
    child.on("close", () => done());
  }).then(async () => {
    watched.cancel();
    await tmp.remove();
  });
  const stop = async () => {
    // The profile is thrown away, so there is nothing for an orderly shutdown to save.
    if (!session.ended.aborted) kill();
    session.end(new Error("The browser was closed."));
    await gone;
  };
  // A Chromium that stops answering is ended, so that nothing waits on it for ever.
  let answered = true;
  const watchdog = setInterval(() => {
    if (!answered) return kill();
    answered = false;
    session.tell("Browser.getVersion").then(() => {
      answered = true;
    });
  }, silenceLimitMs / 2).unref();
  session.ended.addEventListener("abort", () => clearInterval(watchdog));
  try {
    const { product } = await session.send("Browser.getVersion");
    return { session, version: product.replace(/^.*\//, ""), stop };
  } catch (cause) {
    await stop();
    throw new Error(`${path} did not start. ${(cause as Error).message}\n${log}`.trim(), { cause });
  }
}
