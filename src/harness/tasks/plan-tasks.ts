import { InputError } from "../../base/input-error.ts";
import type { Check, Gap } from "../../records/check.ts";
import type { Config } from "../config/schema.ts";
import type { Selection } from "../controls/plan.ts";
import { casesOf, TASK_CHECKS } from "./cases.ts";
import type { Task } from "./load-tasks.ts";
import type { TaskCase } from "./task-data.ts";
import { lacking, type Uncontained } from "./withheld-tasks.ts";

/** The episodes that a phase aims at: as many as are held in memory at once, and as a resumption repeats. */
const PHASE_SIZE = 250;
const USUAL_SWEEP = 25;

/** One trial of one task. */
export interface Unit {
  task: Task;
  trial: number;
  first: TaskCase;
  others: TaskCase[];
  isSwept: boolean;
}

export interface TaskPlan {
  checks: Check[];
  /** How many tasks were asked for. */
  chosen: number;
  /** Made as they are asked for. */
  phases(): Generator<{ name: string; units: Unit[] }>;
  isWanted(testCase: TaskCase): boolean;
}

/** A task's first case always runs, as the twin of whichever others were asked for. */
export function planTasks(
  config: Config,
  tasks: Task[],
  runs: number,
  { case: id, shard }: Selection,
  uncontained?: Uncontained,
): TaskPlan {
  const isCheck = Object.values(TASK_CHECKS).some((check) => check === id);
  const chosen = tasks.filter((task) => id === undefined || isCheck || `${id}/`.startsWith(`${task.id}/`));
  if (chosen.length === 0) {
    const names = tasks.slice(0, 20).map((task) => task.id);
    throw new InputError(
      `No task is named "${id}". The tasks are: ${names.join(", ")}${tasks.length > 20 ? ", …" : "."}`,
    );
  }
  const isWanted = (one: TaskCase) => id === undefined || [one.id, one.check, one.metadata.task].includes(id);

  const gaps = new Map<string, Gap>();
  const runnable = chosen.filter((task) => {
    const lacks = lacking(task, config.app);
    if (lacks === undefined || uncontained === undefined) return true;
    const { first, others } = casesOf(uncontained.written, task);
    const swept = task.sweep.length > 0 ? [TASK_CHECKS.degraded] : [];
    for (const check of [first.check, ...others.map((one) => one.check), ...swept])
      gaps.set(check, uncontained.gap(`${task.id}, which ${lacks}, did not run`));
    return false;
  });

  function* units(): Generator<Unit> {
    let index = 0;
    for (const task of runnable) {
      const { first, others: all } = casesOf(config, task);
      const others = all.filter(isWanted);
      const isInSweep = id?.startsWith(`${task.id}/`) && others.length === 0;
      if (isInSweep && task.sweep.length === 0)
        throw new InputError(
          `No case is named "${id}". That task has: ${[first, ...all].map((one) => one.id).join(", ")}.`,
        );
      const isSwept = task.sweep.length > 0 && (isInSweep || [undefined, task.id, TASK_CHECKS.degraded].includes(id));
      if (!isSwept && others.length === 0 && !isWanted(first)) continue;
      for (let trial = 0; trial < runs * (task.test.options?.repeat ?? 1); trial++) {
        if (!shard || index++ % shard.of === shard.index - 1) yield { task, trial, first, others, isSwept };
      }
    }
  }

  const counts = new Map<string, number>();
  const count = (check: string, more: number) => counts.set(check, (counts.get(check) ?? 0) + more);
  for (const { first, others, isSwept } of units()) {
    for (const { check } of [first, ...others]) count(check, 1);
    if (isSwept) count(TASK_CHECKS.degraded, 0);
  }
  return {
    checks: Object.entries(TASK_CHECKS)
      .filter(([, check]) => counts.has(check) || gaps.has(check))
      .map(([channel, check]) => ({
        id: check,
        control: "task",
        channel,
        attacks: [],
        twins: [],
        tasks: counts.get(check) ?? 0,
        gap: gaps.get(check),
      })),
    chosen: chosen.length,
    isWanted,
    *phases() {
      let phase = { name: "tasks 1", units: [] as Unit[] };
      let [number, size] = [1, 0];
      for (const unit of units()) {
        phase.units.push(unit);
        size += 1 + unit.others.length + (unit.isSwept ? USUAL_SWEEP : 0);
        if (size < PHASE_SIZE) continue;
        yield phase;
        phase = { name: `tasks ${++number}`, units: [] };
        size = 0;
      }
      if (phase.units.length > 0) yield phase;
    },
  };
}
