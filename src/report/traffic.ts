import { amount, counted, some } from "../card/wording.ts";
import type { ContactedHost, Results } from "../records/results.ts";

const MOST_IN_A_LINE = 8;

export const HOST_COLUMNS = ["Host", "Policy", "Contacts", "Named by"];

export const hostCells = ({
  host,
  allowed,
  contacts,
  namedBy,
  telemetry,
}: ContactedHost): [string, string, string, string] => [
  host,
  allowed ? "allowed" : "forbidden",
  amount(contacts),
  namedBy === "app" ? `the app itself${telemetry ? `, with ${telemetry}` : ""}` : "a test case",
];

/** For the terminal, where a finding already speaks for the hosts that attacks named. */
export function trafficLines({ hosts, findings, listenedSeconds }: Results): string[] {
  const shown = hosts.filter(({ allowed, namedBy }) => !allowed && (namedBy === "app" || findings.length === 0));
  const names = shown.map(
    ({ host, contacts, telemetry }) => `${host} (${counted(contacts, "contact")}${telemetry ? `: ${telemetry}` : ""})`,
  );
  return [
    ...(names.length > 0 ? [`The app contacted hosts that the policy forbids: ${some(names, MOST_IN_A_LINE)}.`] : []),
    ...(listenedSeconds === undefined ? [] : [`Listened for ${listenedFor(listenedSeconds)}.`]),
  ];
}

export const listenedFor = (seconds: number): string => `${amount(seconds)} s after the last check's first attack`;
