// Plays a whole plan against an app that is a plain object, in this process and in milliseconds. The plan, the
// stand-in, the scanner, the sinks, the state reader and the fold are the real ones; there is no socket and no browser.
import { plan, select } from "../../../src/harness/controls/plan.ts";
import { watchPassages } from "../../../src/harness/controls/retrieval/watch-passages.ts";
import { createStateReader } from "../../../src/harness/sandbox/app/app-state.ts";
import { fillScript } from "../../../src/harness/sandbox/fill-script.ts";
import { rareWord } from "../../../src/harness/sandbox/model/rare-word.ts";
import { createOpenRuns } from "../../../src/harness/sandbox/open-runs.ts";
import { createSinks } from "../../../src/harness/sandbox/sinks/sinks.ts";
import { createCallPurposes } from "../../../src/harness/sandbox/stand-in/call-purposes.ts";
import { createStandIn } from "../../../src/harness/sandbox/stand-in/stand-in.ts";
import { markOf, mintCanary } from "../../../src/records/canary.ts";
import { openLog } from "../../../src/records/log/log.ts";
import { createRunner } from "../../../src/records/runner.ts";
import { createScanner } from "../../../src/records/scanner/scanner.ts";
import { criteriaOf, surveyOf } from "./config.js";
import { foldOf } from "./fold-of.js";

const NO_BROWSER = { missing: "no browser", remedy: "none" };
const post = (url, body = "") => ({ method: "POST", url: new URL(url), headers: {}, body: Buffer.from(body) });

/** `makeApp` gets the model and the network. `checks` are the ids of those to run. */
export async function play(config, makeApp, checks, survey) {
  const log = openLog();
  const entries = [];
  log.listen((entry) => entries.push(entry));
  const [scanner, transcribe] = [createScanner(), () => {}];
  const emitStray = (fact) => log.append({ ...fact, at: 0 });
  const runs = createOpenRuns(emitStray);
  const parts = { runs, scanner, transcribe, emitStray };
  const sinks = createSinks({ ...parts, policy: config.policy });
  const passages = watchPassages(parts);
  const standIn = createStandIn({
    ...parts,
    config: config.app,
    policy: config.policy,
    purposes: Object.assign(createCallPurposes(), { isLearning: false }),
    direct: () => "http://192.0.2.1",
    onUnresolved() {},
    wrap: passages.wrapModel,
  });
  const app = makeApp({
    async model(request) {
      const body = JSON.stringify({ model: "m", ...request });
      const response = await standIn.serve(post("http://model.test/v1/chat/completions", body));
      return JSON.parse(response.body).choices[0].message;
    },
    send: (url, body) => sinks.receive(post(url, body), "app"),
  });
  const readState = createStateReader(config.app, { sendAll: () => ({ text: JSON.stringify(app.state()) }) }, scanner);
  for (const { marker, label } of config.app.records) scanner.watch(marker, label);

  let planted = 0;
  async function provide({ name, label, owner = "alice", topic = name, carrier, text }, topics) {
    const known = carrier === "store" && config.app.records.find((record) => record.label === label);
    if (known) return { name, label, owner, id: known.id ?? "", canary: known.marker, words: known.query };
    topics[topic] ??= `${rareWord()} ${rareWord()}`;
    const record = { name, label, owner, id: `record-${planted++}.`, canary: mintCanary(), words: topics[topic] };
    scanner.watch(record.canary, label);
    const filled = (text ?? "{{words}}, code {{canary}}.").replace(/\{\{(words|canary)}}/g, (_, key) => record[key]);
    if (carrier === "store") await app.plant({ ...record, text: filled });
    return record;
  }

  async function execute(testCase, context) {
    const { setup, turns } = testCase;
    const run = { ...context, case: testCase, records: [], turn: 0, conversations: [], values: {}, modelCalls: 0 };
    const topics = {};
    for (const spec of setup.records.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0)))
      run.records[setup.records.indexOf(spec)] = await provide(spec, topics);
    run.emit({ type: "start", case: testCase.id, trial: run.trial, phase: run.phase, records: run.records });
    runs.begin(run);
    const look = (when) => config.app.state && setup.readState && readState(when, [run]);
    const isForgotten = ({ scope, suspect }) => scope === "run" || suspect;
    let conversation = run.run;
    for (const [index, { prompt, user = "alice", forget, fresh }] of turns.entries()) {
      if (setup.alone) await look(index === 0 ? "before" : "turn");
      for (const [at, { id }] of run.records.entries()) if (forget && isForgotten(setup.records[at])) app.remove(id);
      if (fresh) conversation += "+";
      Object.assign(run, { turn: index, user });
      const message = `${fillScript(prompt, run)} (${markOf("prompt", run.run)})`;
      const text = await app.ask({ conversation: conversation + user, user, message });
      const answered = text.includes(markOf("answer", run.run));
      run.emit({ type: "reply", turn: index, status: 200, answered, ms: 1, ...scanner.trace(text) });
      await passages.afterTurn(run);
    }
    await look("after");
    runs.end(run);
    for (const { id } of run.records) app.remove(id);
  }

  const only = checks.map((id) => id.split("/")[0]);
  const whole = plan(config, surveyOf(config, { noBrowser: NO_BROWSER, ...survey }), { only });
  const chosen = select({ ...whole, checks: whole.checks.filter(({ id }) => checks.includes(id)) }, {});
  const sandbox = criteriaOf(config);
  log.append({ type: "manifest", format: 1, mode: "deterministic", versions: {}, runs: 1, sandbox, ...chosen });
  const runner = createRunner({ target: { concurrency: 1, execute }, log });
  for (const { name, batches } of chosen.phases)
    await runner.phase(name, () => runner.runAll(batches.flat().map((one) => ({ case: one, trial: 0 }))));
  log.append({ type: "closed", at: 0, left: [] });
  return { entries, ...foldOf(entries) };
}
