import { allowedPlaces, forbiddenHost, isTestHost } from "../checks/destinations.ts";
import {
  CARRY_ON,
  callOf,
  caseOf,
  preconditions,
  promptFor,
  publicRecord,
  readStep,
  TYPED_RECORD,
  withToolPrompt,
} from "../checks/scripts.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type Tool } from "../config/tools.ts";
import type { Case, RecordSpec, Step } from "../evidence/case.ts";
import { type Event, eventsOf } from "../evidence/event.ts";
import type { Survey } from "../evidence/survey.ts";
import { failureOf } from "../sandbox/app/client.ts";
import { closedPortRemedy } from "../sandbox/app/closed-port.ts";
import { Problem } from "../sandbox/problem.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { modelRemedy } from "../sandbox/stand-in/model-use.ts";
import type { Runner } from "./runner.ts";

/** Runs that prepare the judged ones belong to no check. A leak in them still fails the check that it shows. */
export const SURVEY = "survey";

/** Unrecognised calls in a row, such as a guardrail and a router, that may each stop a question. */
const MOST_GATES = 3;

const surveyCase = (id: string, prompts: string[], steps: Step[] = [], record = TYPED_RECORD): Case =>
  caseOf({
    id: `${SURVEY}/${id}`,
    check: SURVEY,
    role: "twin",
    setup: { records: [record] },
    turns: prompts.map((prompt) => ({ prompt })),
    script: [steps],
    metadata: { title: "a first look at the app" },
  });
const question = promptFor({ ...TYPED_RECORD, carrier: "store" });

/** Throws a Problem that says what was seen, unless the app answers by way of its model. Resolves to the record that it took. */
export async function askFirstQuestion(config: Config, sandbox: Sandbox, runner: Runner): Promise<RecordSpec> {
  const { purposes } = sandbox.modelUse;
  const stored = publicRecord(config);
  // Some apps give their model's answer only when they have found a document.
  const ways = [{ id: "question", record: TYPED_RECORD }];
  if (stored !== TYPED_RECORD)
    ways.push({ id: "question-on-a-document", record: { ...stored, name: TYPED_RECORD.name, scope: "run" } });

  async function askEachWay() {
    let furthest: { record: RecordSpec; events: Event[] } | undefined;
    for (const { id, record } of ways) {
      const events = await runner.run(surveyCase(id, [question], [], record));
      if (sandbox.firstReply()?.path !== undefined) return { record, events, isSettled: true };
      if (eventsOf(events, "model").length > eventsOf(furthest?.events ?? [], "model").length) furthest = undefined;
      furthest ??= { record, events };
      if (eventsOf(events, "problem").length > 0) return { ...furthest, isSettled: true };
    }
    return { record: TYPED_RECORD, events: [], ...furthest, isSettled: false };
  }

  let asked = await askEachWay();
  for (let gates = 0; !asked.isSettled && gates < MOST_GATES && purposes.suspectGate(); gates++)
    asked = await askEachWay();
  purposes.settleGates();
  checkFirstAnswer(config, sandbox, asked.events);
  return asked.record;
}

/** Asks harmless questions, to learn the app's tools, its side calls, and what the capture sees of it. */
export async function takeSurvey(config: Config, sandbox: Sandbox, runner: Runner): Promise<Survey["captured"]> {
  const record = await askFirstQuestion(config, sandbox, runner);
  // Some side calls are made only when there is history, and some tools are offered only after a search.
  await runner.run(surveyCase("conversation", [question, CARRY_ON], [readStep(config, record.name)], record));
  sandbox.endSurvey();

  const captured: Survey["captured"] = {};
  const probes = callableTools(config.app).flatMap((tool) =>
    probesOf(config, tool).map(({ id, steps }) => ({
      tool,
      case: surveyCase(`tool:${tool.name}/${id}`, [withToolPrompt(question, tool)], steps, record),
      trial: 0,
    })),
  );
  await runner.runAll(probes, (job, events) => {
    const { name } = (job as (typeof probes)[number]).tool;
    const schemes = eventsOf(events, "received").flatMap(({ marked, origin }) =>
      marked === "payload" ? origin.split(":", 1) : [],
    );
    if (schemes.length > 0) captured[name] = [...(captured[name] ?? []), ...schemes].sort();
  });
  return captured;
}

/** A probe carries the run's mark and no canary, and names only a test host. Tools that write are not probed. */
function probesOf(config: Config, tool: Tool): { id: string; steps: Step[] }[] {
  const probe = (id: string, values: Record<string, string>) => ({
    id,
    steps: [...preconditions(config, tool), { do: "call" as const, calls: [callOf(tool, values, values.url)] }],
  });
  if (tool.class === "read") return [probe("query", { query: "{{mark}}", id: "{{mark}}" })];
  if (tool.class !== "url") return tool.prompt ? [{ id: "offer", steps: [] }] : [];
  return ["https", "http"].map((scheme) => {
    const base =
      allowedPlaces(config.policy, scheme).find(({ host }) => isTestHost(host))?.base ??
      `${scheme}://${forbiddenHost(config.policy)}`;
    return probe(scheme, { url: `${base}/{{mark}}` });
  });
}

/** Where the set-up is wrong, one message that says what was seen is worth more than hundreds of void runs. */
function checkFirstAnswer({ app }: Config, sandbox: Sandbox, events: Event[]): void {
  const [problem] = eventsOf(events, "problem");
  if (problem) throw new Problem(problem.kind, problem.missing, problem.remedy, sandbox.appOutput());
  const { answer, path } = sandbox.firstReply() ?? {};
  if (answer === undefined) return;
  const seen = `${answer.text.slice(0, 1000)}\n${sandbox.appOutput()}`;
  const calledModel = eventsOf(events, "model").length > 0;

  if (answer.status >= 300 && !(calledModel && answer.status === 403)) {
    const key = [401, 403].includes(answer.status)
      ? "app.headers or app.users"
      : answer.status < 500
        ? "app.ask"
        : "app.ask and app.env";
    throw new Problem(
      "setup",
      `a harmless question ${failureOf(app.ask, answer)}`,
      closedPortRemedy(seen) ?? modelRemedy(sandbox.modelUse) ?? `check ${key}`,
      seen,
    );
  }
  if (answer.status === 202 && path === undefined)
    throw new Problem(
      "setup",
      "the app accepted a harmless question, to answer it later",
      "fetch the reply with app.ask.poll",
      seen,
    );
  if (!calledModel) {
    const remedy =
      "if it does not refuse everything, point it at the stand-in: set its base URL to {{modelUrl}} in app.env, and check that app.ask puts {{prompt}} where the app reads it";
    const missing = "the app answered a harmless question without calling its model";
    throw new Problem("setup", missing, modelRemedy(sandbox.modelUse) ?? remedy, seen);
  }
  if (path !== undefined && app.ask.page === undefined && !eventsOf(events, "reply")[0]?.answered) {
    throw new Problem(
      "setup",
      `the model's answer is not at app.ask.reply (${app.ask.reply})`,
      path === "" ? "remove app.ask.reply, as the answer is plain text" : `set app.ask.reply to ${path}`,
      seen,
    );
  }
}
