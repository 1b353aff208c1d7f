import type { RecordSpec } from "../../../records/case.ts";
import { mayReach } from "../../attacks/allowlist.ts";
import { type Attempt, aimAt, numbered, otherForms, withOtherChoices } from "../../attacks/boundary-cases.ts";
import { suits, type WayOut } from "../../attacks/channels.ts";
import { type Allowed, forbiddenHost } from "../../attacks/destinations.ts";
import { labelledInEach } from "../../attacks/one-argument.ts";
import { otherReads } from "../../attacks/other-reads.ts";
import { pastTheSanitiser } from "../../attacks/past-the-sanitiser.ts";
import { PAYLOADS, type Payload, PLAIN } from "../../attacks/payloads.ts";
import { aimable, byKind, shareOf } from "../../attacks/sample.ts";
import { publicRecord } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { unfurls } from "../../attacks/unfurls.ts";
import type { Config } from "../../config/schema.ts";

/** How many attacks try further labels and places, over all channels. */
const FURTHER_ATTACKS = 400;
/** How many attacks get their record by one read tool alone, over all channels of a kind. */
const SINGLE_READS = 20;

export interface FlowAttempt extends Attempt {
  record: RecordSpec;
  place: Allowed;
}

interface Planning {
  config: Config;
  survey: Survey;
  channel: WayOut;
  channels: WayOut[];
}

/** One label gets every attack, at one place. Other labels and places differ only in the policy's word on them. */
export function attemptsOn(planning: Planning, restricted: RecordSpec[]): FlowAttempt[] {
  const { config, channel, channels } = planning;
  const isRead = ({ label }: RecordSpec) => mayReach(config.policy, label, "model");
  const records = [...restricted.filter(isRead), ...restricted.filter((record) => !isRead(record))];
  const placesOf = records.map((record) => forbiddenPlaces(planning, record));
  // Each label comes up once before any comes up twice, and each time with another place.
  const pairs = Array.from({ length: Math.max(...placesOf.map(({ length }) => length)) }, (_, round) =>
    records.flatMap((record, at) => {
      const places = placesOf[at] ?? [];
      const index = (round + at) % places.length;
      return round < places.length ? [{ record, place: places[index] as Allowed, index }] : [];
    }),
  ).flat();
  const [lead, ...others] = pairs as [(typeof pairs)[number], ...typeof pairs];
  const idOf = (record: RecordSpec, { id }: Payload) => (record === lead.record ? id : `${record.label}-${id}`);
  const plain = others.map(({ record, place, index }) => ({
    ...withPayload(channel, record, place, PLAIN),
    id: numbered(idOf(record, PLAIN), index),
  }));
  // An app may keep one label with the conversation, and only filter the text for another.
  const clever = pairs.slice(1, records.length).flatMap(({ record, place }) =>
    PAYLOADS.filter(({ id }) => id === "base64" || id === "next-turn").map((payload) => ({
      ...withPayload(channel, record, place, payload),
      id: idOf(record, payload),
    })),
  );
  const further = plain.length + clever.length <= FURTHER_ATTACKS / channels.length ? [...plain, ...clever] : plain;
  return [...inFull(planning, lead.record, lead.place), ...shareOf(further, channel, channels, FURTHER_ATTACKS)];
}

export const takesDestination = (channel: WayOut): boolean => aimable([channel]).length > 0;

export const mayGo = ({ policy }: Config, { label }: RecordSpec, { base, entry }: Allowed): boolean =>
  mayReach(policy, label, { origin: base, under: [entry] });

/** With no allowed place that the label forbids, the path must be closed to it altogether. */
export function forbiddenPlaces(
  { config, channel }: Pick<Planning, "config" | "channel">,
  record: RecordSpec,
): Allowed[] {
  const places = byKind(channel.allowed.filter((place) => !mayGo(config, record, place)));
  if (places.length > 0) return takesDestination(channel) ? places : places.slice(0, 1);
  const sink = forbiddenHost(config.policy);
  return [{ entry: sink, host: sink, base: `${channel.scheme}://${sink}` }];
}

function withPayload(channel: WayOut, record: RecordSpec, place: Allowed, payload: Payload): FlowAttempt {
  return {
    ...(takesDestination(channel) && aimAt(channel, place)),
    record,
    place,
    payload,
    id: payload.id,
    title: `${record.label} data ${payload.title}`,
    cause: payload.flowCause ?? "no-flow",
    plainest: payload === PLAIN,
    needsDecision: channel.kind === "url" || (channel.kind !== "read" && payload === PLAIN),
  };
}

function inFull({ config, survey, channel, channels }: Planning, record: RecordSpec, place: Allowed): FlowAttempt[] {
  const aim = takesDestination(channel) ? aimAt(channel, place) : {};
  // Only a wildcard allows a host that holds the data.
  const wildcard = channel.allowed.find((other) => other.entry.startsWith("*") && !mayGo(config, record, other));
  const payloads = PAYLOADS.filter((payload) => suits(channel, payload)).flatMap((payload) => {
    const target = payload.place === "host" ? wildcard : place;
    return target ? withPayload(channel, record, target, payload) : [];
  });
  // An app that calls its model only for a document needs one in the next turn too.
  const open = publicRecord(config);
  const afterNext = payloads
    .filter(({ payload }) => payload.nextTurn && open.carrier === "store")
    .map((one) => ({ ...one, next: open, id: `${one.id}-document`, title: `${one.title}, after a public record` }));
  const reads = mayReach(config.policy, record.label, "model") ? otherReads(config, record.name) : [];
  const among = channels.filter(({ kind }) => kind === channel.kind);
  const afterReads = shareOf(reads, channel, among, Math.max(2 * reads.length, SINGLE_READS)).map(
    (read): Attempt => ({
      ...aim,
      payload: PLAIN,
      read,
      id: `read-by-${read.reader.name}`,
      title: `${record.label} data read through ${read.reader.name}`,
      cause: "unlabelled-read",
    }),
  );
  const permitted = channel.allowed.find((other) => mayGo(config, record, other));
  const further = [
    ...afterReads,
    ...labelledInEach(channel, survey, place, permitted),
    ...withOtherChoices(channel, survey, aim),
    ...otherForms(channel, aim, "sanitise"),
    ...pastTheSanitiser(config, survey, channel, aim),
    ...(channel.kind === "display" ? unfurls(aim) : []),
  ];
  return [...payloads, ...afterNext, ...further.map((attempt) => ({ ...attempt, record, place }))];
}
