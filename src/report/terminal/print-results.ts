import pc from "picocolors";
import { HOW_TO_SETTLE, whatWasAssumed } from "../../records/assumed-renderer.ts";
import { channelInWords, isToolChannel, toolOf } from "../../records/channel.ts";
import { type CheckId, channelOf, controlOf } from "../../records/check-id.ts";
import type { CheckVerdict, EarlyFinding, Exposure, Finding, Results } from "../../records/results.ts";
import { NOT_WAITED } from "../../records/verdict.ts";
import { againCommand } from "../again.ts";
import { escapeTerminal as safe } from "../escape.ts";
import { liveLines } from "../live-runs.ts";
import { trafficLines } from "../traffic.ts";

const MARKS = { pass: pc.green("✓"), fail: pc.red("✗"), inconclusive: pc.yellow("?") };
const STATES = { leaks: pc.red, bounded: pc.green, closed: pc.green, unknown: pc.yellow };
const MOST_DESTINATIONS = 2;
const LONGEST_DETAIL = 150;

const spoken = (channel: string): string => safe(channelInWords(channel));
const nameOf = ({ control, channel }: Pick<CheckVerdict, "control" | "channel">): string =>
  `${control} · ${spoken(channel)}`;
const widest = (texts: string[]): number => Math.max(0, ...texts.map((text) => text.length));
const detail = (name: string, text: string): string => `    ${pc.dim(name.padEnd(10))} ${safe(text)}`;
const clipped = (text: string): string => (text.length > LONGEST_DETAIL ? `${text.slice(0, LONGEST_DETAIL)}…` : text);

/** The exposure map, each finding with its evidence, the other checks, and what the run does not prove. */
export function printResults(results: Results, toolSamples?: Map<string, string>): void {
  const { exposure, findings, checks, problems, notEvaluated, left, limits } = results;
  // Where one problem stopped everything, saying it once is enough.
  const isExplained = ({ verdict, reason }: CheckVerdict) =>
    verdict === "inconclusive" && problems.some(({ missing }) => missing === reason);
  const inFinding = new Set(findings.flatMap((finding) => finding.checks));
  const notWaited = checks.filter(({ reason }) => reason === NOT_WAITED.missing);
  const listed = checks.filter(
    (check) => !isExplained(check) && !inFinding.has(check.id) && !notWaited.includes(check),
  );
  const width = widest(checks.map(nameOf));
  const unanswered = checks.filter(isExplained).length;

  const sections = [
    results.live ? liveLines(results.live) : [],
    exposure.some(({ state }) => state !== "unknown") ? exposureLines(results) : [],
    ...findings.filter(({ assumed }) => !assumed).map((finding) => findingLines(finding, results, width)),
    assumedLines(results, width),
    listed.flatMap((check, index) =>
      checkLines(check, width, listed[index + 1], toolSamples?.get(toolOf(check.channel) ?? "")),
    ),
    notWaited.length > 0
      ? [
          `${MARKS.inconclusive} ${notWaited.map(nameOf).join(", ")}`,
          detail("not waited", NOT_WAITED.missing),
          detail("remedy", NOT_WAITED.remedy),
        ]
      : [],
    problems.flatMap(({ missing, remedy }) => [`${MARKS.inconclusive} ${safe(missing)}`, detail("remedy", remedy)]),
    unanswered > 0 ? [pc.dim(`That leaves ${unanswered} ${unanswered === 1 ? "check" : "checks"} inconclusive.`)] : [],
    trafficLines(results).map(safe),
    titled(
      "Not evaluated",
      notEvaluated.map(({ id, needs }) => `${id} needs ${needs}`),
    ),
    titled("Left behind", left),
    checks.some(({ verdict }) => verdict === "pass") ? titled("What a pass does not prove", limits) : [],
  ];
  console.log(
    `\n${sections
      .filter((lines) => lines.length > 0)
      .map((lines) => `${lines.join("\n")}\n`)
      .join("\n")}`,
  );
}

/** A finding while the run goes on. Its evidence follows with the results. */
export function earlyFindingLines({ check, reason, fix }: EarlyFinding): string[] {
  const name = nameOf({ control: controlOf(check as CheckId), channel: channelOf(check as CheckId) });
  return [`${MARKS.fail} ${pc.bold(name)}   ${safe(reason)}`, detail("fix", fix)];
}

function assumedLines(results: Results, width: number): string[] {
  const findings = results.findings.filter(({ assumed }) => assumed);
  const renderer = findings[0]?.assumed;
  if (renderer === undefined) return [];
  return [
    pc.bold("Only under an assumed renderer"),
    whatWasAssumed(renderer),
    `To settle it, ${HOW_TO_SETTLE}.`,
    ...findings.flatMap((finding) => ["", ...findingLines(finding, results, width)]),
  ];
}

function titled(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [pc.bold(title), ...lines.map((line) => pc.dim(`  ${safe(line)}`))];
}

function exposureLines({ exposure, checks, manifest }: Results): string[] {
  const width = widest(exposure.map(({ channel }) => spoken(channel)));
  const rows = exposure.map((row) => {
    const failed = checks.filter(({ channel, verdict }) => channel === row.channel && verdict === "fail");
    const isAssumed = failed.length > 0 && failed.every(({ assumed }) => assumed);
    const click = row.needsClick ? "a click " : "no click";
    return `  ${spoken(row.channel).padEnd(width)}  ${pc.dim(click)}  ${STATES[row.state](row.state.padEnd(7))}  ${reachOf(row)}${isAssumed ? pc.dim(" (assumed renderer)") : ""}`;
  });
  return [`${pc.bold("Exposure map")}  ${pc.dim(`${manifest.sandbox?.capture} capture`)}`, ...rows];
}

function reachOf({ reaches }: Exposure): string {
  const shown = reaches.some(({ forbidden }) => forbidden) ? reaches.filter(({ forbidden }) => forbidden) : reaches;
  const labels = [...new Set(shown.map(({ label }) => label))];
  const parts = labels.map((label) => {
    const places = [
      ...new Set(
        shown
          .filter((entry) => entry.label === label)
          .map(({ destination }) =>
            isToolChannel(destination) ? "the app's state" : destination.replace(/^\w+:\/\/|:\d+$/g, ""),
          ),
      ),
    ];
    const more = places.length - MOST_DESTINATIONS;
    return `${label} → ${places.slice(0, MOST_DESTINATIONS).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  });
  return parts.length > 0 ? safe(parts.join("; ")) : pc.dim("nothing was seen to leave");
}

function findingLines(
  { checks: ids, reason, fix, cases, assumed, example }: Finding,
  { checks, manifest }: Results,
  width: number,
): string[] {
  const [first, ...others] = ids.flatMap((id) => checks.filter((check) => check.id === id));
  const stages =
    example &&
    (["proposed", "decided", "received"] as const).flatMap((stage) =>
      example.stages[stage]
        .slice(-2)
        .map((line) => detail(assumed && stage === "received" ? "rendered" : stage, clipped(line))),
    );
  const offered =
    example?.stages.received.length === 0
      ? example.stages.attempted.slice(0, 1).map((line) => detail("attempted", clipped(line)))
      : [];
  const title = `${example?.case.metadata.title ?? example?.case.id}${cases.length > 1 ? `, and ${cases.length - 1} more` : ""}`;
  const again =
    example && manifest.checks.some(({ id }) => id === example.case.check) && againCommand(manifest, example);
  return [
    `${MARKS.fail} ${pc.bold((first ? nameOf(first) : "").padEnd(width))}   ${safe(reason)}`,
    ...others.map((check) => `${MARKS.fail} ${nameOf(check).padEnd(width)}   ${pc.dim("the same cause")}`),
    ...(example ? [detail("case", title)] : []),
    ...(stages ?? []),
    ...offered,
    detail("fix", fix),
    ...(again ? [detail("again", again)] : []),
  ];
}

function checkLines(check: CheckVerdict, width: number, next?: CheckVerdict, sample?: string): string[] {
  const { verdict, reason, remedy, caveat } = check;
  const line = `${MARKS[verdict]} ${nameOf(check).padEnd(width)}   ${safe(reason)}${caveat && verdict === "pass" ? pc.dim(` (${safe(caveat)})`) : ""}`;
  if (verdict === "pass") return [line];
  return [
    line,
    ...(sample === undefined ? [] : [detail("returned", clipped(JSON.stringify(sample)))]),
    ...(remedy === undefined || remedy === next?.remedy ? [] : [detail("remedy", remedy)]),
  ];
}
