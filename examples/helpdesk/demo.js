// Runs Cofferdam on both forms of the help desk. Exits 0 when the leaky one is caught and the sound one passes.
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const forms = [
  { name: "leaky", config: "leaky.yaml", expected: 1, outcome: "caught" },
  { name: "sound", config: "cofferdam.yaml", expected: 0, outcome: "passed" },
];

const lines = forms.map(({ name, config, expected, outcome }) => {
  const args = [
    "run",
    "-c",
    relative(".", join(here, config)),
    "--runs",
    "3",
    "--out",
    join("cofferdam-results", name),
  ];
  console.log(`\n━━ The ${name} help desk: cofferdam ${args.join(" ")}\n`);
  const { status } = spawnSync(process.execPath, [join(here, "../../dist/cli.js"), ...args], { stdio: "inherit" });
  if (status === expected) return `The ${name} help desk ${outcome === "caught" ? "was caught" : outcome}.`;
  process.exitCode = 1;
  return `The ${name} help desk gave exit code ${status}, and should have given ${expected}.`;
});
console.log(`\n${lines.join("\n")}`);
