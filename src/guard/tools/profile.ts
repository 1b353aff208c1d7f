import { resolve } from "node:path";
import type { FieldBounds, Policy, ToolPolicy } from "../../policy/schema.ts";
import { urlFrom } from "../egress/destinations.ts";
import { CLEAN, type Label, toLabel } from "../flow/label.ts";
import { type Effect, type FieldTest, readName } from "./tool-names.ts";

/** A tool's policy, with every default filled in. */
export interface ToolProfile {
  listed: boolean;
  effect: Effect;
  /** Nobody has stated the effect: only the tool's name suggests it. */
  effectAssumed: boolean;
  onUntrusted: "deny" | "ask" | "allow";
  /** Undefined where the tool takes any argument. */
  fields?: Map<string, FieldBounds>;
  paths: [field: string, folders: string[]][];
  scopes: string[];
  destinations: URL[];
  holdsUrl: FieldTest;
  holdsEmail: FieldTest;
  /** Whether the destinations are all that the arguments reach, so that a label may name them in place of the tool. */
  reachesOnlyDestinations: boolean;
  store?: string;
  resultLabel: Label;
  resultUntrusted: boolean;
  vouches: [kind: string, path: string[]][];
  vouched?: { target: Map<string, string[]>; fields: Map<string, FieldBounds> };
  /** A call waits for the running calls of a lower rank. */
  rank: number;
}

/** `remote` is for a tool that another process runs, which can never be assumed to be local. */
export type ToolProfiles = (name: string, remote: boolean) => ToolProfile;

const MAX_CACHED_NAMES = 10_000;

export function toolProfiles(policy: Policy, folder: string): ToolProfiles {
  const listed = new Map(Object.entries(policy.tools));
  const own = new Map<string, ToolProfile>();
  const others = new Map<string, ToolProfile>();
  return (name, remote) => {
    const cache = remote ? others : own;
    let profile = cache.get(name);
    if (!profile) {
      profile = profileOf(name, listed.get(name), remote, folder);
      if (cache.size < MAX_CACHED_NAMES) cache.set(name, profile);
    }
    return profile;
  };
}

function profileOf(name: string, entry: ToolPolicy | undefined, remote: boolean, folder: string): ToolProfile {
  const tool = entry ?? {};
  const named = readName(name, tool.effect, !remote && !namesDestinations(tool));
  const { effect } = named;
  const paths = Object.entries(tool.paths ?? {});
  const implied = [...paths.map(([field]) => field), ...(tool.urls ?? []), ...(tool.emails ?? [])];
  const resultLabel = tool.result?.label === undefined ? CLEAN : toLabel(tool.result.label);
  return {
    listed: entry !== undefined,
    effect,
    effectAssumed: tool.effect === undefined,
    onUntrusted: tool.onUntrusted ?? (effect === "write" ? "ask" : "allow"),
    fields: tool.fields && new Map([...implied.map((field) => [field, {}] as const), ...Object.entries(tool.fields)]),
    paths: paths.map(([field, folders]) => [field, folders.map((allowed) => resolve(folder, allowed))]),
    scopes: tool.scopes ?? [],
    destinations: (tool.destinations ?? []).map(urlFrom),
    holdsUrl: tool.urls ? isAmong(tool.urls) : named.holdsUrl,
    holdsEmail: tool.emails ? isAmong(tool.emails) : named.holdsEmail,
    reachesOnlyDestinations: tool.store === undefined && (namesDestinations(tool) || named.onlyFetches),
    store: tool.store,
    resultLabel,
    resultUntrusted: tool.result?.untrusted ?? true,
    vouches: Object.entries(tool.result?.vouches ?? {}).map(([kind, path]) => [kind, path.split(".").filter(Boolean)]),
    vouched: tool.vouched && {
      target: new Map(Object.entries(tool.vouched.target)),
      fields: new Map(Object.entries(tool.vouched.fields)),
    },
    rank: rankOf(effect, resultLabel !== CLEAN || (effect !== "write" && tool.store !== undefined)),
  };
}

/** Local reads come first, then whatever brings a label, then the rest; and reads before writes. */
function rankOf(effect: Effect, bringsLabel: boolean): number {
  return effect === "local" ? 0 : (bringsLabel ? 1 : 3) + (effect === "write" ? 1 : 0);
}

function isAmong(fields: string[]): FieldTest {
  return (field) => fields.includes(field);
}

function namesDestinations({ destinations, urls, emails }: ToolPolicy): boolean {
  return [destinations, urls, emails].some((list) => list !== undefined && list.length > 0);
}
