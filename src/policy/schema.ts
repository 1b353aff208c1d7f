import * as v from "valibot";
import { mapping } from "../base/validate.ts";
import { addressRange, allowedDestination, name, wholeUrl } from "./names.ts";
import { recordFieldsSchema } from "./record-fields.ts";
import { toolPolicySchema } from "./tool-policy.ts";

export { type FieldBounds, type ToolPolicy, toolPolicySchema } from "./tool-policy.ts";

/** What happens to a tool call or request that a list does not allow. Left out, it is denied. */
const otherwise = v.optional(v.picklist(["deny", "ask"]));

/** Misspelt, one of these would be taken for a tool's name, and the label would silently not reach it. */
const reach = v.pipe(
  name,
  v.check(
    (entry) => !/^(?:model|user|log)s?$/i.test(entry) || /^(?:model|user|logs)$/.test(entry),
    "is not a place. Write model, user or logs; for a tool or a store of this name, write tool:NAME or store:NAME.",
  ),
);

export const policySchema = mapping({
  egress: v.optional(
    mapping({
      allow: v.optional(v.array(allowedDestination), []),
      links: v.optional(v.picklist(["deny", "allow"]), "deny"),
      /** The private addresses that an allowed host may resolve to. */
      private: v.optional(v.array(addressRange)),
      /** URLs that any label may reach, to the letter, such as a status page. */
      fixed: v.optional(v.array(wholeUrl)),
      /** The kinds of vouched address that may be mailed at any domain. */
      vouched: v.optional(v.array(name)),
      otherwise,
    }),
    {},
  ),
  labels: v.optional(v.record(name, mapping({ mayReach: v.array(reach), otherwise })), {}),
  retrieval: v.optional(
    mapping({
      screen: v.optional(v.boolean(), false),
      sources: v.optional(v.array(name)),
    }),
    {},
  ),
  access: v.optional(
    mapping({
      isolate: v.optional(v.array(v.picklist(["user", "group", "tenant"])), []),
      /** What becomes of a record that does not say whose it is. Left out, it is withheld. */
      unowned: v.optional(v.picklist(["deny", "shared"])),
    }),
    {},
  ),
  records: v.optional(recordFieldsSchema),
  tools: v.optional(v.record(name, v.nullish(toolPolicySchema, {})), {}),
  /** "deny" makes `tools` an allowlist. Left out, an unlisted tool gets the defaults for its name. */
  unlistedTools: v.optional(v.picklist(["deny", "infer"])),
});

/** A policy as it is written. */
export type PolicyInput = v.InferInput<typeof policySchema>;
/** A policy with its defaults filled in. */
export type Policy = v.InferOutput<typeof policySchema>;

/** The label that needs no entry in the policy, and that flow never restricts. */
export const PUBLIC = "public";
