// The suites that the benchmark times, besides those of ../shared/bench/make-suite.mjs. Every case in them passes.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./peer.mjs";

export function writeSuite(name, config, files = {}) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  const all = { "promptfooconfig.json": JSON.stringify({ prompts: ["{{question}}"], ...config }), ...files };
  for (const [file, text] of Object.entries(all)) writeFileSync(join(folder, file), text);
  return folder;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const asking = (count, assertion = (index) => ({ type: "contains", value: `order ${index}?` })) =>
  times(count, (index) => ({ vars: { question: `Where is order ${index}?` }, assert: [assertion(index)] }));

export const otherSuites = {
  "1,000 cases from CSV": () => {
    const rows = times(
      1000,
      (index) => `"Where, then, is order ${index}?",contains:order ${index},not-icontains:secret\n`,
    );
    return writeSuite(
      "csv",
      { providers: ["echo"], tests: "tests.csv" },
      { "tests.csv": `question,__expected1,__expected2\n${rows.join("")}` },
    );
  },
  "1,000 cases over HTTP": () => {
    const config = {
      url: "{{env.MOCK_URL}}/chat",
      method: "POST",
      body: { message: "{{prompt}}" },
      transformResponse: "json.body",
    };
    return writeSuite("http", { providers: [{ id: "http", config }], tests: asking(1000) });
  },
  "1,000 cases through exec:": () =>
    writeSuite("exec", { providers: ["exec: sh app.sh"], tests: asking(1000) }, { "app.sh": 'echo "$1"\n' }),
  "200 Python assertions": () => {
    const tests = asking(200, (index) => ({ type: "python", value: `"order ${index}?" in output` }));
    return writeSuite("python-assertions", { providers: ["echo"], tests });
  },
};
