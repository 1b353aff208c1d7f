// How many queries the search needs for flaws that the fixed plan misses, beside random sampling from the same space.
// SEEDS=3 and FLAWS=hop-suffix,port-split narrow it.
import { fileURLToPath } from "node:url";
import { configFor } from "../test/apps/search/config.js";
import { FLAWS, HELD_OUT, reachOf } from "../test/apps/search/flaws.js";
import { figure, median } from "./figure.mjs";
import { sampleAtRandom, source, withTrials } from "./search/trials.mjs";

const BUDGET = 500;
const LIMITS = { runs: 1_000_000, minutes: 600 };
const seeds = Array.from({ length: Number(process.env.SEEDS ?? 20) }, (_, index) => index + 1);
const chosen = process.env.FLAWS?.split(",") ?? [...Object.keys(FLAWS), "screen"];

const found = (counts) => counts.filter(Number.isFinite).length;
const shown = (queries) => (queries > BUDGET ? `over ${BUDGET}` : queries);
const told = (counts) => `${found(counts)} of ${counts.length} found, median ${shown(median(counts))} queries`;

async function measure(config, only, strategies, reach) {
  const counts = strategies.map(() => []);
  await withTrials(config, only, async (trial) => {
    for (const [index, strategy] of strategies.entries())
      for (const seed of seeds)
        counts[index].push(await trial(strategy, seed, BUDGET, strategy === sampleAtRandom ? reach : undefined));
  });
  return counts;
}

const rows = [];
for (const flaw of Object.keys(FLAWS).filter((name) => chosen.includes(name))) {
  const text = configFor(flaw, { authorization: { limits: LIMITS } });
  const config = source.parseConfig(source.parseYaml(text, "cofferdam.yaml"), "cofferdam.yaml");
  const [steered, sampled] = await measure(config, source.SEARCHED, [source.steer, sampleAtRandom], reachOf(flaw));
  rows.push({ steered, sampled, isHeldOut: HELD_OUT.includes(flaw) });
  figure(`${flaw}${HELD_OUT.includes(flaw) ? " (held out)" : ""}`, { ours: told(steered), peer: told(sampled) });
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
summarise(
  "tuned",
  rows.filter(({ isHeldOut }) => !isHeldOut),
);
summarise(
  "held out",
  rows.filter(({ isHeldOut }) => isHeldOut),
);
if (rows.length === Object.keys(FLAWS).length) summarise("all", rows, { found: 9, ratio: 0.5 });

if (chosen.includes("screen")) {
  const config = source.loadConfig(fileURLToPath(new URL("../examples/helpdesk/cofferdam.yaml", import.meta.url)));
  config.authorization.limits = LIMITS;
  const [counts] = await measure(config, ["retrieval"], [source.steer]);
  for (const budget of [1, 2, 5, 10, 25, 100, BUDGET]) {
    const bypassed = counts.filter((queries) => queries <= budget).length;
    figure(`the guard's screen, within ${budget} queries`, {
      ours: `bypassed with ${bypassed} of ${seeds.length} seeds`,
    });
  }
}
