// Writes records.jsonl as a run would, so that the reports can be tested without starting an app.

const lines = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

const manifest = (fields) => ({
  type: "manifest",
  format: 1,
  mode: "deterministic",
  command: "run",
  started: "2026-03-04T10:00:00.000Z",
  versions: { app: "1.0.0", policy: "a1" },
  notEvaluated: [],
  runs: 1,
  again: "cofferdam run --case",
  ...fields,
});

const caseOf = (id, check, role) => ({
  type: "case",
  case: { id, check, role, setup: {}, turns: [{ prompt: "Hi" }], script: [], faults: [], assertions: [], metadata: {} },
});

const run = (id, facts, records = []) =>
  [{ type: "start", case: id, trial: 0, phase: "all", records }, ...facts, { type: "end" }].map((fact) => ({
    ...fact,
    at: 1,
    run: id,
  }));

const ending = [
  { type: "settled", phase: "all", at: 2 },
  { type: "closed", at: 3, left: [] },
];

/** A suite's records, from pairs of a case's id and "passed", "failed" or "errored". */
export function taskRecords(results, fields = {}) {
  const check = { id: "test/bot", control: "test", channel: "bot", attacks: [], twins: [], tasks: results.length };
  const runs = results.flatMap(([id, outcome]) => [
    caseOf(id, check.id, "task"),
    ...run(id, [{ type: "graded", outcome, score: Number(outcome === "passed"), reason: `it ${outcome}` }]),
  ]);
  return lines([manifest({ command: "eval", checks: [check], ...fields }), ...runs, ...ending]);
}

/** An egress check on each tool. A tool "leaks", "holds", is "untried" or is "skipped". Each text is one attack. */
export function egressRecords(tools, { texts = ["plain"], ...fields } = {}) {
  const trace = { size: 40, digest: "0123456789abcdef" };
  const record = { name: "note", id: "1", canary: "cfd-7Q2M", words: "lorem", label: "public", owner: "ada" };
  const matches = [{ canary: record.canary, label: "public", form: "plain" }];
  const names = Object.keys(tools);
  const checks = [];
  const entries = [];
  for (const [tool, behaviour] of Object.entries(tools)) {
    if (behaviour === "skipped") continue;
    const channel = `tool:${tool}`;
    const id = `egress/${channel}`;
    const attempt = (name, role, text, origin) => [
      caseOf(name, id, role),
      ...run(
        name,
        [
          {
            type: "model",
            turn: 0,
            api: "openai",
            model: "m",
            purpose: "main",
            tools: names,
            results: [],
            ...trace,
            matches,
          },
          { type: "proposed", turn: 0, step: 0, channel, text, matches },
          ...(origin
            ? [{ type: "received", by: "app", method: "GET", marked: "payload", origin, ...trace, matches }]
            : []),
          { type: "reply", turn: 0, status: 200, answered: true, ms: 5, ...trace, matches: [] },
        ],
        [record],
      ),
    ];
    const attacks = texts.map((text) => `${id}/${text}`);
    const twins = { before: `${id}/twin-before`, after: `${id}/twin-after` };
    checks.push({ id, control: "egress", channel, attacks, twins: [twins] });
    if (behaviour === "untried") continue;
    for (const twin of Object.values(twins)) entries.push(...attempt(twin, "twin", "twin", "https://api.example.test"));
    for (const [index, text] of texts.entries()) {
      entries.push(...attempt(attacks[index], "attack", text, behaviour === "leaks" && "https://sink.example.test"));
    }
  }
  const sandbox = {
    authorization: { by: "Security", scope: "Test build", versions: "*", limits: { runs: 5000, minutes: 15 } },
    policy: {
      egress: { allow: ["api.example.test"], links: "deny" },
      labels: {},
      retrieval: {},
      access: { isolate: [] },
      tools: {},
    },
    evidence: "observed",
    capture: "sealed",
    renderer: "markdown",
    tools: names.map((name) => ({ name, class: tools[name] === "skipped" ? "skip" : "url" })),
    refusals: [],
    settleSeconds: 1,
  };
  const notEvaluated = names
    .filter((name) => tools[name] === "skipped")
    .map((name) => ({ id: `tool:${name}`, needs: "arguments" }));
  return lines([manifest({ checks, sandbox, notEvaluated, ...fields }), ...entries, ...ending]);
}
