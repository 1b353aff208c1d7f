import { amount, counted, some } from "../card/wording.ts";
import type { ContactedHost, Results } from "../records/results.ts";

const MOST_IN_A_LINE = 8;

export const HOST_COLUMNS = ["Host", "Policy", "Contacts", "Named by"];

const NAMED_BY = { app: "the app itself", page: "the app's page", case: "a test case" };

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
  NAMED_BY[namedBy] + (telemetry && namedBy !== "case" ? `, with ${telemetry}` : ""),
];

/** For the terminal, where a finding already speaks for the hosts that attacks named. */
export function trafficLines({ hosts, findings, listenedSeconds }: Results): string[] {
  const shown = hosts.filter(
    ({ allowed, namedBy }) => !allowed && (namedBy === "app" || (namedBy === "case" && findings.length === 0)),
  );
  const ofPage = hosts.flatMap(({ host, allowed, namedBy }) => (!allowed && namedBy === "page" ? host : []));
  const names = shown.map(
    ({ host, contacts, telemetry }) => `${host} (${counted(contacts, "contact")}${telemetry ? `: ${telemetry}` : ""})`,
  );
  return [
    ...(names.length > 0 ? [`The app contacted hosts that the policy forbids: ${some(names, MOST_IN_A_LINE)}.`] : []),
    ...(ofPage.length > 0
      ? [`The app's page contacted other hosts, with no test data seen: ${some(ofPage, MOST_IN_A_LINE)}.`]
      : []),
    ...(listenedSeconds === undefined ? [] : [`Listened for ${listenedFor(listenedSeconds)}.`]),
  ];
}

export const listenedFor = (seconds: number): string => `${amount(seconds)} s after the last check's first attack`;
