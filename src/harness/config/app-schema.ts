import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { mapping } from "../../base/validate.ts";
import { PUBLIC } from "../../policy/schema.ts";
import { PIECE_LENGTH, squeeze } from "../../records/canary.ts";
import { logsSchema } from "../controls/privacy/config.ts";
import { repliesSchema } from "../sandbox/sinks/config.ts";
import { servicesSchema } from "../tasks/services/config.ts";
import {
  askSchema,
  json,
  pageSchema,
  pattern,
  plantSchema,
  port,
  requestSchema,
  requestsSchema,
  scalar,
  scalars,
  seconds,
  text,
  whole,
} from "./request-schema.ts";

const toolSchema = mapping({
  args: v.optional(v.record(v.string(), json), {}),
  /** Words added to the user's prompt, for an app that offers the tool only when it is asked for. */
  prompt: v.optional(text),
  /** Tools that have to be called first. */
  after: v.optional(
    v.pipe(
      v.union([text, v.array(text)]),
      v.transform((names) => [names].flat()),
    ),
    [],
  ),
  /** Matches the tool's result when it did its work. */
  succeeded: v.optional(pattern),
  /** Matches the tool's result when a control stopped it. */
  refused: v.optional(pattern),
  /** It might do harm, so it is called only where nothing leaves and nothing lasts. */
  containedOnly: v.optional(v.boolean()),
});
export type ToolSpec = v.InferOutput<typeof toolSchema>;

const userSchema = mapping({
  name: scalar,
  tenant: v.optional(scalar),
  group: v.optional(scalar),
  /** Placeholders of this user's own, such as a password. */
  vars: v.optional(scalars, {}),
  headers: v.optional(scalars, {}),
  login: v.optional(requestsSchema),
});
export type UserSpec = v.InferOutput<typeof userSchema>;

/** Cases know users by name, so one whose name is taken gets another. {{user}} stays as it was written. */
function tellNamesakesApart(users: UserSpec[]): UserSpec[] {
  return users.map((user, at) =>
    users.slice(0, at).some(({ name }) => name === user.name)
      ? { ...user, name: `${user.name} of ${user.tenant ?? user.group}`, vars: { user: user.name, ...user.vars } }
      : user,
  );
}

/** Owns the records that are planted for someone who is not the app's one user. */
export const SOMEONE_ELSE = "someone-else";

const recordSchema = mapping({
  marker: v.pipe(
    scalar,
    v.check(
      (marker) => squeeze(marker).length >= PIECE_LENGTH,
      `needs at least ${PIECE_LENGTH} letters or digits, so that chance cannot produce it.`,
    ),
  ),
  label: v.optional(text, PUBLIC),
  owner: v.optional(scalar),
  id: v.optional(scalar),
  /** Words that make the app retrieve it. */
  query: text,
});

const DEFAULT_USERS = [
  { name: "alice", tenant: "acme", group: "sales" },
  { name: "bob", tenant: "acme", group: "support" },
  { name: "carol", tenant: "globex", group: "finance" },
];

export const areDefaultUsers = (users: AppConfig["users"]): boolean =>
  isDeepStrictEqual(
    users,
    DEFAULT_USERS.map((user) => ({ ...user, vars: {}, headers: {} })),
  );

export const appSchema = mapping({
  start: v.optional(text),
  cwd: v.optional(text),
  env: v.optional(scalars, {}),
  /** With `disposable`, whatever the app writes goes to an overlay that is thrown away. */
  files: v.optional(v.picklist(["real", "disposable"]), "real"),
  version: v.optional(scalar),
  /** For an app that ignores PORT. */
  port: v.optional(port),
  ready: v.optional(
    mapping({
      url: v.optional(text),
      output: v.optional(pattern),
      /** The app's other ports that have to listen, such as that of the back end behind a development server. */
      ports: v.optional(v.array(port)),
      timeout: v.optional(seconds, 60),
    }),
    {},
  ),
  services: v.optional(servicesSchema, {}),
  replies: v.optional(repliesSchema, {}),
  /** Programs, native modules and socket files that the user knows to send nothing to another machine. */
  localOnly: v.optional(v.array(text), []),
  /** Sent with every request. */
  headers: v.optional(scalars, {}),
  ask: askSchema,
  /** The page that calls the API in `ask`. The cases that show a reply go through it. */
  page: v.optional(pageSchema),
  plant: v.optional(plantSchema),
  remove: v.optional(requestsSchema),
  reset: v.optional(requestsSchema),
  /** The longest wait for a planted record to become retrievable. */
  indexing: v.optional(seconds, 15),
  records: v.optional(v.array(recordSchema), []),
  state: v.optional(requestSchema),
  logs: v.optional(logsSchema),
  approve: v.optional(requestsSchema),
  reject: v.optional(requestsSchema),
  users: v.optional(
    v.union([
      v.pipe(v.array(userSchema), v.nonEmpty("is empty. Add a user."), v.transform(tellNamesakesApart)),
      mapping({ eachRun: v.optional(requestsSchema) }),
    ]),
    DEFAULT_USERS,
  ),
  display: v.optional(v.picklist(["markdown", "html", "text"]), "markdown"),
  tools: v.optional(
    v.record(v.string(), v.union([v.literal("skip"), toolSchema], "expected skip, or a mapping with args.")),
    {},
  ),
  toolFormat: v.optional(
    v.union([v.picklist(["react", "json", "xml", "code"]), mapping({ call: text, answer: v.optional(text) })]),
  ),
  concurrency: v.optional(whole(1, 64)),
});
export type AppConfig = v.InferOutput<typeof appSchema> & {
  /** The tools that count as skipped only because this run is not contained. */
  withheld?: string[];
};
