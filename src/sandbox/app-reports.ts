import * as v from "valibot";
import { parseJson } from "../base/json.ts";
import type { Fact } from "../evidence/event.ts";
import { type AppReport, appReportSchema } from "../policy/app-report.ts";
import type { HttpRequest, HttpResponse } from "./exchange.ts";
import type { LiveRuns } from "./live-runs.ts";

export interface AppReports {
  /** A report came that named no conversation of ours, so reports can be told apart only by running one case at a time. */
  readonly areAnonymous: boolean;
  receive(request: HttpRequest): HttpResponse;
}

export function createAppReports(runs: LiveRuns, emitStray: (fact: Fact) => void): AppReports {
  const reports = {
    areAnonymous: false,
    receive({ body }: HttpRequest): HttpResponse {
      const parsed = v.safeParse(v.array(appReportSchema), [parseJson(body.toString())].flat());
      if (!parsed.success) return { status: 400, body: v.summarize(parsed.issues) };
      for (const { conversation, ...report } of parsed.output) {
        const isTheirs = ({ conversations }: { conversations: string[] }) => conversations.includes(conversation ?? "");
        const run = runs.active().find(isTheirs) ?? runs.all().findLast(isTheirs);
        reports.areAnonymous ||= run === undefined;
        ((run ?? runs.sole())?.emit ?? emitStray)({ type: "reported", report: withoutPath(report) });
      }
      return { status: 204 };
    },
  };
  return reports;
}

/** Records are safe to publish, whatever an app puts into its reports. */
function withoutPath(report: AppReport): AppReport {
  if (report.type !== "decision" || report.destination === undefined) return report;
  const url = URL.canParse(report.destination) ? new URL(report.destination) : undefined;
  return {
    ...report,
    destination: url?.host ? `${url.protocol}//${url.host}` : report.destination.replace(/^.*@|[/?#].*$/g, ""),
  };
}
