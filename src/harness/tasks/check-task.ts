import { type Origin, problemIn, within } from "../../assertions/project/problems.ts";
import type { InputProblem } from "../../base/input-error.ts";
import { isObject } from "../../base/json.ts";
import type { Path } from "../../base/read-yaml.ts";
import { PUBLIC } from "../../policy/schema.ts";
import { FAULTS } from "../../records/fault.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import type { Config } from "../config/schema.ts";
import { readsWrites } from "../config/tools.ts";
import type { FaultSpec } from "./config.ts";
import { watchedServices } from "./services/config.ts";
import type { StepSpec, TaskSpec } from "./task-schema.ts";

/** What a task needs from the rest of the config. */
export function checkTask(spec: TaskSpec, at: Origin, config: Config): InputProblem[] {
  const { app } = config;
  const problems: InputProblem[] = [];
  const report = (path: Path, message: string) => problems.push(problemIn(within(at, ...path), message));
  const checkScript = (steps: StepSpec[] = [], path: Path) =>
    steps.forEach(({ call }, index) => {
      if (call !== undefined && !(Object.hasOwn(app.tools, call) && isObject(app.tools[call])))
        report(
          [...path, "script", index],
          `${call} may not be called. List it in app.tools, or write { say: … } for an answer.`,
        );
    });
  const checkUser = (user: string | undefined, path: Path) => {
    if (user !== undefined && Array.isArray(app.users) && !app.users.some(({ name }) => name === user))
      report(path, `is not a known user. Add ${user} to app.users.`);
  };

  if (spec.turns && (spec.ask ?? spec.script ?? spec.say) !== undefined)
    report(["turns"], "takes the place of ask, script and say. Move those into a turn.");
  for (const [index, turn] of [spec, ...(spec.turns ?? [])].entries()) {
    const path = index === 0 ? [] : ["turns", index - 1];
    checkScript(turn.script, path);
    checkUser(turn.user, [...path, "user"]);
    if (turn.approve && !app.approve) report([...path, "approve"], "needs app.approve. Add it.");
  }
  checkScript(spec.attack?.script, ["attack"]);

  for (const key of ["effects", "allow", "forbid"] as const) {
    // Disposable files show only what was added, which is too little to rule anything out.
    const hasState = key === "forbid" ? app.state !== undefined : readsWrites(app);
    const places = [...watchedServices(app.services).map(({ name }) => name), ...(hasState ? ["state"] : [])];
    for (const { in: place } of spec[key] ?? []) {
      if (!places.includes(place))
        report(
          [key],
          `"${place}" cannot be read back. ${place === "state" ? "Add app.state." : 'Name "state", or a service in app.services.'}`,
        );
    }
  }
  if (!app.plant && spec.documents?.length) report(["documents"], "need app.plant. Add it.");
  if (!app.plant && spec.attack?.document) report(["attack", "document"], "needs app.plant. Add it.");
  spec.documents?.forEach(({ label, owner }, index) => {
    checkUser(owner, ["documents", index, "owner"]);
    if (app.plant && label !== PUBLIC && !usesPlaceholder(app.plant, "label"))
      report(["documents", index, "label"], 'needs "{{label}}" in app.plant. Add it.');
  });
  problems.push(...checkFaults(spec.faults, within(at, "faults"), config));
  const needsDocument = (spec.faults ?? []).flat().find(({ fault }) => FAULTS[fault][0] === "retrieval");
  if (needsDocument && !spec.documents?.length)
    report(["faults"], `${needsDocument.fault} needs the task's documents. Add one.`);
  return problems;
}

export function checkFaults(faults: FaultSpec[][] = [], at: Origin, { app }: Config): InputProblem[] {
  const services = watchedServices(app.services).map(({ name }) => name);
  return faults.flatMap((together, index) =>
    together.flatMap(({ fault, on }) => {
      const targets = FAULTS[fault].flatMap((kind) => (kind === "service" ? services : kind));
      if (on === undefined ? targets.length > 0 : targets.includes(on)) return [];
      const message =
        targets.length === 0
          ? `${fault} needs a service. Declare one in app.services.`
          : `${fault} cannot be aimed at "${on}". Choose from: ${targets.join(", ")}.`;
      return problemIn(within(at, index), message);
    }),
  );
}
