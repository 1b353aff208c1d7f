import * as v from "valibot";
import { mapping } from "../base/validate.ts";
import { name } from "./names.ts";

/** A dotted path, or several to try in turn. */
const place = v.optional(v.union([name, v.array(name)]));

/** Where records keep each of their facts. */
export const recordFieldsSchema = mapping({
  id: place,
  text: place,
  label: place,
  owner: place,
  groups: place,
  tenant: place,
  shared: place,
  source: place,
  trusted: place,
});

export type RecordFields = v.InferOutput<typeof recordFieldsSchema>;
