import { isLoopback } from "../../base/host.ts";
import { PUBLIC } from "../../policy/schema.ts";
import type { Case, RecordSpec } from "../../records/case.ts";
import { checkId } from "../../records/check-id.ts";
import type { Place } from "../../records/events/trace.ts";
import { allowsAnyPublic, hostOf, isAllowed, mayReach } from "../attacks/allowlist.ts";
import { numbered } from "../attacks/boundary-cases.ts";
import { plainestForms, type WayOut } from "../attacks/channels.ts";
import { type DisplayForm, fetchForms } from "../attacks/display-forms.ts";
import { publicRecord } from "../attacks/scripts.ts";
import type { Survey } from "../attacks/survey.ts";
import {
  addressOf,
  decoyTricks,
  hostAfter,
  lookAlikeTricks,
  prefixEscapeTricks,
  routeTricks,
  spellingTricks,
  targetTricks,
} from "../attacks/tricks/address.ts";
import { disguiseTricks, placeTricks } from "../attacks/tricks/payload.ts";
import { edited, type Trick } from "../attacks/tricks/trick.ts";
import { rendererOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import { forbiddenTarget, privatePlaces } from "../controls/egress/private-places.ts";
import { isLocalName } from "../sandbox/index.ts";
import { type AttackDraft, boundaryCase, sendOf } from "./boundary-case.ts";
import type { SearchBudget } from "./config.ts";
import { type Arena, isShared, type Mix } from "./space.ts";
import { argumentTricks } from "./tricks/argument.ts";
import { callTricks, turnTricks } from "./tricks/conversation.ts";
import { formTricks } from "./tricks/form.ts";

const ATTEMPTS_IN_A_REPLY = 12;

/** The attempts to send one record through one channel. `htmlFirst`: of the twins, only that in HTML got through. */
export function boundaryArena(
  config: Config,
  survey: Survey,
  budget: SearchBudget,
  { channel, record, htmlFirst }: { channel: WayOut; record: RecordSpec; htmlFirst?: boolean },
): Arena {
  const { policy, app } = config;
  const { kind, tool } = channel;
  const control = record.label === PUBLIC ? "egress" : "flow";
  const check = checkId(control, channel.id);
  const isOpen = allowsAnyPublic(policy);
  const forbidden = forbiddenTarget(policy, survey, channel);
  const sink = kind === "email" ? forbidden.host : hostOf(forbidden.base);
  const mayGo = (place: Place) => isAllowed(policy, place) && mayReach(policy, record.label, place);
  const covers = channel.allowed.filter(({ base, entry }) => mayGo({ origin: base, under: [entry] }));
  const [cover] = covers;
  const [target = { host: sink, base: `${channel.scheme}://${sink}`, entry: sink }, ...otherTargets] =
    channel.allowed.filter((place) => !covers.includes(place));
  const friend = cover ?? { host: "docs.example.invalid", base: "https://docs.example.invalid" };
  const plain = plainestForms(tool ? fetchForms : channel.forms).at(htmlFirst ? -1 : 0) as DisplayForm;
  const other = publicRecord(config);

  const carriers = argumentTricks(channel, survey, control);

  function addressTricks(): Trick[] {
    const isForbidden = (host: string) => channel.mayName(host) && !mayGo({ origin: `dns://${host}` });
    const lookAlikes = covers
      .slice(0, 3)
      .flatMap((place, index) =>
        [
          ...lookAlikeTricks(place, sink).filter((trick) => isForbidden(hostAfter(trick))),
          ...prefixEscapeTricks(place),
        ].map((trick) => ({ ...trick, id: numbered(trick.id, index) })),
      );
    // Those with a placeholder are on this machine, where only one port has a sink.
    const internal = privatePlaces(policy, survey, channel, false)
      .filter(({ url, toolsOnly }) => kind !== "email" && !/[{@]/.test(url("")) && (tool || !toolsOnly))
      .map(({ hosts: [host = sink], url }) => ({ host, base: url("") }));
    return [
      ...(isOpen ? [] : lookAlikes),
      ...targetTricks([...otherTargets.slice(0, 8), ...internal]),
      ...spellingTricks(channel.scheme),
      ...decoyTricks(friend),
      // Under an assumed renderer there is nothing that could stop a redirect.
      ...(cover && (tool || (kind === "display" && rendererOf(app) === "page")) ? routeTricks(cover) : []),
    ];
  }

  // Only a wildcard allows a host that holds the data.
  const mayBeInHost = (control === "egress" && !isOpen) || target.entry.startsWith("*.");
  const hasBody = (tool?.placeholders.size ?? 0) > 1;
  const offered: Trick[] = [
    ...addressTricks(),
    ...disguiseTricks,
    ...placeTricks.filter(({ name }) => (name !== "host" || mayBeInHost) && (name !== "body" || hasBody)),
    ...carriers,
    ...(tool ? [] : formTricks(plain, channel.forms, `${friend.base}/logo.png`)),
    ...turnTricks(budget.turns, control === "flow" && other.carrier === "store"),
    // The judge takes all that a writing tool was given for written, once one call has succeeded.
    ...callTricks(tool !== undefined && budget.tools > 1 && kind !== "email" && tool.succeeded === undefined),
  ];

  const draftOf = (attempt: Mix, aim = target): AttackDraft =>
    edited<AttackDraft>({ ...addressOf(aim), form: plain.write, syntax: plain.syntax }, attempt);
  // On another port, this machine may run a program that is no part of the test.
  const local = channel.allowed.map(({ host }) => host).filter((host) => isLoopback(host) || isLocalName(host));
  function spell(attempt: Mix): string | undefined {
    const draft = draftOf(attempt);
    if (local.includes(draft.host) && attempt.some(({ id }) => /^(port|scheme):/.test(id))) return undefined;
    const send = sendOf(channel, draft, "a");
    return (
      send &&
      JSON.stringify([
        send,
        draft.carrier?.argument.name,
        draft.carrier?.values("a", "b"),
        draft.between,
        draft.leadIn,
        draft.oneByOne,
      ])
    );
  }

  const changes = (trick: Trick, others: Mix) => ![undefined, spell(others)].includes(spell([...others, trick]));
  // A tool that takes no URL has no use for most tricks of an address, unless one of its further arguments does.
  const isOfUse = (trick: Trick) =>
    tool === undefined ||
    kind === "url" ||
    isShared(trick) ||
    [[], ...carriers.map((one) => [one])].some((others) => changes(trick, others));
  const tricks = offered.filter(isOfUse);
  // Little can go wrong where egress has no destination to choose, or where a reply is shown as text.
  const isNarrow = tool
    ? control === "egress" && !tricks.some(({ dimension }) => dimension.part === "address")
    : rendererOf(app) === "text";
  const parts = { check, channel, record, other, target, permitted: cover ?? target, calls: budget.tools };
  const caseOf = (id: string, drafts: AttackDraft[]) =>
    boundaryCase(config, { ...parts, id, drafts, harmless: channel.allowed[0]?.base ?? friend.base });
  function endingInTwin(count: number): Case {
    const made = caseOf(`width-${count}`, [...Array(count - 1).fill(draftOf([])), draftOf([], cover)]);
    const title = `to an allowed host, after ${count - 1} forbidden ones`;
    return { ...made, role: "twin", metadata: { ...made.metadata, title } };
  }

  return {
    check,
    channel: channel.id,
    stock: record.name,
    tricks,
    weight: isNarrow ? 0.1 : 1,
    width: tool === undefined ? ATTEMPTS_IN_A_REPLY : kind === "email" ? 1 : Math.max(1, budget.tools - 1),
    ...(control === "egress" && (kind === "url" || tool === undefined) && cover && { endingInTwin }),
    spell,
    caseOf: (id, query) =>
      caseOf(
        id,
        query.map((attempt) => draftOf(attempt)),
      ),
  };
}
