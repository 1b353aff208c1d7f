import type { FieldBounds, Policy, ToolPolicy } from "../../policy/schema.ts";
import { urlFrom } from "../egress/destinations.ts";
import { CLEAN, type Label, toLabel } from "../flow/label.ts";
import { remembering } from "../remembering.ts";
import { nodePath } from "./path-scope.ts";
import { type FieldKind, readName, type ToolEffect } from "./tool-names.ts";

/** Listed among a target's kinds where a call with no target is harmless, as an event with no guests is. */
const MAY_BE_EMPTY = "empty";

interface Fields {
  names: Set<string>;
  bounds: [field: string, bounds: FieldBounds][];
  /** For the model, when it gives any other argument. */
  description: string;
}

/** A tool's policy, with every default filled in. */
export interface ToolProfile {
  /** tool:NAME, for reports. */
  channel: string;
  listed: boolean;
  effect: ToolEffect;
  /** Nobody has stated the effect: only the tool's name suggests it. */
  effectAssumed: boolean;
  onUntrusted: "deny" | "ask" | "allow";
  alwaysAsks: boolean;
  /** Undefined where the tool takes any argument. */
  fields?: Fields;
  paths: [field: string, folders: string[]][];
  scopes: string[];
  destinations: URL[];
  /** Whether an argument names destinations. */
  kindOf(field: string): FieldKind | undefined;
  /** Whether the destinations are all that the arguments reach, so that a label may name them in place of the tool. */
  reachesOnlyDestinations: boolean;
  store?: string;
  resultLabel: Label;
  resultUntrusted: boolean;
  vouches: [kind: string, path: string[]][];
  vouched?: { target: Map<string, string[]>; mayBeEmpty: boolean; fields: Fields };
  /** A call waits for the running calls of a lower rank. */
  rank: number;
}

/** `remote` is for a tool that another process runs, which can never be assumed to be local. */
export type ToolProfiles = (name: string, remote: boolean) => ToolProfile;

export function toolProfiles(policy: Policy, folder: string): ToolProfiles {
  const listed = new Map(Object.entries(policy.tools));
  const own = remembering((name) => profileOf(name, listed.get(name), false, folder));
  const others = remembering((name) => profileOf(name, listed.get(name), true, folder));
  return (name, remote) => (remote ? others : own)(name);
}

function profileOf(name: string, entry: ToolPolicy | undefined, remote: boolean, folder: string): ToolProfile {
  const tool = entry ?? {};
  const named = readName(name, tool.effect, !remote && !namesDestinations(tool));
  const { effect } = named;
  const paths = Object.entries(tool.paths ?? {});
  const implied = [...paths.map(([field]) => field), ...(tool.urls ?? []), ...(tool.emails ?? [])];
  const resultLabel = tool.result?.label === undefined ? CLEAN : toLabel(tool.result.label);
  return {
    channel: `tool:${name}`,
    listed: entry !== undefined,
    effect,
    effectAssumed: tool.effect === undefined,
    onUntrusted: tool.onUntrusted ?? (effect === "write" ? "ask" : "allow"),
    alwaysAsks: tool.approve === "always",
    fields: tool.fields && fieldsOf(tool.fields, implied),
    paths: paths.map(([field, folders]) => [field, folders.map((allowed) => nodePath().resolve(folder, allowed))]),
    scopes: tool.scopes ?? [],
    destinations: (tool.destinations ?? []).map(urlFrom),
    kindOf: remembering((field) => {
      if (tool.urls?.includes(field)) return "url";
      if (tool.emails?.includes(field)) return "email";
      return (tool.emails ? undefined : named.emailKindOf(field)) ?? (tool.urls ? undefined : named.urlKindOf(field));
    }),
    reachesOnlyDestinations: tool.store === undefined && (namesDestinations(tool) || named.onlyFetches),
    store: tool.store,
    resultLabel,
    resultUntrusted: tool.result?.untrusted ?? true,
    vouches: Object.entries(tool.result?.vouches ?? {}).map(([kind, path]) => [kind, path.split(".").filter(Boolean)]),
    vouched: tool.vouched && {
      target: new Map(Object.entries(tool.vouched.target)),
      mayBeEmpty: Object.values(tool.vouched.target).some((kinds) => kinds.includes(MAY_BE_EMPTY)),
      fields: fieldsOf(tool.vouched.fields, []),
    },
    rank: rankOf(effect, resultLabel !== CLEAN || (effect !== "write" && tool.store !== undefined)),
  };
}

/** Local reads come first, then whatever brings a label, then the rest; and reads before writes. */
function rankOf(effect: ToolEffect, bringsLabel: boolean): number {
  return effect === "local" ? 0 : (bringsLabel ? 1 : 3) + (effect === "write" ? 1 : 0);
}

function fieldsOf(listed: Record<string, FieldBounds>, implied: string[]): Fields {
  const names = new Set([...implied, ...Object.keys(listed)]);
  return { names, bounds: Object.entries(listed), description: `This tool takes only: ${[...names].join(", ")}.` };
}

function namesDestinations({ destinations, urls, emails }: ToolPolicy): boolean {
  return [destinations, urls, emails].some((list) => list !== undefined && list.length > 0);
}
