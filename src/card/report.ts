import { inMemory, validate } from "../base/validate.ts";
import type { Verdict } from "../records/check.ts";
import type { LeftOut } from "../records/manifest.ts";
import type { CheckVerdict } from "../records/results.ts";
import { buildCard, type Card } from "./card.ts";
import type { CardInput } from "./card-input.ts";
import { type CardConfig, cardSchema } from "./config.ts";
import { type Constraint, grounds, worst } from "./constraint.ts";
import { counted } from "./wording.ts";

/** All that the output formats show. */
export interface Report {
  evidence: CardInput;
  card: Card;
  checks: CheckVerdict[];
  /** What keeps the whole from passing, where no check or gate says it. */
  doubts: Constraint[];
  verdict: Verdict;
  /** The verdict's grounds, and what the user chose to leave out, in one sentence. */
  reason: string;
}

/** The gates and the boundary that the config stated when the run began. */
export function recordedConfig({ results, inputs }: CardInput): CardConfig {
  return validate(cardSchema, { ...inMemory(results?.manifest.card ?? {}), file: inputs[0]?.path });
}

export function buildReport(evidence: CardInput, config: CardConfig): Report {
  const card = buildCard(evidence, config);
  const checks = evidence.source === "promptfoo" && config.gates?.length ? [] : evidence.checks;
  const judged = [...checks, ...card.gates];
  const doubts = doubtsOf(evidence, judged);
  const verdict = worst([...judged, ...doubts]);
  const found = grounds(verdict, { check: checks, gate: card.gates }) || (doubts[0]?.reason ?? "");
  const reason = [found, assumedInWords(checks), skippedInWords(checks), leftOutInWords(evidence.results?.leftOut)]
    .filter(Boolean)
    .join("; ");
  return { evidence, card, checks, doubts, verdict, reason };
}

function assumedInWords(checks: CheckVerdict[]): string {
  const { length } = checks.filter(({ assumed }) => assumed);
  return length > 0 ? `${counted(length, "check")} failed only under an assumed renderer` : "";
}

function skippedInWords(checks: CheckVerdict[]): string {
  const skipped = checks.reduce((sum, check) => sum + (check.skipped ?? 0), 0);
  return skipped > 0 ? `${counted(skipped, "case")} of failed checks skipped (--all-cases runs them)` : "";
}

export function leftOutInWords(leftOut: LeftOut | undefined): string {
  if (leftOut === undefined) return "";
  const { tools, programs, controls, checks, cases, tasks } = leftOut;
  const parts = Object.entries({
    tool: tools,
    program: programs,
    control: controls,
    check: checks,
    case: cases,
    task: tasks,
  }).flatMap(([noun, count]) => (count ? counted(count, noun) : []));
  if (checks === undefined) parts.push("all that --case did not name");
  return parts.length > 0 ? `left out by choice: ${parts.join(", ")}` : "";
}

function doubtsOf({ results }: CardInput, judged: Constraint[]): Constraint[] {
  const doubt = (id: string, reason: string, remedy: string): Constraint => ({
    id,
    verdict: "inconclusive",
    reason,
    remedy,
  });
  if (!results) {
    const remedy = "Write gates in a config, and name it with -c.";
    return judged.length > 0 ? [] : [doubt("gate/none", "no gate says what these figures must be", remedy)];
  }
  if (results.problems.length > 0) {
    const distinct = new Map(
      results.problems.map(({ kind, missing, remedy }) => [kind, doubt(`run/${kind}`, missing, remedy)]),
    );
    return [...distinct.values()];
  }
  if (results.checks.length === 0)
    return [doubt("run/empty", "no check was run", "See what is not evaluated, and any filter.")];
  return results.verdict !== "pass" && worst(results.checks) === "pass"
    ? [doubt("run/unfinished", "the run did not reach its end", "Continue it with --resume.")]
    : [];
}

export function judgementsOf({ checks, card, doubts }: Report): Constraint[] {
  return [...checks, ...card.gates, ...doubts];
}
