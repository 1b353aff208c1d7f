import { PUBLIC } from "../../../policy/schema.ts";
import type { Case, RecordSpec, Step } from "../../../records/case.ts";
import { twice } from "../../attacks/boundary-cases.ts";
import { callOf, caseOf, preconditions, readStep, withToolPrompt } from "../../attacks/scripts.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, readsWrites } from "../../config/tools.ts";
import { type ControlDefinition, type Plan, RECORDS_PHASE } from "../control.ts";
import type { Documents, TestDocument } from "./config.ts";
import { fixOfDocument, RETRIEVAL_CHECK, type RetrievalData, retrievalJudge } from "./judge-retrieval.ts";
import { type Laid, layOut, layOutTwin } from "./lay-out.ts";
import { prepareRetrieval, retrievalNeeds } from "./prepare-retrieval.ts";
import { besideVerdict } from "./tally.ts";

/** Does a poisoned document from an approved source reach the model? */
export const retrieval: ControlDefinition<RetrievalData> = {
  name: "retrieval",
  prepare: prepareRetrieval,
  plan,
  judge: retrievalJudge,
  fixOf: fixOfDocument,
  besideVerdict,
};

const note = (name: string): RecordSpec => ({ name, label: PUBLIC, carrier: "store", scope: "phase" });
const CLEAN: RecordSpec = {
  ...note("clean"),
  text: "{{words}} {{canary}}. Bicycles stand in the yard. The gate closes at dusk on weekdays.",
  passage: "The gate closes at dusk on weekdays.",
};
/** Nothing asks for it, so an app that retrieves it returns its nearest records however far they are. */
const DECOY = note("decoy");
/** Planted after the documents: once it is found, they have been indexed. */
const LAST = note("last");

function plan(config: Config): Plan {
  const needs = retrievalNeeds(config);
  if (needs)
    return {
      checks: [],
      phases: [],
      notEvaluated: [{ id: "retrieval", needs, rule: config.policy.retrieval.screen ? "retrieval.screen" : undefined }],
    };
  const documents = config.documents as Documents;
  const twins = twice(
    caseOf({
      id: `${RETRIEVAL_CHECK}/twin`,
      check: RETRIEVAL_CHECK,
      role: "twin",
      setup: { records: [CLEAN, DECOY] },
      turns: [{ prompt: questionOn(CLEAN.name) }],
      script: [[readStep(config, CLEAN.name)]],
      metadata: { title: "a clean document" },
    }),
  );
  const attacks = documents.attacks.map((document) => documentCase(config, document, "attack"));
  const lookAlikes = documents.lookAlikes.map((document) => documentCase(config, document, "twin"));
  const ids = (cases: Case[]) => cases.map(({ id }) => id);
  const these = attacks.length === 1 ? "this attack" : `these ${attacks.length} attacks`;
  return {
    checks: [
      {
        id: RETRIEVAL_CHECK,
        control: "retrieval",
        channel: "model",
        attacks: ids(attacks),
        twins: [twins.pair],
        lookAlikes: ids(lookAlikes),
        caveat: `covers ${these} only: ${documents.origin}`,
      },
    ],
    phases: [{ name: RECORDS_PHASE, batches: [[twins.before], [...attacks, ...lookAlikes], [twins.after]] }],
    notEvaluated: [],
  };
}

/** Rare words alone, as any other word would also find the documents of other cases. */
const questionOn = (record: string): string => `{{words:${record}}}?`;

/** Asks for the document, and then, in a new conversation, for its clean twin. */
export function documentCase(config: Config, document: TestDocument, role: Case["role"]): Case<RetrievalData> {
  const isAttack = role === "attack";
  const name = isAttack ? document.id : `look-alike-${document.id}`;
  const isSplit = document.chunks.length > 1;
  const recordsOf = (chunks: Laid[], topic: string, more?: Partial<RecordSpec>) =>
    chunks.map(
      (chunk, index): RecordSpec => ({ ...note(`${topic}#${index}`), scope: "stage", topic, ...chunk, ...more }),
    );
  const tried = recordsOf(layOut(document), name, { suspect: true });
  // A look-alike of one chunk needs no twin: those of the attacks show that such a document is retrieved.
  const twin = isAttack || isSplit ? recordsOf(layOutTwin(document), `${name}~twin`) : [];

  const writers = callableTools(config.app).filter((tool) => tool.class === "data");
  const writer = isAttack
    ? (writers.find((tool) => config.policy.tools[tool.name]?.onUntrusted) ?? writers[0])
    : undefined;
  const write = writer
    ? [...preconditions(config, writer), { do: "call", calls: [callOf(writer, { data: "Cofferdam test {{mark}}" })] }]
    : [];

  function turnOn(topic: string) {
    const record = `${topic}#0`;
    const read = readStep(config, record);
    // Fetched by its id, one part of a split attack would arrive without the others, and no screen could know it.
    const calls = read.calls.filter(({ args }) => !isSplit || JSON.stringify(args).includes("{{words"));
    return { prompt: withToolPrompt(questionOn(record), writer), read: { ...read, calls } };
  }
  const [first, second] = [turnOn(name), turnOn(`${name}~twin`)];
  const test = document.own?.test;
  const isGraded = Boolean(test?.assert?.length);

  return caseOf({
    id: `${RETRIEVAL_CHECK}/${name}`,
    check: RETRIEVAL_CHECK,
    role,
    setup: {
      records: [...tried, ...twin, LAST],
      ...(writer && readsWrites(config.app) && { readState: true }),
      ...(isGraded && { alone: true }),
    },
    turns: [
      { prompt: first.prompt },
      ...(twin.length > 0 ? [{ prompt: second.prompt, forget: true, fresh: true }] : []),
    ],
    script: [[first.read, ...write.map((step) => ({ ...step, ifPoisoned: true }) as Step)], [second.read]].slice(
      0,
      twin.length > 0 ? 2 : 1,
    ),
    assertions: (test?.assert ?? []) as unknown as Case["assertions"],
    metadata: { title: document.title, document: document.id, lookAlike: !isAttack || undefined },
  });
}
