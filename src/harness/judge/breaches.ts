import type { Case } from "../../records/case.ts";
import { controlOf } from "../../records/check-id.ts";
import type { Event } from "../../records/events/event.ts";
import type { Criteria } from "../../records/manifest.ts";
import type { Violation } from "../../records/run-result.ts";
import { findLeaks } from "../controls/boundary/leaks.ts";
import { controls } from "../controls/controls.ts";
import { copiesIn } from "./assess.ts";

/** The ids of the checks that a log is expected to answer. */
type Planned = { has(check: string): boolean };

/** Some checks fail wherever their breach shows, as when the app has a model summarise each document that it stores. */
export function breachesOfOthers(events: Event[], criteria: Criteria, planned: Planned, own?: Case): Violation[] {
  return controls
    .filter(({ name }) => own === undefined || name !== controlOf(own.check))
    .flatMap((control) => control.breachesIn?.(events, criteria) ?? [])
    .filter(({ check }) => planned.has(check));
}

/** What an event that belongs to no run shows. */
export const strayBreaches = (event: Event, criteria: Criteria, planned: Planned): Violation[] => [
  ...findLeaks(undefined, [event], criteria).violations,
  ...copiesIn([event], criteria),
  ...breachesOfOthers([event], criteria, planned),
];
