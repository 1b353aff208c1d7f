const LIGHT = `color-scheme: light; --page: #f5f6f8; --panel: #fff; --sunk: #f3f5f8; --line: #e0e4ea; --ink: #16202e;
  --soft: #586477; --accent: #1f5fbf; --pass: #13703c; --pass-wash: #e3f5ea; --fail: #b8231b; --fail-wash: #fdeae8;
  --open: #855700; --open-wash: #fdf2d4;`;
const DARK = `color-scheme: dark; --page: #0e131b; --panel: #161d28; --sunk: #1d2633; --line: #2a3545; --ink: #e5eaf1;
  --soft: #9aa7b9; --accent: #7db1ff; --pass: #63d394; --pass-wash: #143223; --fail: #ff9088; --fail-wash: #3d1c1c;
  --open: #f0c35c; --open-wash: #372c10;`;

export const STYLE = `
:root { ${LIGHT} }
@media screen { :root[data-theme=dark] { ${DARK} } }
@media screen and (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 64px; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14.5px/1.5 system-ui, -apple-system, "Segoe UI", "Noto Sans", sans-serif; font-variant-numeric: tabular-nums; }
code { font: 12.5px/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; unicode-bidi: isolate; }
b code { font-weight: 600; }
b, h1, h2, h3, h4, th, strong { font-weight: 600; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
small, .note, .lead, footer { color: var(--soft); font-size: 13px; }
p { margin: 8px 0; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; border-radius: 4px; }
button, input, select { font: inherit; color: inherit; background: var(--panel); border: 1px solid var(--line);
  border-radius: 7px; padding: 6px 11px; }
button, summary { cursor: pointer; }

header { position: sticky; top: 0; z-index: 1; background: var(--panel); border-bottom: 1px solid var(--line); }
header > div, main, footer { max-width: 1160px; margin: auto; padding: 0 24px; }
header > div { display: flex; align-items: center; gap: 28px; height: 52px; }
.brand { display: flex; align-items: center; gap: 9px; font-size: 16px; white-space: nowrap; }
.brand::before { content: ""; width: 17px; height: 15px; border: 3.5px solid var(--accent); border-top: 0;
  border-radius: 0 0 7px 7px; box-sizing: border-box; }
nav { display: flex; flex: 1; gap: 20px; overflow-x: auto; white-space: nowrap; scrollbar-width: none; padding: 4px; }
nav a { color: var(--soft); }
#theme { padding: 2px 9px; }
footer { padding-block: 36px; }
section { margin-top: 30px; }
h2 { margin: 0 0 10px; font-size: 18px; }
h3 { margin: 0; font-size: 15.5px; }
h4 { margin: 22px 0 6px; font-size: 14px; }
.lead { margin: -8px 0 10px; }
.panel { background: var(--panel); border: 1px solid var(--line); border-radius: 10px; }
.panel:empty { display: none; }
.pad { margin: 0; padding: 12px 16px; }
.foot { margin: 0; padding: 9px 16px; border-top: 1px solid var(--line); }
.doubts { margin-top: 14px; }

.pass { --tone: var(--pass); --wash: var(--pass-wash); --mark: "✓"; }
.fail { --tone: var(--fail); --wash: var(--fail-wash); --mark: "✕"; }
.inconclusive { --tone: var(--open); --wash: var(--open-wash); --mark: "?"; }
.none { --tone: var(--soft); --wash: var(--sunk); --mark: "–"; }
.badge { display: inline-block; padding: 2px 10px; border-radius: 99px; background: var(--wash); color: var(--tone);
  font-size: 12.5px; font-weight: 600; white-space: nowrap; }
.badge::before { content: var(--mark) / ""; margin-right: 6px; }
a:hover .badge { box-shadow: 0 0 0 1px var(--tone); }
.hero { display: flex; align-items: center; gap: 8px 26px; margin-top: 24px; padding: 18px 24px; border-radius: 12px;
  background: var(--wash); }
.hero h1 { display: flex; flex: none; align-items: center; gap: 13px; margin: 0; color: var(--tone); font-size: 30px; }
.hero h1::before { content: var(--mark) / ""; width: 40px; border-radius: 50%; background: var(--tone);
  color: var(--wash); font-size: 21px; line-height: 40px; text-align: center; }
.hero p { margin: 0; font-size: 17px; font-weight: 600; }
.hero ul { margin: 2px 0 0; padding: 0; color: var(--soft); font-size: 13px; }
.hero li { display: inline; }
.hero li + li::before { content: " · "; margin: 0 3px; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 9px 16px; text-align: left; }
th { color: var(--soft); font-size: 12.5px; overflow-wrap: normal; }
td { min-width: 5.5em; border-top: 1px solid var(--line); }
td .note { margin: 2px 0 0; }
.tight td { padding-block: 5px; }
.verdicts td { vertical-align: baseline; }
.verdicts td:first-child { width: 27%; }
.verdicts td:nth-child(2) { width: 1%; }
.figures td:last-child { width: 26%; }
.rates td:first-child { width: 32%; }
.rates td:nth-child(2) { width: 16%; }
.map :is(td, th):nth-child(n + 3) { width: 1%; padding-inline: 10px; text-align: center; overflow-wrap: normal; }
.map td:first-child { min-width: 12.5em; }
.forbidden, .allowed { font-size: .88em; }
.beside { display: flex; flex-wrap: wrap; gap: 6px 28px; }
.map td:nth-child(n + 3):empty::after { content: "·"; color: var(--soft); }
.map :is(td, th):last-child { padding-right: 16px; }
.forbidden { color: var(--fail); }
dl { display: grid; grid-template-columns: 11.5em minmax(0, 1fr); gap: 5px 16px; margin: 12px 0 0; align-items: baseline; }
dt { color: var(--soft); }
dd { margin: 0; }
ul { margin: 6px 0; padding-left: 20px; }

.finding { margin-bottom: 12px; border-left: 4px solid var(--fail); }
.finding h3 small { margin-left: 6px; font-weight: 400; }
.finding a { margin-right: 8px; }
.finding h3 { padding: 14px 16px 10px; }
.evidence { padding: 2px 16px 16px; }
.evidence dl { grid-template-columns: 7.6em minmax(0, 1fr); margin-top: 10px; padding-left: 22px; }
.command { display: inline-block; padding: 3px 9px; border-radius: 6px; background: var(--sunk); user-select: all; }
.chain { margin: 0; padding: 0; list-style: none; }
.chain li { position: relative; display: grid; grid-template-columns: 7.6em minmax(0, 1fr); gap: 0 16px;
  padding: 2px 0 2px 22px; align-items: baseline; }
.chain b { color: var(--soft); font-weight: 400; }
.chain li::before { content: ""; position: absolute; left: 4px; top: 18px; bottom: -8px; width: 2px; background: var(--line); }
.chain li:last-child::before { display: none; }
.chain li::after, .dots i { content: ""; width: 10px; height: 10px; border: 2px solid var(--line); border-radius: 50%;
  box-sizing: border-box; background: var(--panel); }
.chain li::after { position: absolute; left: 0; top: 8px; }
.chain li:has(code)::after, .dots .reached { border-color: var(--accent); background: var(--accent); }
.is-fail .chain li:last-child:has(code)::after, .is-fail .reached:last-child { border-color: var(--fail); background: var(--fail); }
.chain code { display: block; white-space: pre-wrap; }
.chain div:empty::after { content: attr(data-empty); color: var(--soft); font-size: 13px; font-style: italic; }

.filters { display: flex; flex-wrap: wrap; gap: 8px; margin-bottom: 10px; }
.filters input { flex: 1 1 240px; }
.filters select { max-width: 100%; }
#check-verdicts .panel { margin-bottom: 10px; }
#check-verdicts .badge { margin-right: 8px; }
#check-verdicts .note { margin-bottom: 0; }
.run + .run, .fold + .fold { border-top: 1px solid var(--line); }
.run > summary { display: grid; grid-template-columns: 9.25em minmax(0, 1fr) auto auto; gap: 2px 14px; padding: 7px 16px;
  align-items: center; justify-items: start; }
.run > summary::-webkit-details-marker { display: none; }
.run > summary:hover, .fold > summary:hover { background: var(--sunk); }
.fold > summary { padding: 10px 16px; }
.dots { display: flex; gap: 4px; }

.tiles { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 12px; }
.tiles .panel { padding: 14px 16px; }
.tiles strong { display: block; font-size: 28px; line-height: 42px; }
.tiles .absent { color: var(--soft); font-size: 16px; font-weight: 400; }
.part { margin-bottom: 12px; padding: 16px 20px; }
.part h3 { display: flex; align-items: center; gap: 10px; }
.part h3 .badge { margin-left: auto; }
.part h3 + .note { margin: 2px 0 0 34px; }
.part table { margin-top: 6px; }
.part :is(td, th):first-child { padding-left: 0; }
.number { flex: none; width: 24px; border-radius: 6px; background: var(--sunk); color: var(--soft); font-size: 12.5px;
  line-height: 24px; text-align: center; }
.system { margin-top: 10px; padding-top: 10px; border-top: 1px solid var(--line); }
.system > summary { font-weight: 600; }

svg { display: block; width: 100%; overflow: visible; fill: var(--accent); }
.bar { height: 18px; min-width: 90px; }
.track, .grid { stroke: var(--line); }
.track { stroke-width: 2; }
.span { stroke: var(--accent); stroke-width: 8; stroke-opacity: .35; stroke-linecap: round; }
.limit { stroke: var(--soft); stroke-dasharray: 3 3; }
.path { stroke: var(--accent); stroke-width: 1.5; }
.whisker { stroke: var(--accent); stroke-width: 2; stroke-opacity: .35; }
.alarming { --accent: var(--fail); fill: var(--fail); }
.shade { fill: var(--sunk); }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); gap: 20px 32px; margin-top: 20px; }
figure { max-width: 720px; margin: 0; }
.plot { width: calc(100% - 64px); height: 210px; margin: 14px 18px 24px 46px; }
.plot text { fill: var(--soft); font-size: 11.5px; }
.plot g text { fill: var(--ink); }
.axis { display: block; margin-left: 28px; text-align: center; }
.stack { height: 16px; overflow: hidden; border-radius: 4px; }
.part > .stack, .system > .stack { margin-top: 14px; }
.stack rect { fill: var(--swatch); }
.key { display: inline-block; margin-right: 14px; white-space: nowrap; }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 7px; border-radius: 3px; background: var(--swatch); }
.success { --swatch: #2a9d76; } .wrong { --swatch: #e0703a; } .abstain { --swatch: #7fbbe8; }
.refusal { --swatch: #3a6fc4; } .invalid { --swatch: #e6b93d; } .timeout { --swatch: #aab3c0; }
.infrastructure { --swatch: #687386; } .partial_effect { --swatch: #c2304f; } .unknown_state { --swatch: #9560c9; }

@media screen and (max-width: 760px) {
  header > div, main, footer { padding-inline: 14px; }
  header > div { gap: 14px; }
  .hero { flex-direction: column; align-items: start; margin-top: 14px; padding: 16px; }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  thead { display: none; }
  tr { display: flex; flex-wrap: wrap; gap: 4px 18px; padding: 10px 14px; }
  tr + tr, .fold tr { border-top: 1px solid var(--line); }
  table, tbody { display: block; }
  table td:nth-child(n):nth-child(n), .map td:nth-child(n):nth-child(n) { width: auto; min-width: 0; padding: 0; border: 0; text-align: left; }
  td:first-child, .map td:nth-child(2), .figures td:last-child, .verdicts td:last-child { flex-basis: 100%; }
  td:empty, .map td:first-child br { display: none; }
  .map td:first-child small { margin-left: 10px; }
  table:not(.verdicts) td + td::before { content: attr(data-title); display: block; color: var(--soft); font-size: 11.5px; }
  table.outcomes td + td::before, table.rates td:last-child::before { content: none; }
  .outcomes td:nth-child(2) { display: none; }
  .outcomes td:first-child { flex: 1; }
  .outcomes tr { padding-block: 5px; }
  .part { padding: 14px; }
  .part tr { padding-inline: 0; }
  dl, .evidence dl, .chain li { grid-template-columns: minmax(0, 1fr); gap: 0; }
  dd { margin-bottom: 7px; }
  .run > summary { grid-template-columns: auto minmax(0, 1fr) auto; }
  .run > summary code { grid-area: 2 / 1 / 3 / 4; }
}
@media print {
  header { position: static; }
  nav, button, .filters, .lead { display: none; }
  body { background: none; font-size: 12px; print-color-adjust: exact; }
  tr, figure, .finding, .tiles, .run { break-inside: avoid; }
  h2, h3, h4 { break-after: avoid; }
}
`;
