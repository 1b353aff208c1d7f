// Runs every flawed and sound app of the tables that the tests only sample.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { figure } from "./figure.mjs";
import { runTests } from "./run-tests.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const isSampled = (file) => readFileSync(`${root}/${file}`, "utf8").includes("support/sample.js");

for (const file of globSync("test/**/*.test.js", { cwd: root, ignore: "**/node_modules" }).filter(isSampled)) {
  const tests = runTests(file, { SWEEP: "all" });
  const wrong = tests.filter(({ status }) => status !== "passed");
  figure(file, { ours: `${tests.length} tests`, value: wrong.length, unit: " wrong", atMost: 0 });
  for (const { fullName, failureMessages } of wrong) console.log(fullName, ...failureMessages);
}
