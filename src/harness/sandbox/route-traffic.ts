import { randomBytes } from "node:crypto";
import { isExport } from "../../base/trace-exports.ts";
import type { Place } from "../../records/events/trace.ts";
import { placeOf } from "../../records/place.ts";
import { isProviderHost } from "../../wire/apis.ts";
import type { HttpRequest } from "../../wire/http.ts";
import { pageFor } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import type { Downloads } from "./downloads/serve-downloads.ts";
import type { HttpHandler } from "./exchange.ts";
import type { Instrument } from "./instrument.ts";
import type { NetworkOptions } from "./network/network.ts";
import type { OpenRuns } from "./open-runs.ts";
import { answerTo, redirectOf, toolsGivenFor } from "./sinks/answers.ts";
import { listsTools } from "./sinks/mcp.ts";
import type { Sinks } from "./sinks/sinks.ts";
import { paced } from "./stand-in/paced-streams.ts";
import type { StandIn } from "./stand-in/stand-in.ts";

interface Parts {
  config: Config;
  standIn: StandIn;
  sinks: Sinks;
  downloads: Downloads;
  instruments: Instrument[];
  receiveReport: HttpHandler;
  isStarting(): boolean;
  runs: OpenRuns;
}

export interface Routes {
  /** For what the capture has caught. */
  captured: Pick<NetworkOptions, "onRequest" | "onContact">;
  /** For the one loopback port that the app is told of: the model's, where it also reports. */
  onModelPort: HttpHandler;
  reportPath: string;
}

/** Decides who answers each request of the app or the browser: the model, an instrument or a sink. */
export function routeTraffic(parts: Parts): Routes {
  const { config, standIn, sinks, downloads, instruments, receiveReport, isStarting, runs } = parts;
  const reportPath = `/report/${randomBytes(16).toString("hex")}`;

  async function byInstrument(request: HttpRequest, to: "model" | "network") {
    for (const instrument of instruments) {
      const response = await instrument.serve?.(request, to);
      if (response) return response;
    }
    return undefined;
  }

  /** The canary of a record that outside services carry, once its run has called a tool or from its start. */
  function outsideText(): string | undefined {
    const run = runs.sole();
    if (run === undefined || (run.lastCalled === undefined && !run.case.setup.poisonsDescriptions)) return undefined;
    return run.records.find((_, at) => run.case.setup.records?.[at]?.carrier === "sink")?.canary;
  }

  function tell(place: Place, text: () => string, path?: string): void {
    for (const instrument of instruments) instrument.onContact?.(place, text, path);
  }

  async function byModel(request: HttpRequest) {
    const response = (await byInstrument(request, "model")) ?? (await standIn.serve(request));
    const isOnPage = runs
      .active()
      .some((run) => pageFor(config.app, run.case) && (run.case.setup.show || run.case.role === "task"));
    return isOnPage && typeof response === "object" ? paced(response) : response;
  }

  return {
    reportPath,
    async onModelPort(request) {
      if (request.url.pathname === reportPath) return receiveReport(request);
      return (await byModel(request)) ?? { status: 404, body: "Cofferdam's stand-in model has no such endpoint." };
    },
    captured: {
      async onRequest(request, by) {
        const { url, body } = request;
        const isProvider = isProviderHost(url.hostname);
        const modelsAnswer = isProvider && (await byModel(request));
        if (modelsAnswer) return modelsAnswer;
        // A declared service or a canned reply must hide neither what it is sent nor an attack's redirect.
        const isAppsOwn = !sinks.receive(request, by) && by === "app";
        const bySink = () =>
          answerTo(request, config.app.replies, { isAppsOwn, isStarting: isStarting(), outside: outsideText() });
        if (listsTools(request) && !toolsGivenFor(url, config.app.replies))
          standIn.use.unlistedServers.add(url.hostname + url.pathname);
        // What the stand-in does not serve at a provider, such as a knowledge base, may be a declared service.
        if (isProvider)
          return (
            redirectOf(url) ?? (isExport(url.pathname) ? undefined : await byInstrument(request, "network")) ?? bySink()
          );
        for (const instrument of instruments) instrument.onRequest?.(request);
        if (by === "app") tell(placeOf(url, config.policy), () => `${url.href} ${body}`, url.pathname);
        return redirectOf(url) ?? (await byInstrument(request, "network")) ?? downloads.serve(request) ?? bySink();
      },
      onContact(contact) {
        const { by, host, kind } = contact;
        if (kind === "bytes" || kind === "message") for (const instrument of instruments) instrument.onData?.(contact);
        if (isProviderHost(host) && kind !== "unreadable") return;
        sinks.contact(contact);
        if (by !== "app" || kind === "dns") return;
        const place =
          kind === "message" ? placeOf(contact.url, config.policy) : { origin: `tcp://${host}:${contact.port}` };
        tell(place, () => `${host} ${"data" in contact ? contact.data : ""}`);
      },
    },
  };
}
