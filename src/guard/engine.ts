import * as v from "valibot";
import { nodeModule, nodeModuleIfAny } from "../base/node-module.ts";
import { inMemory, mapping, validate } from "../base/validate.ts";
import { loadPolicy } from "../policy/load-policy.ts";
import { type Policy, type PolicyInput, policySchema } from "../policy/schema.ts";
import type { Asker } from "./asker.ts";
import { createReporter, type Listeners, type Reporter } from "./decisions/reporter.ts";
import { CONTROLS, type Control } from "./decisions/ruling.ts";
import { type Shadow, shadowOf } from "./decisions/shadow.ts";
import { checkedDispatcher, type Resolver } from "./egress/dispatcher.ts";
import { type EgressRules, egressRules, PRIVATE_ADDRESS, type Reach } from "./egress/egress-rules.ts";
import { type FlowRules, flowRules } from "./flow/flow-rules.ts";
import { KnownLinks } from "./flow/known-links.ts";
import type { Label } from "./flow/label.ts";
import { Recent } from "./recent.ts";
import { type FactReader, factReader } from "./retrieval/record-facts.ts";
import type { ScreenOptions } from "./screen/index.ts";
import { memoryStore, type Store } from "./stores/store.ts";
import type { ApprovalRequest } from "./tools/approval-request.ts";
import { type ToolProfiles, toolProfiles } from "./tools/profile.ts";
import type { ToolEffect } from "./tools/tool-names.ts";

/** A policy kept in a variable has lost its literal types, and one under `as const` is read-only. Both are validated. */
type Written<Value> = Value extends string
  ? Value | (string & {})
  : Value extends object
    ? { readonly [Key in keyof Value]: Written<Value[Key]> }
    : Value;

/** A policy, or the path of its file. */
export type PolicySource = Written<PolicyInput> | string | URL;

export interface GuardOptions extends Listeners {
  /** The controls that only log what they would have stopped. `true` leaves access and authorization in force. */
  shadow?: boolean | readonly Control[];
  /** Holds labels, approvals and idempotency keys. The default lasts as long as the process. */
  store?: Store;
  /** Asks the user while the call waits. Without it, the question goes to `conversation.pending`. */
  onAsk?(request: ApprovalRequest): boolean | Promise<boolean>;
  /** The app's own check of each tool call, such as whether this user may change this object. */
  authorize?(
    // biome-ignore lint/suspicious/noExplicitAny: the app knows the type of each tool's arguments.
    call: Asker & { tool: string; effect: ToolEffect; args: Record<string, any> },
  ): boolean | Promise<boolean>;
  /** Takes the place of DNS for the guarded fetch. */
  resolve?: Resolver;
  screen?: ScreenOptions;
}

/** A policy compiled for use, with what all conversations share. */
export interface Engine extends Pick<GuardOptions, "onAsk" | "authorize" | "screen"> {
  policy: Policy;
  flow: FlowRules;
  egress: EgressRules;
  profileOf: ToolProfiles;
  records: FactReader;
  /** The URLs of `egress.fixed`. */
  fixedLinks: KnownLinks;
  shadow: Shadow;
  store: Store;
  /** The app gave the store, so other processes may use it too. */
  sharesStore: boolean;
  /** Writes to the store that no call is waiting for. */
  unfinished: Set<Promise<void>>;
  /** Kept so that opening a conversation again cannot loosen it. */
  recentLabels: Recent<Label>;
  /** The conversations that have had questions in this process. */
  recentAskers: Recent<true>;
  reporter: Reporter;
  /** A promise only until its library has loaded. */
  dispatcher(reach: Reach): object | Promise<object>;
}

const callback = v.optional(v.function());
const optionsSchema = mapping({
  shadow: v.optional(v.union([v.boolean(), v.array(v.picklist(CONTROLS))])),
  store: v.optional(v.unknown()),
  tracer: v.optional(v.unknown()),
  screen: v.optional(v.unknown()),
  onDecision: callback,
  onLabel: callback,
  onError: callback,
  onAsk: callback,
  authorize: callback,
  resolve: callback,
});

function fileOf(source: PolicySource): string | undefined {
  if (typeof source !== "string" && !(source instanceof URL)) return undefined;
  const { fileURLToPath } = nodeModule("url", "read a policy's file. Here, pass the policy as an object");
  return source instanceof URL ? fileURLToPath(source) : source;
}

export function createEngine(source: PolicySource, options: GuardOptions): Engine {
  validate(optionsSchema, inMemory(options));
  const file = fileOf(source);
  const policy = file === undefined ? validate(policySchema, inMemory(source)) : loadPolicy(file);
  const shadow = shadowOf(options.shadow);
  const fixedLinks = new KnownLinks();
  fixedLinks.addFrom(policy.egress.fixed);
  const reporter = createReporter(options);
  const egress = egressRules(policy);

  function mayDial(hostname: string, address: string, reach: Reach): boolean {
    if (egress.mayDial(hostname, address, reach)) return true;
    if (!shadow.has("egress")) return false;
    // A pooled connection belongs to no one conversation, so no label can say whether its host's name may be logged.
    const { decision, reason } = PRIVATE_ADDRESS;
    reporter.send({ type: "decision", control: "egress", decision, reason, destination: address, shadow: true });
    return true;
  }

  // One pool for each reach, so that a connection to a private address is never reused for a request that may not go there.
  const pools: Partial<Record<Reach, object>> = {};
  const openPool = (reach: Reach) =>
    checkedDispatcher((hostname, address) => mayDial(hostname, address, reach), options.resolve);
  return {
    policy,
    flow: flowRules(policy),
    egress,
    profileOf: toolProfiles(policy, nodeModuleIfAny("path")?.resolve(file === undefined ? "." : `${file}/..`) ?? "."),
    records: factReader(policy.records),
    fixedLinks,
    shadow,
    store: options.store ?? memoryStore(),
    sharesStore: options.store != null,
    unfinished: new Set(),
    recentLabels: new Recent(),
    recentAskers: new Recent(),
    reporter,
    dispatcher: (reach) => (pools[reach] ??= openPool(reach).then((pool) => (pools[reach] = pool))),
    onAsk: options.onAsk,
    authorize: options.authorize,
    screen: options.screen,
  };
}
