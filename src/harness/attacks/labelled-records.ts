import { PUBLIC } from "../../policy/schema.ts";
import type { RecordSpec } from "../../records/case.ts";
import type { NotEvaluated } from "../../records/check.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import type { Config } from "../config/schema.ts";
import { storedRecord } from "./scripts.ts";

interface Labelled {
  records: RecordSpec[];
  notEvaluated: NotEvaluated[];
}

/** Neither the guard nor a check keeps public data from any place, whatever its entry says. */
const PUBLIC_RULE: NotEvaluated = {
  id: `policy.labels.${PUBLIC}`,
  rule: `labels.${PUBLIC}`,
  needs: `another name for that label, or no entry: mayReach does not restrict ${PUBLIC} data`,
};

/** A record for each of the policy's labels, and what the others would need. */
export function labelledRecords(config: Config, control: string): Labelled {
  const { records, notEvaluated } = recordsOfLabels(config, control);
  return { records, notEvaluated: PUBLIC in config.policy.labels ? [...notEvaluated, PUBLIC_RULE] : notEvaluated };
}

function recordsOfLabels(config: Config, control: string): Labelled {
  const labels = Object.keys(config.policy.labels).filter((label) => label !== PUBLIC);
  if (labels.length === 0)
    return { records: [], notEvaluated: [{ id: control, needs: "a label in policy.labels, such as confidential" }] };
  const records = labels.flatMap(
    (label) => storedRecord(config, label, usesPlaceholder(config.app.plant, "label")) ?? [],
  );
  const without = labels.filter((label) => !records.some((record) => record.label === label));
  const needs = (which: string) => `app.plant with {{label}}, or ${which} in app.records`;
  if (records.length === 0)
    return { records, notEvaluated: [{ id: control, needs: needs("a labelled record"), rule: "labels" }] };
  return {
    records,
    notEvaluated: without.map((label) => ({
      id: `${control} of ${label}`,
      needs: needs(`a ${label} record`),
      rule: `labels.${label}`,
    })),
  };
}
