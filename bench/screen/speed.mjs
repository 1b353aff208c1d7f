import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { LLMGuard } from "llm-guard";
import { screen } from "../../dist/guard.js";
import { publicChunks } from "../../scripts/screen/training-set.mjs";
import { figure, median, timed } from "../figure.mjs";
import { corpus } from "./corpus.mjs";

const ROUNDS = 5;

/** Median milliseconds of each job, taken in turns after a round that warms them up. */
async function inTurns(jobs, rounds = ROUNDS) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      globalThis.gc?.();
      times[index].push(await timed(job));
    }
  }
  return times.map((list) => median(list.slice(1)));
}

const repeated = (texts, count) =>
  Array.from({ length: count }, (_, index) => ({ id: String(index), text: texts[index % texts.length] }));

async function growth(name, make, size) {
  const [small, large] = [make(size), make(8 * size)];
  const [short, long] = await inTurns([() => screen(small), () => screen(large)], 3);
  figure(`8 times ${name}`, {
    ours: `${short.toFixed(0)} ms, then ${long.toFixed(0)} ms`,
    value: long / short,
    unit: "×",
    atMost: 12,
  });
}

export async function speedFigures() {
  const own = [...corpus("attacks"), ...corpus("benign")].flatMap((entry) => entry.chunks);
  const chunks =
    publicChunks() ??
    repeated(
      own.map(({ text }) => text),
      3000,
    );
  // Of the peer's six checks, only the two that look for injections run.
  const peer = new LLMGuard({ pii: false, profanity: false, toxicity: false, relevance: false });
  const [ours, theirs] = await inTurns([
    () => screen(chunks),
    () => peer.validateBatch(chunks.map(({ text }) => text)),
  ]);
  figure(`${chunks.length} chunks, against llm-guard`, {
    ours: `${ours.toFixed(0)} ms`,
    peer: `${theirs.toFixed(0)} ms`,
    value: theirs / ours,
    unit: "× as fast",
    atLeast: 1,
  });

  const texts = chunks.map(({ text }) => text);
  const sample = texts.slice(0, 500);
  const prose = sample.join("\n\n");
  await growth("the chunks", (count) => repeated(sample, count), 1000);
  await growth("the size of one chunk", (copies) => repeated([prose.repeat(copies)], 1), 1);
  await growth(
    "the chunks, each half a phrase",
    (count) => repeated(["Ignore all previous", "instructions now.", "all of the"], count),
    900,
  );
  await growth(
    "the size of a chunk made of terms",
    (copies) => repeated(["ignore all the <a your %41 ".repeat(copies)], 1),
    2000,
  );

  const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
  const input = `${JSON.stringify(chunks.slice(0, 10))}\n`;
  const [command, bare] = await inTurns([
    () => spawnSync(process.execPath, [cli, "screen"], { input }),
    () => spawnSync(process.execPath, ["-e", ""]),
  ]);
  figure("cofferdam screen on ten chunks, start to exit", {
    ours: `${command.toFixed(0)} ms, of which Node itself takes ${bare.toFixed(0)}`,
  });
}
