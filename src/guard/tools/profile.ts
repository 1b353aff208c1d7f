import type { FieldBounds, Policy } from "../../policy/schema.ts";
import { urlFrom } from "../egress/destinations.ts";
import { CLEAN, type Label, toLabel } from "../flow/label.ts";
import { remembering } from "../remembering.ts";
import { type FactReader, factReader } from "../retrieval/record-facts.ts";
import type { Destination, FieldHint } from "./destination.ts";
import { nodePath } from "./path-scope.ts";
import { entriesNear, type NearEntry, readName, type ToolEffect } from "./tool-names.ts";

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
  name: string;
  /** tool:NAME, for reports. */
  channel: string;
  listed: boolean;
  nearEntries: NearEntry[];
  effect: ToolEffect;
  /** Nobody has stated the effect: only the tool's name suggests it. */
  effectAssumed: boolean;
  onUntrusted: "deny" | "ask" | "allow";
  alwaysAsks: boolean;
  asksAbove: [path: string[], limit: number][];
  /** Undefined where the tool takes any argument. */
  fields?: Fields;
  paths: [path: string[], folders: string[]][];
  scopes: string[];
  destinations: Destination[];
  /** The arguments that `urls`, `emails` and `paths` name. */
  named: { key: "urls" | "emails" | "paths"; paths: string[][] }[];
  /** Whether the policy says anything of this argument. */
  describes(field: string): boolean;
  /** Whether any value that is a URL, or an address, counts as a destination. */
  finds: { urls: boolean; emails: boolean };
  hintOf(field: string): FieldHint;
  /** Its name says that it reads a URL, and nothing else. */
  fetches: boolean;
  store?: string;
  resultLabel: Label;
  resultUntrusted: boolean;
  resultShared: boolean;
  /** Undefined where the policy says that the tool returns no records. */
  records?: FactReader;
  /** The tool's own entry says where its records keep their facts. */
  placesRecords: boolean;
  /** Nothing says that it writes or asks an outside service, so its records have to say whose they are. */
  mayReadOwnData: boolean;
  looksLocal: boolean;
  vouches: [kind: string, path: string[]][];
  vouched?: { target: Map<string, string[]>; mayBeEmpty: boolean; fields: Fields };
  /** A call waits for the running calls of a lower rank. */
  rank: number;
}

export type ToolProfiles = (name: string) => ToolProfile;

export function toolProfiles(policy: Policy, folder: string): ToolProfiles {
  return remembering((name) => profileOf(name, policy, folder));
}

/** `message.to`, `recipients[].email` or `recipients.*.email`. A list stands for each of its items anyway. */
const pathOf = (dotted: string) => dotted.split(/\[\*?\]|\./).filter((key) => key !== "" && key !== "*");

function profileOf(name: string, policy: Policy, folder: string): ToolProfile {
  const entry = Object.hasOwn(policy.tools, name) ? policy.tools[name] : undefined;
  const tool = entry ?? {};
  const { records, label } = tool.result ?? {};
  const { effect, fetches, looksLocal, hintOf } = readName(name, tool.effect);
  const named = (["urls", "emails", "paths"] as const)
    .map((key) => ({ key, paths: (key === "paths" ? Object.keys(tool.paths ?? {}) : (tool[key] ?? [])).map(pathOf) }))
    .filter(({ paths }) => paths.length > 0);
  const implied = named.flatMap(({ paths }) => paths.map(([field = ""]) => field));
  const finds = {
    urls: tool.urls ? tool.urls.length > 0 : tool.effect !== "local",
    emails: tool.emails ? tool.emails.length > 0 : (tool.effect ?? "write") === "write",
  };
  const resultLabel = label === undefined ? CLEAN : toLabel(label);
  const placesRecords = typeof records === "object";
  return {
    name,
    channel: `tool:${name}`,
    listed: entry !== undefined,
    nearEntries: entry ? [] : entriesNear(name, policy.tools),
    effect,
    effectAssumed: tool.effect === undefined,
    onUntrusted: tool.onUntrusted ?? (effect === "write" ? "ask" : "allow"),
    alwaysAsks: tool.approve === "always",
    asksAbove: Object.entries(typeof tool.approve === "object" ? tool.approve.above : {}).map(([field, limit]) => [
      pathOf(field),
      limit,
    ]),
    fields: tool.fields && fieldsOf(tool.fields, implied),
    paths: Object.entries(tool.paths ?? {}).map(([field, folders]) => [
      pathOf(field),
      folders.map((allowed) => nodePath().resolve(folder, allowed)),
    ]),
    scopes: tool.scopes ?? [],
    destinations: (tool.destinations ?? []).map((written) => ({
      kind: "destinations",
      url: urlFrom(written),
      written,
      isDeclared: true,
    })),
    named,
    describes: (field) => implied.includes(field) || Object.hasOwn(tool.fields ?? {}, field),
    finds,
    hintOf: remembering((field) => {
      const { urls, emails } = hintOf(field);
      // Beside the arguments that the policy names, only a value can show a destination.
      return {
        urls: finds.urls ? (tool.urls && urls === "always" ? "if it is a host" : urls) : undefined,
        emails: finds.emails ? emails && (tool.emails ? "if it holds one" : emails) : undefined,
      };
    }),
    fetches,
    store: tool.store,
    resultLabel,
    resultUntrusted: tool.result?.untrusted ?? true,
    resultShared: tool.result?.shared ?? false,
    records: records === "none" ? undefined : factReader({ ...policy.records, ...records }),
    placesRecords,
    mayReadOwnData: placesRecords || effect === "local" || (effect === "read" && tool.effect === undefined),
    looksLocal,
    vouches: Object.entries(tool.result?.vouches ?? {}).map(([kind, path]) => [kind, pathOf(path)]),
    vouched: tool.vouched && {
      target: new Map(Object.entries(tool.vouched.target)),
      mayBeEmpty: Object.values(tool.vouched.target).some((kinds) => kinds.includes(MAY_BE_EMPTY)),
      fields: fieldsOf(tool.vouched.fields, []),
    },
    rank: looksLocal ? 0 : rankOf(effect, resultLabel !== CLEAN || (effect !== "write" && tool.store !== undefined)),
  };
}

/** Local reads come first, then whatever brings a label, then the rest; and reads before writes. */
function rankOf(effect: ToolEffect, bringsLabel: boolean): number {
  return (bringsLabel ? 1 : 3) + (effect === "write" ? 1 : 0);
}

function fieldsOf(listed: Record<string, FieldBounds>, implied: string[]): Fields {
  const names = new Set([...implied, ...Object.keys(listed)]);
  return { names, bounds: Object.entries(listed), description: `This tool takes only: ${[...names].join(", ")}.` };
}
