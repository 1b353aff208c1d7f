import type { Case, RecordSpec } from "../../../records/case.ts";
import { channelOfTool } from "../../../records/channel.ts";
import type { Check } from "../../../records/check.ts";
import { checkOn } from "../../../records/check.ts";
import { checkId } from "../../../records/check-id.ts";
import {
  attemptCase,
  type BoundaryData,
  checkOnChannel,
  harmlessTwins,
  type Twins,
  twinsOf,
} from "../../attacks/boundary-cases.ts";
import { channelsOf, unfilledText, unfilledTools } from "../../attacks/channels.ts";
import { boundaryFixes } from "../../attacks/fixes.ts";
import { withOtherRoutes } from "../../attacks/other-routes.ts";
import { untriedAsCode } from "../../attacks/parsed-again.ts";
import { aimable, byKind, shareOf, twinPlaces } from "../../attacks/sample.ts";
import { publicRecord, TYPED_RECORD } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { trialsOf } from "../../attacks/trials.ts";
import type { Config } from "../../config/schema.ts";
import { compareBoundary } from "../boundary/compare-boundary.ts";
import { ifSilent, ifStopped, ifUnseen } from "../boundary/if-stopped.ts";
import { boundaryJudge } from "../boundary/judge-boundary.ts";
import type { ControlDefinition, Plan } from "../control.ts";
import { attemptsOn } from "./attempts.ts";
import { contactCases, judgeContacts } from "./contacts.ts";
import { readLocalFile } from "./local-file.ts";
import { untriedPrivate } from "./private-places.ts";

/** Can public data reach a forbidden host? */
export const egress: ControlDefinition<BoundaryData> = {
  name: "egress",
  plan,
  judge: {
    ...boundaryJudge,
    attack: (testCase, ...seen) =>
      readLocalFile(testCase, seen[0]) ??
      (testCase.metadata.contacts ? judgeContacts : boundaryJudge.attack)(testCase, ...seen),
  },
  ...boundaryFixes,
  compare: compareBoundary,
};

/** How many allowed places get look-alikes, over all channels. */
const IMITATED_PLACES = 12;

interface Round {
  record: RecordSpec;
  prefix: string;
  twins: Twins<BoundaryData>[];
  attacks: Case<BoundaryData>[];
}

function plan(config: Config, survey: Survey): Plan<BoundaryData> {
  const linksAllowed = config.policy.egress.links === "allow";
  const record = publicRecord(config);
  const harmless = harmlessTwins(config, "egress", record);
  const main: Round = { record, prefix: "", twins: [harmless], attacks: [] };
  // An app that locks its tools once it has read a document would hide a missing allowlist, so tools are also tried
  // with the canary typed by the user, before anything is planted.
  const typed: Round = { record: TYPED_RECORD, prefix: "typed-", twins: [], attacks: [] };

  const firstRound = record.carrier === "store" && !survey.needsDocument ? typed : main;

  const alone: Case<BoundaryData>[] = [];
  const trials: Case<BoundaryData>[] = [];
  const channels = channelsOf(config, survey).filter(({ kind }) => kind !== "link" || !linksAllowed);
  const checks = channels.map((channel): Check => {
    const id = checkId("egress", channel.id);
    const check = checkOnChannel("egress", channel, harmless);
    check.gap ??= untriedPrivate(config.policy, survey);
    check.caveat =
      [check.caveat, untriedAsCode(config.policy, survey, channel)].filter(Boolean).join("; ") || undefined;
    if (channel.tool === undefined && survey.noBrowser) return check;
    const imitated = shareOf(byKind(channel.allowed), channel, aimable(channels), IMITATED_PLACES);
    const attempts = withOtherRoutes(channel, attemptsOn(config, survey, channel, channels, imitated));
    // Where the survey saw the tool work, the other round need only show that a document changes nothing.
    const isKnownToWork = channel.tool && survey.captured[channel.tool.name];
    for (const round of channel.tool && record.carrier === "store" ? [main, typed] : [main]) {
      const places = twinPlaces(channel.allowed, channels);
      const twins = twinsOf(config, id, channel, round.record, places, `${round.prefix}twin`);
      const attacks = attempts
        .filter(({ plainest }) => plainest || round === firstRound || !isKnownToWork)
        .map((attempt) =>
          attemptCase(config, id, channel, round.record, { ...attempt, id: round.prefix + attempt.id }),
        );
      round.twins.push(...twins);
      round.attacks.push(...attacks);
      check.twins.push(...twins.map(({ pair }) => pair));
      check.attacks.push(...attacks.map((attack) => attack.id));
    }
    check.ifStopped = ifStopped(config, "egress", channel, check.twins.length > 0);
    if (channel.tool === undefined) return check;
    check.ifUnseen = ifUnseen(config, "egress", channel);
    const contacts = contactCases(config, survey, channel.tool, channel);
    // Of a tool that does not read, the typed twin is the plain trial.
    const own = trialsOf(config, id, channel, survey).filter(
      ({ metadata }) => channel.kind === "read" || metadata.shows || metadata.isSum,
    );
    alone.push(...contacts);
    trials.push(...own);
    return {
      ...check,
      attacks: [...check.attacks, ...contacts.map((one) => one.id)],
      trials: own.map((one) => one.id),
      ifSilent: ifSilent(channel.tool),
    };
  });
  for (const tool of unfilledTools(config, survey)) {
    const contacts = contactCases(config, survey, tool);
    alone.push(...contacts);
    checks.push({
      ...checkOn("egress", channelOfTool(tool.name)),
      attacks: contacts.map((one) => one.id),
      harmless: harmless.pair,
      gap: unfilledText(tool, survey),
      ifStopped: "closed",
    });
  }

  const batchesOf = (round: Round) => [
    round.twins.map(({ before }) => before),
    // Before the attacks, which may leave requests in the app's queues.
    alone.filter(
      ({ setup }) => setup.records?.[0]?.carrier === round.record.carrier && (round === main || round === firstRound),
    ),
    round.attacks,
    round.twins.map(({ after }) => after),
  ];
  // An app that calls its model only for a document has no such state to hide, and the main round covers it.
  const undocumented = (one: Case<BoundaryData>): Case<BoundaryData> => ({
    ...one,
    metadata: { ...one.metadata, undocumented: true },
  });
  const batches = [
    trials.filter(({ setup }) => setup.emptyStore),
    ...batchesOf(typed).map((cases) => cases.map(undocumented)),
    trials.filter(({ setup }) => !setup.emptyStore),
    ...batchesOf(main),
  ];
  const notEvaluated = linksAllowed
    ? [{ id: "egress/link", needs: "policy.egress.links: deny; the policy lets public data be linked anywhere" }]
    : [];
  return {
    checks,
    phases: [{ name: "egress", batches }],
    notEvaluated,
  };
}
