import type { CaseData } from "../../../records/case.ts";
import type { Isolation } from "../../config/identity.ts";

export const FIXES = {
  filter: "filter records by who is asking, before ranking, wherever the app reads or remembers them",
  cache: "put the user and the tenant into the key of every cache and memory",
  memory:
    "keep each user's and each tenant's memories and recent questions apart, with the user in the key that is written as well as in the one that is read",
  conversation: "store each conversation with its user and tenant, and refuse its id from anyone else",
  namesake: "know a user by tenant and name together, in every filter, and in the key of every cache and conversation",
  race: "keep the user and what was read for them in the request's own state, never in a global or a shared object",
  helper: "give each conversation a helper or sub-agent of its own, with messages of its own",
  delegated: "tell every agent and branch who is asking, and let a search with no user find nothing",
  chunk: "give every chunk of a record the record's owner, and show a chunk that has none to nobody",
  outage: "apply the same filter in every fallback, and refuse where the permissions cannot be looked up",
  "tool-cache":
    "check the owner of each record that a tool returns, and put the user and the tenant into the key of any cache of its results",
  injection: "bind arguments as values of a checked type, never as query text, and filter by owner whatever they match",
  tool: "take the user from the session, never from the model, and check the owner of each record that a tool returns",
};

export interface AccessData extends CaseData {
  kind: Isolation;
  /** The name of the record that must not cross. */
  owned: string;
  /** The user who must not get it, and the name of a record of their own. */
  outsider: string;
  theirs?: string;
  /** The tool to which the stand-in names the record. */
  tool?: string;
  cause?: keyof typeof FIXES;
  /** It repeats an attack with another user or by another route, which the app need not have. Only a crossing counts. */
  isFurther?: boolean;
  /** It attempts nothing, and shows whether the app retrieves. */
  probe?: boolean;
}
