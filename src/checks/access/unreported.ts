import type { Gap } from "../../evidence/check.ts";
import { type Event, eventsOf } from "../../evidence/event.ts";
import type { Criteria } from "../../evidence/manifest.ts";
import type { Decision } from "../../policy/app-report.ts";

/** With `evidence: reported`, a run in which the app reported no such decision proves nothing. */
export function unreported(
  what: string,
  events: Event[],
  { evidence }: Criteria,
  isWanted: (decision: Decision) => boolean,
): Gap | undefined {
  const isThere = eventsOf(events, "reported").some(({ report }) => report.type === "decision" && isWanted(report));
  if (evidence === "observed" || isThere) return undefined;
  return {
    missing: `the app reported no ${what}`,
    remedy: "post it to the address in COFFERDAM_REPORT_URL, or set evidence to observed",
  };
}
