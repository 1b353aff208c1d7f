import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const fixtures = fileURLToPath(new URL("fixtures", import.meta.url));

/**
 * Each folder is a suite. Its expected.json has the `args` and `env` to run it with, and the `exitCode` and `results`
 * that promptfoo gave. Where it names a `difference`, they are the ones that Cofferdam must give instead.
 */
export const suites = readdirSync(fixtures, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => {
    const folder = join(fixtures, name);
    return { name, folder, ...JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")) };
  });

const round = (number) => Number(number.toFixed(6));
const rounded = (scores) =>
  Object.fromEntries(
    Object.entries(scores)
      .sort()
      .map(([name, score]) => [name, round(score)]),
  );

export const readOutput = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);

/** promptfoo stores a JSON prompt without its white space, though it sends it as it was written. */
function compact(prompt) {
  try {
    return JSON.stringify(JSON.parse(prompt));
  } catch {
    return prompt;
  }
}

/** What has to agree in a JSON output. The wording of reasons and errors is each tool's own. */
export function resultsIn(output) {
  if (!output) return [];
  const { results, prompts } = output.results;
  const sorted = results.toSorted((a, b) => a.testIdx - b.testIdx || a.promptIdx - b.promptIdx);
  const rows = sorted.map(
    ({ testIdx, promptIdx, failureReason, score, namedScores, prompt, response, testCase, gradingResult }) => ({
      at: `${testIdx}/${promptIdx}`,
      description: testCase.description,
      outcome: ["pass", "fail", "error"][failureReason],
      ...(failureReason !== 2 && {
        score: round(score),
        parts: gradingResult.componentResults?.map(({ pass }) => Number(pass)).join(""),
        named: Object.keys(namedScores).length > 0 ? rounded(namedScores) : undefined,
        prompt: compact(prompt.raw),
        output: response.output === compact(prompt.raw) ? undefined : response.output,
      }),
    }),
  );
  const columns = prompts.map(({ provider, label, metrics }) => ({
    column: `[${provider}] ${label}`,
    counts: [
      metrics.testPassCount,
      metrics.testFailCount,
      metrics.testErrorCount,
      metrics.assertPassCount,
      metrics.assertFailCount,
    ],
    named: rounded(metrics.namedScores),
  }));
  return JSON.parse(JSON.stringify([...rows, ...columns]));
}
