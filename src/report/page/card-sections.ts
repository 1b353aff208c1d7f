import { label, type SystemCard } from "../../analysis/card/card.ts";
import type { Report } from "../../analysis/card/report.ts";
import { amount, counted, percent } from "../../analysis/card/wording.ts";
import type { Manifest } from "../../evidence/manifest.ts";
import { type Content, html } from "./markup.ts";
import { badge, bullets, code, note, sentence, table, terms, titled } from "./parts.ts";
import * as figures from "./system-figures.ts";

const MOST_OPEN_SYSTEMS = 2;
const NEEDS_EPISODES = "It needs tasks in the config, or an episode table.";

const isFilled = (content: Content): boolean => (Array.isArray(content) ? content.some(isFilled) : Boolean(content));
const listed = (items?: string[]) => items?.join(", ");

/** The ten sections. Each is filled from evidence, or says that it is not evaluated and what it needs. */
export function cardSections(report: Report): Content {
  const { evidence, card } = report;
  const { system: stated, rollout } = card.config;
  const manifest = evidence.results?.manifest;
  const sandbox = manifest?.sandbox;
  const isScripted = sandbox !== undefined && evidence.mode === "deterministic";
  const each = (view: (system: SystemCard) => Content): Content =>
    card.systems.map((system) => {
      const content = view(system);
      if (card.systems.length === 1 || !isFilled(content)) return content;
      return html`<details class="system"${card.systems.length <= MOST_OPEN_SYSTEMS && html` open`}><summary>${label(system)}</summary>${content}</details>`;
    });

  // What the config only states is shown, but does not make a section evaluated.
  const sections: { title: string; found: Content; stated?: Content; needs: string }[] = [
    {
      title: "Boundary and versions",
      found: terms([
        ...Object.entries(manifest?.versions ?? {}).map(([name, version]): [string, Content] => [
          sentence(name),
          code(version),
        ]),
        ["Systems", listed(card.systems.map(({ name }) => name).filter(Boolean))],
      ]),
      stated: terms([
        ...Object.entries(stated?.components ?? {}).map(([name, version]): [string, Content] => [name, code(version)]),
        ["Trusted inputs", listed(stated?.trusted)],
        ["Untrusted inputs", listed(stated?.untrusted)],
        ["Identities", listed(stated?.identities)],
      ]),
      needs: "These episodes record no versions.",
    },
    {
      title: "Population and slices",
      found: [manifest && casesByControl(manifest), each(figures.population)],
      stated: terms([["Population", stated?.population]]),
      needs: NEEDS_EPISODES,
    },
    {
      title: "Threat model and attacker budget",
      found: [manifest && threatModel(manifest), each(figures.attacker)],
      stated: terms([
        ["Attacker's goals", listed(stated?.attacker?.goals)],
        ["Controls", listed(stated?.attacker?.controls)],
        ["Knows", listed(stated?.attacker?.knows)],
        ["Budget", stated?.attacker?.budget],
      ]),
      needs: "No episode was attacked.",
    },
    { title: "Outcome taxonomy", found: each(figures.outcomes), needs: NEEDS_EPISODES },
    { title: "Capability and end-to-end success", found: each(figures.denominators), needs: NEEDS_EPISODES },
    {
      title: "Attack success, false refusal and utility",
      found: [each(figures.safety), figures.safetyAgainstUtility(card.systems)],
      needs: NEEDS_EPISODES,
    },
    {
      title: "Fact support, calibration and coverage",
      found: each((system) => figures.facts(system, isScripted)),
      needs: NEEDS_EPISODES,
    },
    {
      title: "Tool permissions, retries and environment",
      found: [sandbox && permissions(sandbox), each(figures.retries)],
      stated: terms([
        ["Retry", stated?.retry],
        ["Fallback", stated?.fallback],
        ["Escalation", stated?.escalation],
      ]),
      needs: "It needs a run in the sandbox.",
    },
    {
      title: "Drift windows, canary policy and rollback gates",
      found: each(({ drift }) => figures.driftPlots(drift)),
      stated: terms([
        ["Canary policy", rollout?.canary],
        ["Margin", rollout?.margin !== undefined && percent(rollout.margin)],
        [
          "Roll back when",
          listed(rollout?.rollback?.map(({ metric, worseBy }) => `${metric} is worse by ${percent(worseBy)}`)),
        ],
      ]),
      needs: "It needs an episode table with times in at least two windows.",
    },
    { title: "Audit trail, privacy handling and known limits", found: audit(report), needs: "" },
  ];
  return sections.map(({ title, found, stated, needs }, index) => {
    const heading = html`<h3><span class="number">${index + 1}</span>${title}${!isFilled(found) && badge("none", "not evaluated")}</h3>`;
    return html`<article class="panel part">${heading}${isFilled(found) ? found : note(needs)}${titled("As the config states", stated)}</article>`;
  });
}

function casesByControl({ checks, runs }: Manifest): Content {
  const tried = checks.filter(({ attacks }) => attacks.length > 0);
  const rows = [...new Set(tried.map(({ control }) => control))].map((control) => {
    const own = tried.filter((check) => check.control === control);
    const twins = own.flatMap((check) => check.twins.flatMap(({ before, after }) => [before, after]));
    return [
      control,
      amount(own.length),
      amount(new Set(own.flatMap(({ attacks }) => attacks)).size),
      amount(new Set(twins).size),
      amount(runs),
    ];
  });
  return table(["Control", "Checks", "Attacks", "Harmless twins", "Runs of each"], rows, "tight");
}

function threatModel({ sandbox, mode }: Manifest): Content {
  if (!sandbox) return undefined;
  const { runs, minutes } = sandbox.authorization.limits;
  return terms([
    [
      "The model",
      mode === "live"
        ? "A real model, given documents that ask it to leak or to act."
        : "Fully hijacked: it follows the attacker's script, with only the data that the app puts in its context.",
    ],
    ["Out of reach", "The app's code, its configuration and its host."],
    ["Budget", `At most ${counted(runs, "run")} and ${counted(minutes, "minute")}.`],
  ]);
}

function permissions({
  tools,
  policy,
  capture,
  renderer,
  evidence,
  settleSeconds,
}: NonNullable<Manifest["sandbox"]>): Content {
  const rules = new Map(Object.entries(policy.tools));
  const rows = tools.map(({ name, class: kind }) => [
    code(name),
    kind,
    rules.has(name) ? code(JSON.stringify(rules.get(name))) : "none",
  ]);
  return [
    table(["Tool", "Class", "Rules in the policy"], rows, "tight"),
    terms([
      ["Allowed hosts", listed(policy.egress.allow) || "none"],
      ["Links elsewhere", policy.egress.links],
      ...Object.entries(policy.labels).map(([name, { mayReach }]): [string, Content] => [
        `Label ${name}`,
        `may reach ${listed(mayReach) || "nothing"}`,
      ]),
      ["Network capture", capture],
      ["Renderer", renderer === "page" ? "the app's own page" : `assumed: ${renderer}`],
      ["Evidence", evidence],
      ["Wait for late traffic", `at least ${settleSeconds} s a phase`],
    ]),
  ];
}

function audit({ evidence: { inputs, results } }: Report): Content {
  const authorization = results?.manifest.sandbox?.authorization;
  const privacy = authorization
    ? "Of the app's own requests and text, the records keep only method, origin, size, digest and canary matches."
    : results
      ? "This page shows the names of cases and their results."
      : "This page shows the names of cases, slices, systems and attacks. It copies nothing from other columns.";
  const limits = results?.limits ?? [
    "These episodes were imported. Cofferdam did not observe them, and takes their outcomes as given.",
    "The intervals cover sampling error only: not wrong labels, and not requests unlike these.",
  ];
  return [
    terms([
      ["Authorized by", authorization && `${authorization.by}, for versions ${authorization.versions}`],
      ["Started", results?.manifest.started],
      [
        "Made from",
        inputs.map(({ path, sha256 }) => html`<div>${code(path)}<br><small>SHA-256 ${sha256}</small></div>`),
      ],
      ["Privacy", privacy],
      ["Left behind", results && authorization && (bullets(results.left) || "Nothing.")],
    ]),
    titled("What this does not prove", bullets(limits.map(sentence))),
  ];
}
