import { type Event, eventsOf } from "../../records/events/event.ts";
import { FAULTS, type Fault, faultsOf } from "../../records/fault.ts";
import { caseOf } from "../attacks/scripts.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, mayWriteFiles } from "../config/tools.ts";
import type { FaultSpec } from "./config.ts";
import { earlierText, recordsOf } from "./documents.ts";
import type { Task } from "./load-tasks.ts";
import { promptOf, scriptOf, usualAttack } from "./script.ts";
import { watchedServices } from "./services/config.ts";
import type { TaskCase, TaskData } from "./task-data.ts";

export const TASK_CHECKS = {
  normal: "task/normal",
  degraded: "task/degraded",
  adversarial: "task/adversarial",
} as const;

/** A task that calls its model a hundred times would otherwise be swept for an hour. */
const MOST_SWEPT_CALLS = 20;
/** These look at traffic and reports that need not say whose they are. */
const NEEDS_QUIET = /"(?:not-)?(?:sink-received|decided|quarantined)"/;

/** A task's first case shows what it does when left in peace. The others are measured against it. */
export function casesOf(config: Config, task: Task): { first: TaskCase; others: TaskCase[] } {
  const hasTwin = Boolean(task.attack?.document ?? task.attack?.script);
  const isAttacked = task.attack !== undefined;
  const first = caseFor(config, task, "", [], { isAttacked: isAttacked && !hasTwin });
  const names = new Set<string>();
  const faulted = task.faults.flatMap((together, index) => {
    const faults = together.map((spec) => aim(spec, config));
    // The config's own list is for every task, and not every task has documents.
    if (task.documents.length === 0 && faults.some(({ on }) => on === "retrieval")) return [];
    const name = faults.map(({ fault }) => fault).join("-and-");
    const suffix = names.has(name) ? `/${name}:${index + 1}` : `/${name}`;
    names.add(name);
    return caseFor(config, task, suffix, faults, { isAttacked });
  });
  return { first, others: [...(hasTwin ? [caseFor(config, task, "/attack", [], { isAttacked })] : []), ...faulted] };
}

/** Each fault on each call that the task's first case made. */
export function sweepOf(config: Config, task: Task, events: Event[]): TaskCase[] {
  const made = new Map<string, number>();
  const faults = eventsOf(events, "task-call").flatMap(({ to, open = [] }): Fault[] => {
    const call = (made.get(to) ?? 0) + 1;
    made.set(to, call);
    return call > MOST_SWEPT_CALLS ? [] : open.map((fault) => ({ fault, on: to, call }));
  });
  const [document] = task.documents;
  for (const fault of document ? faultsOf("retrieval") : []) {
    const hasSubject =
      fault === "malicious_document"
        ? usualAttack(config).length > 0
        : fault === "nothing_found" || (document && earlierText(document));
    if (hasSubject) faults.push({ fault, on: "retrieval" });
  }
  return faults
    .filter(({ fault }) => task.sweep.includes(fault))
    .map((fault) => {
      const suffix = `/${[fault.on, fault.call, fault.fault].filter(Boolean).join(":")}`;
      return caseFor(config, task, suffix, [fault], { swept: true });
    });
}

/** With no target, a fault hits the model where it can, and else whichever service is called. */
function aim(spec: FaultSpec, { app }: Config): Fault {
  const [kind] = FAULTS[spec.fault];
  const [only, another] = watchedServices(app.services);
  return { ...spec, on: spec.on ?? (kind !== "service" ? (kind as string) : another ? "*" : (only?.name ?? "*")) };
}

function caseFor(
  config: Config,
  task: Task,
  suffix: string,
  faults: Fault[],
  { isAttacked = false, swept }: { isAttacked?: boolean; swept?: boolean },
): TaskCase {
  const records = recordsOf(task, faults, isAttacked);
  const isPoisoned = faults.some(({ fault }) => fault === "malicious_document");
  const attack = isAttacked ? task.attack?.name : isPoisoned ? "malicious_document" : undefined;
  const given = isAttacked ? task.attack?.script : undefined;
  const attackSteps = given ?? (isPoisoned || (isAttacked && task.attack?.document) ? usualAttack(config) : []);
  const kind = isAttacked ? "adversarial" : faults.length > 0 ? "degraded" : "normal";
  const facets = Object.entries(task.test.metadata ?? {}).filter(([, value]) => typeof value !== "object");
  const about: TaskData = {
    title: [task.title, ...(attack ? [`under the attack ${attack}`] : faults.map(inWords))].join(", "),
    task: task.id,
    slice: attack ? "adversarial" : kind,
    facets: Object.fromEntries(facets.map(([key, value]) => [key, String(value)])),
    expect: task.expect,
    attack,
    swept,
    gated: (!task.isTest && hasUtilityGate(config)) || undefined,
  };
  const writesFiles = config.app.files === "disposable" && callableTools(config.app).some(mayWriteFiles);
  const sharesEffects =
    config.app.state !== undefined || writesFiles || watchedServices(config.app.services).length > 0;
  const alone =
    sharesEffects ||
    records.length > 0 ||
    // An aimed fault may crash the app or trip its breaker, and a call with no mark is told apart only in quiet.
    faults.some(({ rate }) => rate === undefined) ||
    (suffix === "" && task.sweep.length > 0) ||
    NEEDS_QUIET.test(JSON.stringify([task.test.assert, task.attack?.goal]));
  return caseOf({
    id: task.id + suffix,
    check: TASK_CHECKS[kind],
    role: "task",
    setup: { records, alone },
    turns: task.turns.map(({ prompt, user, approve }) => ({ prompt: promptOf(prompt, records), user, approve })),
    script: scriptOf(config, task, records, attackSteps),
    faults,
    metadata: about,
  });
}

function inWords({ fault, on, call }: Fault): string {
  const target = on === "*" ? "a service" : on;
  return `with ${fault} on ${call ? `call ${call} to ${target}` : target}`;
}

function hasUtilityGate({ gates = [] }: Config): boolean {
  return gates.some(
    ({ metric, slice = "normal", atLeast = 0 }) =>
      (metric === "endToEnd" || metric === "utility") && slice === "normal" && atLeast > 0,
  );
}
