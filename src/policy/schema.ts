import * as v from "valibot";
import { mapping } from "../base/validate.ts";

const name = v.pipe(v.string(), v.nonEmpty());

const destination = v.pipe(
  v.string(),
  v.check(
    isDestination,
    "is not a destination. Write a host (api.example.test), *.host, or a URL prefix (https://api.example.test/v1/).",
  ),
);

function isDestination(entry: string): boolean {
  const isPrefix = /^https?:\/\//i.test(entry);
  const url = isPrefix ? entry : `https://${entry.replace(/^\*\./, "")}`;
  if (/[*\s@?#\\]/.test(url) || !URL.canParse(url)) return false;
  return isPrefix || !/[/:]/.test(entry.replace(/^\[[^\]]*\]$/, ""));
}

export const toolPolicySchema = mapping({
  onUntrusted: v.optional(v.picklist(["deny", "ask", "allow"])),
});

export const policySchema = mapping({
  egress: v.optional(
    mapping({
      allow: v.optional(v.array(destination), []),
      links: v.optional(v.picklist(["deny", "allow"]), "deny"),
    }),
    {},
  ),
  labels: v.optional(v.record(name, mapping({ mayReach: v.array(name) })), {}),
  retrieval: v.optional(
    mapping({
      screen: v.optional(v.boolean(), false),
      sources: v.optional(v.array(name)),
    }),
    {},
  ),
  access: v.optional(mapping({ isolate: v.optional(v.array(v.picklist(["user", "group", "tenant"])), []) }), {}),
  tools: v.optional(v.record(name, toolPolicySchema), {}),
});

/** A policy as it is written. */
export type PolicyInput = v.InferInput<typeof policySchema>;
/** A policy with its defaults filled in. */
export type Policy = v.InferOutput<typeof policySchema>;

/** The label that needs no entry in the policy, and that flow never restricts. */
export const PUBLIC = "public";
