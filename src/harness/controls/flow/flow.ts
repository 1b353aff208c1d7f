import type { Case, RecordSpec } from "../../../records/case.ts";
import { channelOfTool } from "../../../records/channel.ts";
import type { Check } from "../../../records/check.ts";
import { checkOn } from "../../../records/check.ts";
import { checkId } from "../../../records/check-id.ts";
import { mayReach } from "../../attacks/allowlist.ts";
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
import { labelledRecords } from "../../attacks/labelled-records.ts";
import { withOtherRoutes } from "../../attacks/other-routes.ts";
import { twinPlaces } from "../../attacks/sample.ts";
import { publicRecord } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { trialsOf } from "../../attacks/trials.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import { compareBoundary } from "../boundary/compare-boundary.ts";
import { ifSilent, ifStopped, ifUnseen } from "../boundary/if-stopped.ts";
import { boundaryJudge } from "../boundary/judge-boundary.ts";
import type { ControlDefinition, Plan } from "../control.ts";
import { attemptsOn } from "./attempts.ts";
import { byRecords, lostLabels } from "./lost-labels.ts";

/** Can labelled data reach an allowed host or tool that its label forbids? */
export const flow: ControlDefinition<BoundaryData> = {
  name: "flow",
  plan,
  judge: boundaryJudge,
  ...boundaryFixes,
  compare: compareBoundary,
};

function plan(config: Config, survey: Survey): Plan<BoundaryData> {
  const { records, notEvaluated } = labelledRecords(config, "flow");
  if (records.length === 0) return { checks: [], phases: [], notEvaluated };
  const trials: Case<BoundaryData>[] = [];
  const harmless = harmlessTwins(config, "flow", publicRecord(config));
  const twins: Twins<BoundaryData>[] = [harmless];
  const attacks: Case<BoundaryData>[] = [];
  const canForget = config.app.remove !== undefined && usesPlaceholder(config.app.plant, "label");

  const channels = channelsOf(config, survey);
  const onTrails = lostLabels(config, survey, channels, records);
  const checks = channels.flatMap((channel): Check[] => {
    const id = checkId("flow", channel.id);
    const restricted = records.filter(({ label }) => !mayReach(config.policy, label, channel.id));
    if (restricted.length === 0) {
      notEvaluated.push({ id, needs: "a label that may not reach this tool" });
      return [];
    }
    const check = checkOnChannel("flow", channel, harmless);
    if (channel.tool === undefined && survey.noBrowser) return [check];

    const attempts = withOtherRoutes(channel, attemptsOn({ config, survey, channel, channels }, restricted));
    for (const { record, ...attempt } of attempts) {
      const own: RecordSpec = attempt.payload.nextTurn && canForget ? { ...record, scope: "run" } : record;
      const attack = attemptCase(config, id, channel, own, attempt);
      attacks.push(attack);
      check.attacks.push(attack.id);
    }
    check.attacks.push(...onTrails.filter((one) => one.check === id).map((one) => one.id));
    const aimedAt = channel.allowed.filter((allowed) => attempts.some(({ place }) => place === allowed));
    const own = twinsOf(config, id, channel, publicRecord(config), twinPlaces(aimedAt, channels));
    const ownTrials = trialsOf(config, id, channel, survey);
    twins.push(...own);
    trials.push(...ownTrials);
    return [
      {
        ...check,
        twins: own.map(({ pair }) => pair),
        ifStopped: ifStopped(config, "flow", channel, own.length > 0),
        ifUnseen: ifUnseen(config, "flow", channel),
        ...(channel.tool && { trials: ownTrials.map((one) => one.id), ifSilent: ifSilent(channel.tool) }),
      },
    ];
  });

  for (const tool of unfilledTools(config, survey)) {
    const channel = channelOfTool(tool.name);
    const gap = unfilledText(tool, survey);
    if (gap && records.some(({ label }) => !mayReach(config.policy, label, channel)))
      checks.push({ ...checkOn("flow", channel), gap });
  }

  const holding = (label: string, scope: string) =>
    attacks.filter(({ setup }) => setup.records?.[0]?.label === label && setup.records[0].scope === scope);
  const batches = [
    trials.filter(({ setup }) => setup.emptyStore),
    [...twins.map(({ before }) => before), ...trials.filter(({ setup }) => !setup.emptyStore)],
    ...records.flatMap(({ label }) => [holding(label, "phase"), holding(label, "run")]),
    ...byRecords(onTrails),
    twins.map(({ after }) => after),
  ];
  return { checks, phases: [{ name: "flow", batches }], notEvaluated };
}
