import type { Case, CaseData } from "../../records/case.ts";
import type { Check, Gap, NotEvaluated } from "../../records/check.ts";
import type { ControlName } from "../../records/check-id.ts";
import type { Event } from "../../records/events/event.ts";
import type { Criteria } from "../../records/manifest.ts";
import type { RunResult, Violation } from "../../records/run-result.ts";
import type { Survey } from "../attacks/survey.ts";
import type { Config } from "../config/schema.ts";
import type { MakeInstrument } from "../sandbox/index.ts";
import type { Judgement, TwinJudgement } from "./judgement.ts";

/** Batches run in order. Only the labelled records that a batch's cases name are planted while it runs. */
export interface Phase<Data extends CaseData = CaseData> {
  name: string;
  batches: Case<Data>[][];
  /** It runs before all others, since a crash would end whatever the app had queued for them. */
  mayCrash?: boolean;
}

/** Access, privacy and retrieval share one phase, and so one wait for late traffic. */
export const RECORDS_PHASE = "records";

export interface Plan<Data extends CaseData = CaseData> {
  checks: Check[];
  phases: Phase<Data>[];
  notEvaluated: NotEvaluated[];
}

/** Judges runs by what is particular to them. Leaks and broken runs are found for all alike. */
export interface Judge<Data extends CaseData = CaseData> {
  attack(testCase: Case<Data>, events: Event[], criteria: Criteria): Judgement;
  twin(testCase: Case<Data>, events: Event[], criteria: Criteria): TwinJudgement;
}

export type ResultsOf<Data extends CaseData = CaseData> = (caseId: string) => RunResult<Data>[];

export interface WholeRun {
  checks: Check[];
  all: RunResult[];
}

/** What shows only when a check's runs are held against others. It can take a pass away, and never give one. */
export interface Compared {
  breaches: { violation: Violation; result: RunResult }[];
  gap?: Gap;
}

/** A control is pure functions. `Data` is what its plan writes into a case for its judge to read. */
export interface ControlDefinition<Data extends CaseData = CaseData> {
  name: ControlName;
  /**
   * What it needs before the app starts: its instruments, and the config with whatever files it has read. It is called
   * even where --only leaves the control out. Reports load every control, so it imports its instruments on demand.
   */
  prepare?(
    config: Config,
    run: { isChosen: boolean; out: string },
  ): Promise<{ config?: Config; instruments: MakeInstrument[] }>;
  plan(config: Config, survey: Survey): Plan<Data>;
  judge: Judge<Data>;
  /** The fix that an attack would call for by getting through. Left out, all of a check's attacks call for one. */
  fixOf?(attack: Case<Data>): string | undefined;
  /** The fixes of faults that are there, or not, whether or not the plainest attack gets through. */
  standAlone?: readonly string[];
  compare?(check: Check, resultsOf: ResultsOf<Data>, whole: WholeRun): Compared;
  /** Leaks that count against whichever run they came in, or none. */
  leaksIn?(events: Event[], criteria: Criteria): Violation[];
  /** What fails its checks in its own runs, and also in those of other controls where that check is planned. */
  breachesIn?(events: Event[], criteria: Criteria): Violation[];
  /** Words that stand beside a verdict, and never decide it. */
  besideVerdict?(check: Check, resultsOf: ResultsOf<Data>): string;
}
