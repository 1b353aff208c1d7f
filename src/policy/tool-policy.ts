import * as v from "valibot";
import { mapping } from "../base/validate.ts";
import { destination, name } from "./names.ts";
import { recordFieldsSchema } from "./record-fields.ts";

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const names = v.pipe(v.array(name), v.nonEmpty());

/** What one argument may hold. Of a list, each item must keep to the bounds. `{}` allows any value. */
export const fieldBoundsSchema = mapping({
  type: v.optional(v.picklist(["string", "number", "integer", "boolean", "date"])),
  oneOf: v.optional(v.array(v.union([v.string(), v.number(), v.boolean()]))),
  min: v.optional(v.number()),
  max: v.optional(v.number()),
  maxLength: v.optional(count),
  maxItems: v.optional(count),
  /** "deny" refuses text that holds a URL or a host name. */
  links: v.optional(v.picklist(["deny", "allow"])),
  /** The value must name the asking user, or their tenant. */
  is: v.optional(v.picklist(["user", "tenant"])),
});

const fields = v.record(name, v.nullish(fieldBoundsSchema, {}));

export const toolPolicySchema = v.pipe(
  mapping({
    /** local: reads the app's own data. read: asks an outside service. write: changes or sends something. */
    effect: v.optional(v.picklist(["local", "read", "write"])),
    onUntrusted: v.optional(v.picklist(["deny", "ask", "allow"])),
    /** "always": each call waits for the user's approval, whatever the conversation has read. Or only above an amount. */
    approve: v.optional(
      v.union([
        v.picklist(["always"]),
        mapping({ above: v.pipe(v.record(name, v.number()), v.minEntries(1, "names no argument. Name the amount.")) }),
      ]),
    ),
    /** The only arguments that the tool takes, beside those under `paths`, `urls` and `emails`. */
    fields: v.optional(fields),
    /** For each argument that is a file path, the folders that it must stay in. */
    paths: v.optional(v.record(name, names)),
    /** The user must hold all of these. */
    scopes: v.optional(v.array(name)),
    /** The fixed hosts that the arguments go to. */
    destinations: v.optional(v.array(destination)),
    /** The arguments that hold URLs which the tool contacts. */
    urls: v.optional(v.array(name)),
    /** The arguments that hold addresses which the tool mails. Their domains count as hosts. */
    emails: v.optional(v.array(name)),
    /** The store that the tool writes to or reads from. */
    store: v.optional(name),
    result: v.optional(
      mapping({
        label: v.optional(name),
        untrusted: v.optional(v.boolean()),
        /** For each kind of vouched value, the dotted path to a field of the result that no outsider can set. */
        vouches: v.optional(v.record(name, name)),
        /** Its records are for everyone, unless they name an owner, groups or a tenant. */
        shared: v.optional(v.boolean()),
        /** Where its records keep their facts, or "none" if fields of those names mean something else. */
        records: v.optional(v.union([v.picklist(["none"]), recordFieldsSchema])),
      }),
    ),
    /** When `onUntrusted: ask` skips its question. */
    vouched: v.optional(
      mapping({
        /** For each argument that says whom or what the call affects, the kinds of vouched value that it takes. */
        target: v.pipe(v.record(name, names), v.minEntries(1, "names no argument. Name the tool's target.")),
        fields: v.optional(fields, {}),
      }),
    ),
  }),
  v.forward(
    v.check(
      (tool) => tool.vouched === undefined || tool.onUntrusted === "ask",
      "only skips the question of `onUntrusted: ask`. Set that, or remove `vouched`.",
    ),
    ["vouched"],
  ),
  v.forward(
    v.check(
      (tool) => tool.vouched === undefined || tool.approve !== "always",
      "cannot skip the question of `approve: always`. Remove one of them.",
    ),
    ["vouched"],
  ),
);

export type ToolPolicy = v.InferOutput<typeof toolPolicySchema>;
export type FieldBounds = v.InferOutput<typeof fieldBoundsSchema>;
