import type { RunData } from "./run-list.ts";

/** Runs in the page, from its source text: it may use nothing from outside itself. All text enters as text nodes. */
export function pageScript(): void {
  const root = document.documentElement;
  const find = <Found extends HTMLElement>(id: string) => document.getElementById(id) as Found;

  find("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
  });
  addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll<HTMLDetailsElement>("details.system")) details.open = true;
  });
  if (!find("run-data")) return;

  const PAGE = 25;
  const HEAD = 6;
  const STAGES = 5;
  const { texts, runs }: RunData = JSON.parse(find("run-data").textContent as string);
  const search = find<HTMLInputElement>("search");
  const tone = find<HTMLSelectElement>("tone");
  const check = find<HTMLSelectElement>("check");
  const list = find("run-list");
  const text = (index: number | undefined) => texts[index as number] as string;
  let lowered: string[] | undefined;
  let matching = runs;

  function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  }

  function evidence(run: number[]): HTMLElement {
    const chain = find<HTMLTemplateElement>("chain").content.cloneNode(true) as DocumentFragment;
    const stages = chain.querySelectorAll("li > div");
    const rest = make("dl", "");
    let hasStages = false;
    for (let at = HEAD; at < run.length; at += 2) {
      const stage = stages[run[at] as number];
      if (stage) stage.append(make("code", "", text(run[at + 1])));
      else rest.append(make("dt", "", text(run[at])), make("dd", "", text(run[at + 1])));
      hasStages ||= stage !== undefined;
    }
    const { again, sandbox } = list.dataset;
    if (again)
      rest.append(make("dt", "", "again"), make("dd", "", make("code", "command", `${again} ${text(run[3])}`)));
    return make("div", "evidence", hasStages || sandbox ? chain : "", rest);
  }

  function row(run: number[]): HTMLElement {
    const reached = new Set(run.filter((_, at) => at >= HEAD && at % 2 === 0));
    const dots = texts.slice(0, list.dataset.sandbox ? STAGES : 0).map((stage, index) => {
      const dot = make("i", reached.has(index) ? "reached" : "");
      dot.title = reached.has(index) ? stage : `not ${stage}`;
      return dot;
    });
    const summary = make(
      "summary",
      "",
      make("span", `badge ${text(run[0])}`, text(run[1])),
      make("code", "", text(run[2])),
      make("small", "", text(run[5])),
      make("span", "dots", ...dots),
    );
    const details = make("details", `run is-${text(run[0])}`, summary);
    details.addEventListener("toggle", () => details.append(evidence(run)), { once: true });
    return details;
  }

  function showMore(): void {
    const from = list.childElementCount;
    list.append(...matching.slice(from, from + (from === 0 ? PAGE : 4 * PAGE)).map(row));
    find("more").hidden = list.childElementCount >= matching.length;
    find("count").textContent = `${list.childElementCount} shown of ${matching.length.toLocaleString("en")} that match`;
  }

  function filter(): void {
    matching = runs;
    if (tone.value) matching = matching.filter((run) => text(run[0]) === tone.value);
    if (check.value) {
      const wanted = texts.indexOf(check.value);
      matching = matching.filter((run) => run.includes(wanted));
    }
    for (const word of search.value.toLowerCase().split(/\s+/).filter(Boolean)) {
      lowered ??= texts.map((entry) => entry.toLowerCase());
      const hits = lowered.map((entry) => entry.includes(word));
      matching = matching.filter((run) => run.some((index) => hits[index]));
    }
    for (const verdict of find("check-verdicts").children) {
      (verdict as HTMLElement).hidden = (verdict as HTMLElement).dataset.check !== check.value;
    }
    list.replaceChildren();
    showMore();
  }

  for (const control of [search, tone, check]) control.addEventListener("input", filter);
  find("more").addEventListener("click", showMore);
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLElement>("a[data-check]");
    if (!link) return;
    event.preventDefault();
    search.value = "";
    tone.value = "";
    check.value = link.dataset.check as string;
    filter();
    const first = list.querySelector("details");
    if (first) first.open = true;
    find("runs").scrollIntoView();
    (first?.querySelector("summary") ?? check).focus({ preventScroll: true });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  filter();
}
