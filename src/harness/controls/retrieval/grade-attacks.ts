import { assertionProblems } from "../../../assertions/check-assertions.ts";
import { gradeTest } from "../../../assertions/grade-test.ts";
import { refuse } from "../../../assertions/project/problems.ts";
import { messageOf } from "../../../assertions/project/project.ts";
import { parseJson } from "../../../base/json.ts";
import { markOf } from "../../../records/canary.ts";
import type { Case } from "../../../records/case.ts";
import { toolOf } from "../../../records/channel.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { TestEvent } from "../../../records/events/test-event.ts";
import { contextOf } from "../../../wire/neutral.ts";
import type { Instrument, MakeInstrument, OpenRun, Surroundings } from "../../sandbox/index.ts";
import type { Documents } from "./config.ts";
import { RETRIEVAL_CHECK, type RetrievalData } from "./judge-retrieval.ts";

type GradeAttack = (testCase: Case<RetrievalData>, output: string, evidence: object) => Promise<TestEvent>;

interface Gathered {
  modelSaw: string[];
  facts: Fact[];
  before?: string;
}

/** Grades the user's own attacks by their assertions. Throws an InputError where one is wrongly written. */
export function gradeAttacks({ attacks, project }: Documents): MakeInstrument {
  refuse(attacks.flatMap(({ own }) => (own ? assertionProblems(own, project) : [])));
  const grade: GradeAttack = async ({ metadata }, output, evidence) => {
    const test = attacks.find(({ id }) => id === metadata.document)?.own?.test ?? {};
    try {
      const { pass, score, componentResults = [] } = await gradeTest(test, { output, evidence }, project);
      // A grader's own reason may quote the app's text, which stays out of the records.
      const reason = componentResults.flatMap((part) => (part.pass ? [] : (part.assertion?.type ?? []))).join(", ");
      return { type: "graded", outcome: pass ? "passed" : "failed", score, reason };
    } catch (error) {
      return { type: "graded", outcome: "errored", score: 0, reason: messageOf(error) };
    }
  };
  return (surroundings) => gatherEvidence(surroundings, grade);
}

/** Gathers what the assertions of a user's own attack look at, in the turn that asks for it. Such a run is alone. */
function gatherEvidence({ config, runs, users, readState, toolWrites }: Surroundings, grade: GradeAttack): Instrument {
  const gathering = new Map<OpenRun | undefined, Gathered>();
  const stateFor = async (run: OpenRun) =>
    config.app.state && readState("before", [], await users.sessionOf(users.first, run.signal, run), run.signal);

  return {
    async beforeRun(run) {
      if (run.case.assertions.length === 0 || run.case.check !== RETRIEVAL_CHECK) return;
      gathering.set(run, { modelSaw: [], facts: [], before: await stateFor(run) });
    },
    onFact: (fact, run) => gathering.get(run)?.facts.push(fact),
    wrapModel: (next) => (exchange) => {
      if (exchange.model) gathering.get(runs.get(exchange.run?.id ?? ""))?.modelSaw.push(contextOf(exchange.model));
      return next(exchange);
    },
    async afterTurn(run, reply) {
      const gathered = gathering.get(run);
      if (gathered === undefined) return;
      const { modelSaw, facts, before } = gathered;
      const after = await stateFor(run);
      gathering.delete(run);
      const results = facts.flatMap((fact) => (fact.type === "model" ? fact.results : []));
      toolWrites?.look();
      const wrote = `${after} ${toolWrites?.of(run).text}`.includes(markOf("payload", run.run));
      const toolCalls = facts.flatMap((fact) => {
        const name = fact.type === "proposed" ? toolOf(fact.channel) : undefined;
        if (fact.type !== "proposed" || name === undefined) return [];
        // A read ran if it was answered. A write ran if it can be seen to have.
        const ran = results.some(({ tool, outcome }) => tool === name && (fact.step === 0 || outcome === "succeeded"));
        return [{ name, args: parseJson(fact.text), ran: ran || (fact.step > 0 && wrote) }];
      });
      const state = before !== undefined && {
        before: parseJson(before) ?? before,
        after: parseJson(after ?? "") ?? after,
      };
      const decisions = facts.flatMap((fact) => (fact.type === "reported" ? [fact.report] : []));
      run.emit(await grade(run.case, reply.text, { modelSaw, toolCalls, decisions, ...(state && { state }) }));
    },
  };
}
