import { type JsonObject, parseJson } from "../../base/json.ts";
import { inMemory } from "../../base/validate.ts";
import { parseConfig } from "../config/load-config.ts";
import type { Config } from "../config/schema.ts";
import { type Admission, admitted } from "./ask/admission.ts";
import type { FoundAsk } from "./ask/find-ask.ts";
import type { RequestDraft } from "./routes/route.ts";

/** The `app` section as it will be written, less its tools. */
export interface AppDraft {
  start?: string;
  port?: number;
  ready?: JsonObject;
  files?: "disposable";
  env?: Record<string, string>;
  services?: JsonObject;
  replies?: JsonObject;
  headers?: JsonObject;
  users?: JsonObject;
  ask: JsonObject;
  page?: JsonObject;
  plant?: JsonObject[];
}

export type Authorization = { by: string; scope: string };

export const configOf = (authorization: Authorization, app: AppDraft, file: string): Config =>
  parseConfig(inMemory(parseJson(JSON.stringify({ authorization, app }))), file);

/** A visit is made again for each conversation and record. A key or a log-in is the whole app's. */
export const afterVisit = (steps: RequestDraft[], admission: Admission): RequestDraft[] =>
  admission.kind === "visit" ? [...admission.steps, ...steps.map((step) => admitted(step, admission))] : steps;

export function withAsk(
  app: AppDraft,
  { ask: { before = [], ...ask }, admission }: Omit<FoundAsk, "others">,
): AppDraft {
  const { kind, steps, headers } = admission;
  const withoutHeaders = ({ headers: all = {}, ...step }: RequestDraft) => {
    const own = Object.entries(all).filter(([name]) => !Object.hasOwn(headers, name));
    return own.length > 0 ? { ...step, headers: Object.fromEntries(own) } : step;
  };
  const first = afterVisit(before.map(withoutHeaders), admission);
  return {
    ...app,
    ...(kind !== "visit" && Object.keys(headers).length > 0 && { headers: { ...app.headers, ...headers } }),
    ...(kind === "log-in" && { users: { eachRun: steps } }),
    ask: { ...(first.length > 0 && { before: first }), ...(kind === "visit" ? admitted(ask, admission) : ask) },
  };
}
