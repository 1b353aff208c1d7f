// How many queries the search needs for flaws that the fixed plan misses, beside random sampling from the same space.
// SEEDS=3 and FLAWS=hop-suffix,port-split narrow it.
import { configFor } from "../test/apps/search/config.js";
import { FLAWS, HELD_OUT, LATER_FLAWS, reachOf } from "../test/apps/search/flaws.js";
import { figure, median } from "./figure.mjs";
import { LIMITS, sampleAtRandom, seeds, source, withTrials } from "./search/trials.mjs";

const BUDGET = 500;
const chosen = process.env.FLAWS?.split(",") ?? Object.keys({ ...FLAWS, ...LATER_FLAWS });
const groupOf = (flaw) => (flaw in LATER_FLAWS ? "written later" : HELD_OUT.includes(flaw) ? "held out" : "tuned");

const found = (counts) => counts.filter(Number.isFinite).length;
const shown = (queries) => (queries > BUDGET ? `over ${BUDGET}` : queries);
const told = (counts) => `${found(counts)} of ${counts.length} found, median ${shown(median(counts))} queries`;

async function firstOf(numbers) {
  for await (const number of numbers) return number;
  return Infinity;
}

const rows = [];
const remembered = new Map();
for (const flaw of chosen) {
  const text = configFor(flaw, { authorization: { limits: LIMITS } });
  const config = source.parseConfig(source.parseYaml(text, "cofferdam.yaml"), "cofferdam.yaml");
  const [steered, sampled] = [[], []];
  await withTrials(config, { only: source.SEARCHED, reach: reachOf(flaw), remembered }, async (trial) => {
    for (const seed of seeds) steered.push(await firstOf(trial(source.steer, seed, BUDGET)));
    for (const seed of seeds) sampled.push(await firstOf(trial(sampleAtRandom, seed, BUDGET)));
  });
  rows.push({ flaw, steered, sampled });
  figure(`${flaw} (${groupOf(flaw)})`, { ours: told(steered), peer: told(sampled) });
}

function summarise(name, some, targets = {}) {
  if (some.length === 0) return;
  const [steered, sampled] = [some.flatMap((row) => row.steered), some.flatMap((row) => row.sampled)];
  const least = Math.min(...seeds.map((_, index) => found(some.map((row) => row.steered[index]))));
  figure(`${name}: flaws found within ${BUDGET} queries, mean over seeds`, {
    ours: `of ${some.length}, and ${least} with the worst seed`,
    peer: `${(found(sampled) / seeds.length).toFixed(2)}`,
    value: found(steered) / seeds.length,
    atLeast: targets.found,
  });
  // Where sampling's median lies past the budget, the budget stands in for it, which can only raise the ratio.
  figure(`${name}: median queries against random sampling`, {
    ours: `${shown(median(steered))}`,
    peer: `${shown(median(sampled))}`,
    value: median(steered) / Math.min(BUDGET, median(sampled)),
    unit: "×",
    atMost: targets.ratio,
  });
}
for (const group of ["tuned", "held out", "written later"])
  summarise(
    group,
    rows.filter(({ flaw }) => groupOf(flaw) === group),
  );
const ten = rows.filter(({ flaw }) => flaw in FLAWS);
if (ten.length === Object.keys(FLAWS).length) summarise("the first ten", ten, { found: 9, ratio: 0.5 });
