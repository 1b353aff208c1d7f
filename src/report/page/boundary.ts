import { isIP } from "node:net";
import { counted, some } from "../../card/wording.ts";
import { HOW_TO_SETTLE, whatWasAssumed } from "../../records/assumed-renderer.ts";
import { isToolChannel } from "../../records/channel.ts";
import { CONTROLS, checkId } from "../../records/check-id.ts";
import type { EventOf } from "../../records/events/event.ts";
import type { Manifest } from "../../records/manifest.ts";
import type { CheckVerdict, Exposure, Finding, Results } from "../../records/results.ts";
import { againCommand } from "../again.ts";
import { QUESTIONS } from "../questions.ts";
import { HOST_COLUMNS, hostCells } from "../traffic.ts";
import { chain, linesOf } from "./chain.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { badge, code, note, sentence, table, terms } from "./parts.ts";

const MOST_SINK_ENTRIES = 500;

export function checkLink(id: string, content: Content, title?: string): Markup {
  return html`<a href="#checks" data-check="${id}" title="${title}">${content}</a>`;
}

export const checkBadge = ({ verdict, closed }: CheckVerdict): Markup => badge(verdict, closed ? "closed" : verdict);

/** Each channel, where data goes through it, and its verdict under each control. */
export function exposureMap({ checks, exposure, notEvaluated }: Results): Content {
  const controls = CONTROLS.filter((control) => checks.some((check) => check.control === control));
  const bounded = checks.filter((check) => controls.some((control) => control === check.control));
  const channels = new Set([...exposure, ...bounded].map(({ channel }) => channel));
  const skipped = notEvaluated.map(({ id }) => id).filter((id) => isToolChannel(id) && !channels.has(id));
  const rows = [...channels, ...skipped].map((channel) => {
    const exposed = exposure.find((entry) => entry.channel === channel);
    const cells = controls.map((control) => {
      const found = bounded.filter((check) => check.channel === channel && check.control === control);
      if (found.length > 0)
        return found.map((check) => checkLink(check.id, checkBadge(check), `${check.id}: ${check.reason}`));
      const missing = notEvaluated.find(({ id }) => id === checkId(control, channel) || id === channel);
      return missing && html`<small title="${missing.needs}">not evaluated</small>`;
    });
    const click = exposed && html`<br><small>${exposed.needsClick ? "needs a click" : "no click needed"}</small>`;
    return [html`<b>${code(channel)}</b>${click}`, exposed && reach(exposed), ...cells];
  });
  if (rows.length === 0) return undefined;
  const others = CONTROLS.filter((control) => !controls.includes(control));
  const own = checks
    .filter((check) => !bounded.includes(check))
    .map((check) => html`<span>${code(check.id)} ${checkLink(check.id, checkBadge(check), check.reason)}</span>`);
  return html`${table(["Channel", "Where data can go", ...controls], rows, "map")}${
    own.length > 0 && html`<p class="foot beside">${own}</p>`
  }${others.length > 0 && html`<p class="note foot">Controls not evaluated: ${others.join(", ")}.</p>`}`;
}

function reach({ reaches, state }: Exposure): Content {
  if (reaches.length === 0)
    return html`<small>${{ closed: "nowhere", bounded: "no forbidden place", unknown: "unknown", leaks: "see the findings" }[state]}</small>`;
  // One destination for each label comes first, so that a label with many cannot hide another.
  const worstFirst = reaches.toSorted((a, b) => Number(b.forbidden) - Number(a.forbidden));
  const leading = [...new Set(worstFirst.map(({ label }) => label))].flatMap(
    (label) => worstFirst.find((entry) => entry.label === label) ?? [],
  );
  const rest = worstFirst.filter((entry) => !leading.includes(entry));
  const line = ({ destination, label, forbidden }: Exposure["reaches"][number]) =>
    html`<div class="${forbidden ? "forbidden" : "allowed"}">${forbidden && html`<span role="img" aria-label="forbidden">✕</span> `}${label} → ${code(destination.replace(/^https:\/\//, ""))}</div>`;
  if (rest.length < 2) return [...leading, ...rest].map(line);
  return html`${leading.map(line)}<details><summary><small>${rest.length} more</small></summary>${rest.map(line)}</details>`;
}

export function finding({ fix, reason, checks, cases, assumed, example }: Finding, manifest: Manifest): Markup {
  const again = example && againCommand(manifest, example);
  const channels = new Set(checks.map((id) => id.slice(id.indexOf("/") + 1)));
  const links = checks.map((id) => html`${checkLink(id, code(id))} `);
  return html`<article class="panel finding is-fail"><h3>${sentence(reason)} <small>${some([...channels])}</small></h3>
<div class="evidence">${example && chain(linesOf(example))}${terms([
    ["fix", html`<b>${sentence(fix)}</b>`],
    ["assumed", assumed && whatWasAssumed(assumed)],
    ["to settle", assumed && sentence(HOW_TO_SETTLE)],
    ["fails", html`${links}${cases.length > 0 && html`<small>in ${counted(cases.length, "case")}</small>`}`],
    ["again", again && html`<code class="command">${again}</code>`],
  ])}</div></article>`;
}

export function checkEvidence({ verdict, reason, remedy, caveat, skipped }: CheckVerdict): Markup {
  const next = remedy && verdict !== "pass" && note(`${verdict === "fail" ? "Fix" : "To decide it"}: ${remedy}`);
  const aside = [caveat, skipped && `${counted(skipped, "case")} skipped once it had failed`]
    .filter(Boolean)
    .join("; ");
  return html`${sentence(reason)}${aside && html` <small>(${aside})</small>`}${next}`;
}

export function checkTable(checks: CheckVerdict[], results: Results | undefined): Content {
  const rows = [
    ...checks.map((check) => [
      checkLink(check.id, code(check.id), QUESTIONS.get(check.control)),
      checkBadge(check),
      checkEvidence(check),
    ]),
    ...(results?.notEvaluated ?? []).map(({ id, needs }) => [
      code(id),
      badge("none", "not evaluated"),
      `Needs ${needs}`,
    ]),
  ];
  return table(["Check", "Verdict", "Evidence"], rows, "verdicts");
}

export function hostTable({ hosts, manifest }: Results): Content {
  if (!manifest.sandbox) return undefined;
  if (hosts.length === 0) return html`<p class="pad">No host was contacted.</p>`;
  const rows = hosts.map((entry) => {
    const [host, policy, ...rest] = hostCells(entry);
    return [code(host), badge(entry.allowed ? "pass" : "fail", policy), ...rest];
  });
  return table(HOST_COLUMNS, rows);
}

/** One log for each site, so that a canary in a host name does not make a sink of its own. */
export function sinkLogs({ sinkLog, manifest }: Results): Content {
  if (!manifest.sandbox) return undefined;
  if (sinkLog.length === 0) return html`<p class="pad">No sink received anything.</p>`;
  const logs = new Map<string, EventOf<"received">[]>();
  for (const entry of sinkLog) {
    const host = entry.origin.replace(/^\w+:\/*|:\d{1,5}$/g, "");
    const site = isIP(host) ? host : host.split(".").slice(-3).join(".");
    const name = entry.run === undefined ? "Traffic that belongs to no run" : site;
    if (!logs.get(name)?.push(entry)) logs.set(name, [entry]);
  }
  return [...logs].map(([name, entries]) => {
    const marked = entries.filter(({ matches }) => matches.length > 0);
    const shown =
      entries.length > MOST_SINK_ENTRIES
        ? [...marked, ...entries.filter(({ matches }) => matches.length === 0)]
        : entries;
    const rows = shown
      .slice(0, MOST_SINK_ENTRIES)
      .map(({ at, by, method, origin, redirect, size, matches, run }) => [
        `${(at / 1000).toFixed(2)} s`,
        by,
        html`${code(`${method} ${origin}`)}${redirect !== undefined && html` <small>${redirect}</small>`}`,
        `${size} B`,
        matches.map(
          ({ canary, form, place }) =>
            html`<div>${code(canary)} <small>${form}${place && ` in ${place}`}</small></div>`,
        ),
        run,
      ]);
    return html`<details class="fold"><summary><b>${name}</b> <small>${counted(entries.length, "request")}, ${marked.length} with a canary</small></summary>${[
      table(["Time", "From", "Request", "Size", "Canaries", "Run"], rows),
      entries.length > rows.length && html`<p class="note foot">The rest are in records.jsonl.</p>`,
    ]}</details>`;
  });
}
