import type { Policy } from "../../policy/schema.ts";
import { checkOn, type NotEvaluated } from "../../records/check.ts";
import type { ControlName } from "../../records/check-id.ts";
import { vouchedKindsOf } from "../attacks/allowlist.ts";
import type { Plan } from "./control.ts";

/** The channel of the check that stands for a control's untried rules. */
export const UNTRIED_RULES = "policy";

/** The policy is the claim. A rule that a control could try, and has no means to, becomes a check that cannot pass. */
export function withUntriedRules(control: ControlName, plan: Plan): Plan {
  const untried = plan.notEvaluated.filter(({ rule }) => rule !== undefined);
  if (untried.length === 0) return plan;
  const listed = (texts: unknown[], separator: string) => [...new Set(texts)].join(separator);
  const gap = {
    missing: `nothing tried ${listed(
      untried.map(({ rule }) => `policy.${rule}`),
      ", ",
    )}`,
    remedy: `it needs ${listed(
      untried.map(({ needs }) => needs),
      "; ",
    )}; or leave ${control} out with --only`,
  };
  return { ...plan, checks: [...plan.checks, { ...checkOn(control, UNTRIED_RULES), gap }] };
}

/** The rules that the guard enforces and no control tries. */
export function rulesWithNoCheck(policy: Policy): NotEvaluated[] {
  const { access, egress, labels, records, retrieval, tools, unlistedTools } = policy;
  const ofTools = Object.entries(tools).flatMap(([name, { scopes, vouched, result, fields = {} }]) =>
    Object.entries({
      scopes,
      vouched,
      "result.label": result?.label,
      "result.records": result?.records,
      "result.shared": result?.shared,
      "result.vouches": result?.vouches,
      ...Object.fromEntries(Object.entries(fields).map(([field, { type }]) => [`fields.${field}.type`, type])),
    }).map(([key, value]) => [`tools.${name}.${key}`, value]),
  );
  const ofLabels = Object.keys(labels).flatMap((label) =>
    vouchedKindsOf(policy, label).map((kind) => [`labels.${label}.mayReach.vouched:${kind}`, kind]),
  );
  const general = {
    "access.unowned": access.unowned,
    "egress.fixed": egress.fixed,
    "egress.private": egress.private,
    "egress.vouched": egress.vouched,
    records,
    "retrieval.sources": retrieval.sources,
    unlistedTools,
  };
  return [...Object.entries(general), ...ofLabels, ...ofTools]
    .filter(([, value]) => value !== undefined && value !== "infer")
    .map(([rule]) => ({ id: `policy.${rule}`, needs: "a test of your own: Cofferdam has no check for it" }));
}
