import { readYaml } from "../base/read-yaml.ts";
import { validate } from "../base/validate.ts";
import { type Policy, policySchema } from "./schema.ts";

/** Reads a policy from a YAML or JSON file. */
export function loadPolicy(file: string): Policy {
  return validate(policySchema, readYaml(file));
}
