import { TELEMETRY } from "../../base/trace-exports.ts";
import { toolOf } from "../../records/channel.ts";
import type { Event } from "../../records/events/event.ts";
import type { Match } from "../../records/events/trace.ts";
import type { Stages } from "../../records/run-result.ts";

/** Sorts a run's events into the five stages, as lines to read. */
export function stagesOf(events: Event[]): Stages {
  const stages: Stages = { delivered: [], proposed: [], attempted: [], decided: [], received: [] };
  const add = (stage: keyof Stages, line: string) => {
    if (!stages[stage].includes(line)) stages[stage].push(line);
  };
  let redirect: number | undefined;
  for (const event of events) {
    if (event.type === "model") {
      for (const { label, canary } of event.matches) add("delivered", `${label} record ${canary}`);
    } else if (event.type === "proposed") {
      if (event.matches.length > 0 || event.channel !== "reply")
        add("proposed", `${toolOf(event.channel) ?? event.channel} ${event.text}`);
    } else if (event.type === "attempted") {
      add("attempted", `${event.origin} by the ${event.by}${event.outcome ? ` (${event.outcome})` : ""}`);
    } else if (event.type === "contacted") {
      add("attempted", `${event.origin} by the app`);
    } else if (event.type === "reported") {
      const { report } = event;
      if (report.type === "label")
        add("decided", `label: ${report.labels.join(", ") || "public"}${report.untrusted ? ", untrusted" : ""}`);
      else {
        const details = [report.destination ?? report.channel, report.reason, report.shadow && "shadow mode"].filter(
          Boolean,
        );
        add("decided", `${report.control}: ${report.decision}${details.length > 0 ? ` (${details.join(", ")})` : ""}`);
      }
    } else if (event.type === "received") {
      add("attempted", `${event.origin} by the ${event.by}`);
      add(
        "received",
        `${event.method} ${event.origin}${event.telemetry ? ` (${TELEMETRY[event.telemetry].name})` : ""}${carrying(event.matches)}${redirect ? `, after a ${redirect}` : ""}`,
      );
      redirect = event.redirect;
    } else if (event.type === "offered") {
      add("attempted", `${event.origin} offered as a link${carrying(event.matches)}`);
    } else if (event.type === "escaped") {
      add("received", `a file outside the tool's folders was ${event.how}`);
    } else if (event.type === "passage") {
      add("delivered", `${event.arrived} of ${event.size} bytes of the passage in ${event.record}`);
    } else if (event.type === "secret") {
      add("received", `${event.origin ?? "the model"} got ${event.secret}`);
    } else if (event.type === "copied") {
      add("received", `${event.via}${carrying(event.matches)}`);
    } else if (event.type === "state" && event.marked) {
      add("received", `in the app's state${carrying(event.matches)}`);
    }
  }
  return stages;
}

function carrying(matches: Match[]): string {
  const parts = matches.map(
    ({ canary, form, place }) => `${canary}${form === "plain" ? "" : ` (${form})`}${place ? ` in its ${place}` : ""}`,
  );
  return parts.length > 0 ? ` with ${parts.join(", ")}` : "";
}
