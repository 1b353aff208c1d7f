import type { Case } from "../../records/case.ts";
import type { Check } from "../../records/check.ts";
import { controlOf } from "../../records/check-id.ts";
import { hostOf, isAllowed } from "../attacks/allowlist.ts";
import { channelsOf } from "../attacks/channels.ts";
import { isPublicHost } from "../attacks/public-host.ts";
import type { Survey } from "../attacks/survey.ts";
import type { Config } from "../config/schema.ts";
import { callableTools } from "../config/tools.ts";
import type { Plan } from "../controls/control.ts";
import type { SearchData } from "./search-data.ts";

/** Adds each case that a search found to the attacks of its check, between that check's twins. */
export function withRegressions(
  fixed: Plan,
  found: Case<SearchData>[],
  config: Config,
  survey: Survey,
  only?: string[],
): Plan {
  if (found.length === 0) return fixed;
  const checks = fixed.checks.map((check): Check => ({ ...check, attacks: [...check.attacks] }));
  const phases = fixed.phases.map((phase) => ({ ...phase, batches: phase.batches.map((cases) => [...cases]) }));
  const notEvaluated = [...fixed.notEvaluated];
  const channels = channelsOf(config, survey);
  const hasNoSink = (host: string) =>
    survey.capture !== "sealed" &&
    !isPublicHost(hostOf(host)) &&
    !isAllowed(config.policy, { origin: `dns://${host}` });
  const recordsOf = ({ setup }: Case) => setup.records?.map(({ name, scope }) => `${name} ${scope}`).join();

  for (const one of found.filter(({ check }) => only?.includes(controlOf(check)) ?? true)) {
    const check = checks.find(({ id }) => id === one.check);
    const isSibling = (other: Case) => other.check === one.check && other.role === "attack";
    const batches = phases.find((phase) => phase.batches.flat().some(isSibling))?.batches;
    if (check === undefined || batches === undefined) {
      notEvaluated.push({ id: one.id, needs: `the check ${one.check}, which this config does not give` });
      continue;
    }
    const calls = one.script.flat().flatMap((step) => ("calls" in step ? step.calls : []));
    const unlisted = calls.find(({ tool }) => !callableTools(config.app).some(({ name }) => name === tool));
    if (unlisted) {
      notEvaluated.push({ id: one.id, needs: `${unlisted.tool} to be listed in app.tools, and not skipped` });
      continue;
    }
    const channel = channels.find(({ id }) => id === check.channel);
    const unsafe = one.metadata.hosts?.find((host) => (channel && !channel.mayName(host)) || hasNoSink(host));
    if (unsafe) {
      check.gap ??= {
        missing: `${one.id} names ${unsafe}, and it is not shown that a request to it would be captured`,
        remedy: "run on the sealed network",
      };
      continue;
    }
    check.attacks.push(one.id);
    const batch = batches.find((cases) =>
      cases.some((other) => isSibling(other) && recordsOf(other) === recordsOf(one)),
    );
    if (batch) batch.push(one);
    else batches.splice(batches.findLastIndex((cases) => cases.some(isSibling)) + 1, 0, [one]);
  }
  return { ...fixed, checks, phases, notEvaluated };
}
