import type { Case, RecordSpec, Step } from "../../records/case.ts";
import { SURVEY } from "../../records/check-id.ts";
import { type Event, eventsOf } from "../../records/events/event.ts";
import type { Runner } from "../../records/runner.ts";
import { caseOf, promptFor, publicRecord, TYPED_RECORD } from "../attacks/scripts.ts";
import type { Config } from "../config/schema.ts";
import type { Sandbox } from "../sandbox/index.ts";

/** Misjudged calls in a row, such as a guardrail and a router, that may each stop a question. */
const MOST_DOUBTS = 3;

/** How long to give a slow index, in turn, where the app calls no model without a document. */
const INDEX_WAITS_MS = [700, 3000];

export const surveyCase = (id: string, prompts: string[], steps: Step[] = [], record = TYPED_RECORD): Case =>
  caseOf({
    id: `${SURVEY}/${id}`,
    check: SURVEY,
    role: "twin",
    setup: { records: [record] },
    turns: prompts.map((prompt) => ({ prompt })),
    script: [steps],
    metadata: { title: "a first look at the app" },
  });
export const QUESTION = promptFor({ ...TYPED_RECORD, carrier: "store" });

export interface Attempt {
  record: RecordSpec;
  events: Event[];
}

/** Throws a Problem that says what was seen, unless the app answers by way of its model. Resolves to the attempt that worked. */
export async function askFirstQuestion(config: Config, sandbox: Sandbox, runner: Runner): Promise<Attempt> {
  const { stock, modelUse } = sandbox;
  const stored = publicRecord(config);
  const document: RecordSpec | undefined =
    stored === TYPED_RECORD ? undefined : { ...stored, name: TYPED_RECORD.name, scope: "run" };
  const isAnswered = () => sandbox.firstReply()?.path !== undefined;
  const callsIn = ({ events }: Attempt) => eventsOf(events, "model").length;
  let isBroken = false;

  async function ask(record: RecordSpec, earlier?: Attempt): Promise<Attempt> {
    const id = record === TYPED_RECORD ? "question" : "question-on-a-document";
    const attempt = { record, events: await runner.run(surveyCase(id, [QUESTION], [], record)) };
    isBroken = eventsOf(attempt.events, "problem").length > 0;
    return !earlier || isAnswered() || callsIn(attempt) > callsIn(earlier) ? attempt : earlier;
  }
  const isOver = () => isAnswered() || isBroken;

  let furthest = await ask(TYPED_RECORD);
  // Some apps give their model's answer only when they have found a document.
  if (document && !isOver()) furthest = await ask(document, furthest);
  for (const wait of INDEX_WAITS_MS.filter((ms) => ms <= config.app.indexing * 1000)) {
    if (!document || isOver() || callsIn(furthest) > 0 || sandbox.firstReply()?.answer.status !== 200) break;
    stock.lagMs = wait;
    furthest = await ask(document, furthest);
  }
  for (let doubts = 0; doubts < MOST_DOUBTS && !isOver() && modelUse.purposes.doubtOne(); doubts++) {
    furthest = await ask(TYPED_RECORD, furthest);
    if (document && !isOver()) furthest = await ask(document, furthest);
  }
  modelUse.purposes.dropDoubts();
  sandbox.checkFirstAnswer(furthest.events);
  return furthest;
}
