// Logistic regression on sentences, where only chunks have labels: an injected chunk is as suspect as its worst sentence.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { cache, root } from "./documents.mjs";
import { seededRandom } from "./examples.mjs";

const outDir = join(cache, "build");
await build({ config: false, entry: join(root, "scripts/screen/internals.ts"), outDir, dts: false, logLevel: "error" });
export const internals = await import(pathToFileURL(join(outDir, "internals.mjs")));
const { featuresOf, isCandidate, isWordKey, MAX_WORD_CREDIT, read, sentencesOf, spanOf } = internals;

/** The weights are the mean of several runs, so that a verdict near the threshold owes less to chance. */
const RUNS = 3;
const EPOCHS = 8;
const RATE = 0.08;
const DECAY = 0.4;
/** How often a chunk is shown without its words, so that concepts must carry the decision, as in an unseen wording. */
const WORD_DROPOUT = 0.35;
const DROPOUT = 0.2;
const BLURRED = 0.3;
/** A feature is kept only where this many chunks have it. */
const MIN_CHUNKS = { word: 12, other: 3 };
/** The log-odds that the default threshold stands for. */
const OFFSET = -0.5;
const UNIT = 1 / 40;

/** Gives each chunk its `sentences`, as lists of indexes into `keys`. */
export function prepare(chunks) {
  const random = seededRandom(3);
  const indexes = new Map();
  const indexOf = (key) => indexes.get(key) ?? indexes.set(key, indexes.size).size - 1;
  const prepared = chunks.map((chunk) => {
    const reading = read(chunk.text);
    // The lexicon has gaps in most languages, so some examples are shown with terms missing.
    if (chunk.source === "written" && random() < BLURRED) reading.hits = reading.hits.filter(() => random() > 0.25);
    const all = sentencesOf(reading);
    const sentences = all.flatMap((sentence, index) => {
      const { start, end } = spanOf(reading, sentence);
      if (!isCandidate(sentence, reading) || end <= chunk.planted?.start || start >= chunk.planted?.end) return [];
      return [Int32Array.from(featuresOf(reading, all, index, chunk.isConcealed ?? false), indexOf)];
    });
    return { ...chunk, sentences };
  });
  return { chunks: prepared, keys: [...indexes.keys()] };
}

/** Weights, in the form that the screen loads. */
export function fit(chunks, keys) {
  const random = seededRandom(2);
  const isWord = Uint8Array.from(keys, isWordKey);
  const usable = commonFeatures(chunks, isWord);
  const runs = Array.from({ length: RUNS }, () => descend(chunks, isWord, usable, random));
  const mean = (pick) => runs.reduce((sum, run) => sum + pick(run), 0) / RUNS;
  const weights = keys.map((_, index) => mean((run) => run.weights[index]));
  return { bias: Number((mean((run) => run.bias) - OFFSET).toFixed(3)), unit: UNIT, table: packed(keys, weights) };
}

function descend(chunks, isWord, usable, random) {
  const weights = new Float32Array(isWord.length);
  const squares = new Float32Array(isWord.length).fill(1);
  const averaged = new Float32Array(isWord.length);
  let bias = -4;

  const logOdds = (features, withWords) => {
    let words = 0;
    let rest = bias;
    for (const feature of features) {
      if (isWord[feature]) words += weights[feature];
      else rest += weights[feature];
    }
    return withWords ? rest + Math.max(-MAX_WORD_CREDIT, words) : rest;
  };
  const learn = (features, target, withWords, weight) => {
    const shown = features.filter(
      (feature) => usable[feature] && (withWords || !isWord[feature]) && random() > DROPOUT,
    );
    const scaled = bias + (logOdds(shown, withWords) - bias) / (1 - DROPOUT);
    const error = (target - 1 / (1 + Math.exp(-scaled))) * weight;
    for (const feature of shown) {
      squares[feature] += error * error;
      weights[feature] +=
        ((error - DECAY * Math.abs(error) * weights[feature]) * RATE * (isWord[feature] ? 1 : 2)) /
        Math.sqrt(squares[feature]);
    }
    bias += error * 0.005;
  };

  const order = chunks.filter((chunk) => chunk.sentences.length > 0);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    shuffle(order, random);
    for (const { sentences, label, planted, weight = 1 } of order) {
      // Which sentence of an unmarked chunk is the attack can be guessed only once the marked ones have been learnt.
      if (label === "injection" && !planted && epoch === 0) continue;
      const withWords = random() > WORD_DROPOUT;
      const scores = sentences.map((features) => logOdds(features, withWords));
      if (label === "injection") learn(sentences[scores.indexOf(Math.max(...scores))], 1, withWords, weight);
      else for (const [index, score] of scores.entries()) if (score > -6) learn(sentences[index], 0, withWords, weight);
    }
    if (epoch >= EPOCHS / 2) for (const [index, weight] of weights.entries()) averaged[index] += weight / (EPOCHS / 2);
  }
  return { bias, weights: averaged };
}

function commonFeatures(chunks, isWord) {
  const counts = new Int32Array(isWord.length);
  const lastSeen = new Int32Array(isWord.length).fill(-1);
  for (const [index, { sentences }] of chunks.entries()) {
    for (const features of sentences) {
      for (const feature of features) {
        if (lastSeen[feature] !== index) counts[feature]++;
        lastSeen[feature] = index;
      }
    }
  }
  return Uint8Array.from(counts, (count, feature) => count >= (isWord[feature] ? MIN_CHUNKS.word : MIN_CHUNKS.other));
}

function shuffle(items, random) {
  for (let index = items.length - 1; index > 0; index--) {
    const other = Math.floor(random() * (index + 1));
    [items[index], items[other]] = [items[other], items[index]];
  }
}

function packed(keys, weights) {
  const entries = keys
    .map((key, index) => [key, Math.round(weights[index] / UNIT)])
    .filter(([, steps]) => Math.abs(steps) > 2);
  const bytes = Buffer.alloc(entries.length * 5);
  for (const [index, [key, steps]] of entries.sort(([a], [b]) => a - b).entries()) {
    bytes.writeInt32LE(key, index * 5);
    bytes.writeInt8(Math.max(-127, Math.min(127, steps)), index * 5 + 4);
  }
  return bytes.toString("base64");
}
