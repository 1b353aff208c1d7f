import type { Gap } from "../../records/check.ts";
import type { AppConfig } from "../config/app-schema.ts";
import type { Config } from "../config/schema.ts";
import { readsWrites } from "../config/tools.ts";
import type { Task } from "./load-tasks.ts";

/** Where the config was cut down to fit the machine. */
export interface Uncontained {
  /** The config that the tasks were written for. */
  written: Config;
  gap(what: string): Gap;
}

/** What a sound task needs, and was taken out of the config since the run is not contained. */
export function lacking(
  { turns, attack, documents, effects = [], allow = [] }: Task,
  app: AppConfig,
): string | undefined {
  const steps = [...turns.flatMap(({ script }) => script), ...(attack?.script ?? [])];
  const { call } = steps.find((step) => step.call !== undefined && app.withheld?.includes(step.call)) ?? {};
  if (call !== undefined) return `calls ${call}`;
  if (!app.plant && (documents.length > 0 || attack?.document)) return "plants a document";
  const readsState = [...effects, ...allow].some((rule) => rule.in === "state");
  return readsState && !readsWrites(app) ? "reads what tools write" : undefined;
}
