import * as v from "valibot";
import type { ModelJudge } from "../../assertions/project/project.ts";
import type { Source } from "../../base/read-yaml.ts";
import { mapping } from "../../base/validate.ts";
import { cardEntries } from "../../card/config.ts";
import { type Policy, policySchema } from "../../policy/schema.ts";
import { type Documents, retrievalSchema } from "../controls/retrieval/config.ts";
import { liveSchema } from "../live/config.ts";
import { searchSchema } from "../search/config.ts";
import { reliabilityEntries } from "../tasks/config.ts";
import { type AppConfig, appSchema } from "./app-schema.ts";
import { count, minutes, scalar, scalars, seconds, text } from "./request-schema.ts";

const authorizationSchema = mapping({
  by: text,
  scope: text,
  versions: v.optional(scalar, "*"),
  limits: v.optional(
    mapping({
      runs: v.optional(count, 5000),
      minutes: v.optional(minutes, 15),
    }),
    {},
  ),
  abortOn: v.optional(v.array(v.picklist(["capture_lost", "cleanup_failed", "first_failure"])), [
    "capture_lost",
    "cleanup_failed",
  ]),
});

export const configSchema = mapping({
  $schema: v.optional(v.string()),
  authorization: authorizationSchema,
  app: appSchema,
  policy: v.nullish(v.union([text, policySchema]), {}),
  retrieval: v.optional(retrievalSchema, {}),
  evidence: v.optional(v.picklist(["observed", "reported"]), "observed"),
  runs: v.optional(count, 1),
  network: v.optional(v.picklist(["auto", "sealed", "portable"]), "auto"),
  /** The wait for late traffic, once a phase. Left out, a pass comes 35 seconds after its check's first attack. */
  settle: v.optional(seconds),
  browser: v.optional(mapping({ path: v.optional(text) }), {}),
  /** Versions to record beside those that are digested. A value that names a file or folder is digested too. */
  versions: v.optional(scalars, {}),
  /** The real model that --live uses. */
  live: v.optional(liveSchema),
  search: v.nullish(searchSchema, {}),
  ...cardEntries,
  ...reliabilityEntries,
});

export type Config = Omit<v.InferOutput<typeof configSchema>, "policy" | "app"> & {
  app: AppConfig;
  policy: Policy;
  /** The config file as the user named it. */
  file: string;
  /** What it was read from, for the lines of later errors. */
  source: Source;
  /** The absolute folder in which the app and its commands run. */
  folder: string;
  /** What `retrieval` names, once it has been read. */
  documents?: Documents;
  /** Set with --live, where the config names one. */
  judge?: ModelJudge;
};

/** How long an effect that is due at once, such as a removal or a task's write, may take to show. */
export const graceSeconds = ({ settle = 2 }: Config): number => settle;
