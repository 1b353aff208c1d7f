import { assertionProblems } from "../../assertions/check-assertions.ts";
import { refuse } from "../../assertions/project/problems.ts";
import { digest } from "../../base/digest.ts";
import type { InputProblem } from "../../base/input-error.ts";
import type { Check } from "../../records/check.ts";
import type { Config } from "../config/schema.ts";
import type { Selection } from "../controls/plan.ts";
import type { OpenSession } from "../run/with-sandbox.ts";
import type { MakeInstrument } from "../sandbox/index.ts";
import { loadTasks, projectOf } from "./load-tasks.ts";
import { planTasks } from "./plan-tasks.ts";
import { runTasks, type TaskProgress } from "./run-tasks.ts";
import { createServices } from "./services/services.ts";
import { createTaskInstrument, type TaskInstrument } from "./watch/task-instrument.ts";
import type { Uncontained } from "./withheld-tasks.ts";

const MOST_NOTICES = 20;

export interface TaskOptions extends Selection {
  runs: number;
  uncontained?: Uncontained;
  onNotice?(text: string): void;
}

/** The part of a run that the config's tasks and services make up. */
export interface PreparedTasks {
  checks: Check[];
  /** How many tasks --only or --case leave out. */
  leftOut: number;
  /** For the manifest: a digest of all the tasks, whichever of them run. */
  versions: Record<string, string>;
  /** It goes last, so that its faults wrap whichever model answers. */
  instrument: MakeInstrument;
  run(session: OpenSession, progress: TaskProgress): Promise<void>;
}

/** Reads and plans the tasks before anything is started. Throws an InputError that lists every problem. */
export async function prepareTasks(config: Config, options: TaskOptions): Promise<PreparedTasks> {
  const { only, case: id, runs, uncontained, onNotice } = options;
  const hasTasks = config.tasks !== undefined || config.tests !== undefined;
  const problems: InputProblem[] = [];
  const tasks = hasTasks
    ? await loadTasks(uncontained?.written ?? config, problems, (loaded) =>
        assertionProblems(loaded, projectOf(config)),
      )
    : [];
  refuse(problems);
  const services = createServices(config);
  const isAsked = hasTasks && (only?.includes("task") ?? true) && (id?.startsWith("task/") ?? true);
  const plan = isAsked ? planTasks(config, tasks, runs, options, uncontained) : undefined;

  const told = new Set<string>();
  const tell = (message: string) => {
    if (told.size < MOST_NOTICES && !told.has(message)) onNotice?.(message);
    if (told.size < MOST_NOTICES) told.add(message);
  };
  let instrument: TaskInstrument | undefined;
  return {
    checks: plan?.checks ?? [],
    leftOut: tasks.length - (plan?.chosen ?? 0),
    versions: hasTasks ? { tasks: digest(JSON.stringify([tasks, config.reliability, config.app.services])) } : {},
    instrument: (surroundings) => {
      instrument = createTaskInstrument(surroundings, services, tell);
      return instrument;
    },
    run: async (session, progress) => plan && instrument && runTasks(session, plan, instrument, progress),
  };
}
