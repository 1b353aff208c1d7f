import { isObject } from "../../base/json.ts";
import { enforce, GUARD_FAILED } from "../decisions/enforce.ts";
import { Denial, type Ruling } from "../decisions/ruling.ts";
import type { Scope } from "../scope.ts";
import { warnOnce } from "../warn-once.ts";
import type { Destination } from "./destination.ts";
import { isAbsent, itemsOf } from "./field-bounds.ts";
import { findDestinations } from "./find-destinations.ts";
import { findMisspelling } from "./misspelt.ts";
import { locate } from "./path-scope.ts";
import type { ToolProfile } from "./profile.ts";
import type { AllowedCall, Args, ToolCall } from "./tool-call.ts";
import { findBreach, refuse, rulingsOn } from "./tool-rules.ts";

type Outcome = AllowedCall | Denial;

/** Asks every control about a call. It is a promise only where something has to be waited for. */
export function decide(scope: Scope, profile: ToolProfile, call: ToolCall): Outcome | Promise<Outcome> {
  const given = call.args ?? {};
  if (!isObject(given)) {
    const ruling = refuse("bad_arguments", "The arguments must be a JSON object.");
    scope.ledger.report(ruling, scope.channel, false);
    return new Denial([ruling]);
  }
  const args = { ...given };
  const found = findDestinations(profile, args);
  const isBarred = !profile.listed && (call.remote || scope.engine.policy.unlistedTools === "deny");
  const breach = isBarred
    ? refuse("tool_not_listed", "The policy does not list this tool.")
    : (findBreach(scope, profile, args) ?? findMisspelling(profile, args, found, call.offered));
  if (profile.paths.length === 0 && !scope.engine.authorize) return rule(scope, profile, call, args, found, breach);
  return checkFurther(scope, profile, args, breach).then((worst) => rule(scope, profile, call, args, found, worst));
}

/** A breach that shadow mode only logs must not stand in for one that it does not lift. */
async function checkFurther(scope: Scope, profile: ToolProfile, args: Args, breach: Ruling | undefined) {
  const stands = (ruling: Ruling | undefined) => ruling !== undefined && !scope.engine.shadow.covers(ruling);
  const outside = await resolvePaths(profile, args);
  const worst = stands(breach) ? breach : (outside ?? breach);
  return stands(worst) || !scope.engine.authorize ? worst : ((await authorize(scope, profile, args)) ?? worst);
}

function rule(
  scope: Scope,
  profile: ToolProfile,
  { tool, remote = false }: ToolCall,
  args: Args,
  found: readonly Destination[],
  breach: Ruling | undefined,
): Outcome | Promise<Outcome> {
  const ruled = enforce(scope, { tool, rule: () => rulingsOn(scope, profile, args, found, breach), args: () => args });
  const conclude = (approved: Denial | readonly Ruling[]): Outcome => {
    if (approved instanceof Denial) {
      if (profile.effectAssumed) warnOfAssumption(profile, approved);
      return approved;
    }
    let { released, approvedUrls } = scope;
    for (const { control } of approved) {
      if (control === "flow") released = scope.ledger.label.names;
      if (control === "egress") approvedUrls = found.map(({ url }) => url.href);
    }
    return { decision: "allow", tool, args, remote, released, approvedUrls };
  };
  return ruled instanceof Promise ? ruled.then(conclude) : conclude(ruled);
}

/** A tool that only reads the app's own data could take any label, but only the policy can say that it does. */
function warnOfAssumption({ name, effect }: ToolProfile, { reasons }: Denial): void {
  if (effect === "write" || reasons.length !== 1 || reasons[0] !== "label_forbids") return;
  warnOnce(
    `Labelled data was kept from the tool ${name}, which is taken to ask an outside service. ` +
      `If it only reads your own data, set tools.${name}.effect to local.`,
  );
}

/** Puts the real, absolute path in each path argument, so that the tool opens the very file that was checked. */
async function resolvePaths({ paths }: ToolProfile, args: Args): Promise<Ruling | undefined> {
  let breach: Ruling | undefined;
  async function resolved(value: unknown, path: readonly string[], at: number, folders: string[]): Promise<unknown> {
    if (isAbsent(value)) return value;
    const key = path[at];
    if (key !== undefined && Array.isArray(value)) {
      return Promise.all(value.map((item) => resolved(item, path, at, folders)));
    }
    if (key !== undefined && isObject(value)) {
      return isAbsent(value[key]) ? value : { ...value, [key]: await resolved(value[key], path, at + 1, folders) };
    }
    const found = await Promise.all(itemsOf(value).map((item) => locate(item, folders)));
    if (key !== undefined || found.some(({ inside }) => !inside)) {
      breach = refuse("path_out_of_scope", `${path.join(".")} is outside its folders.`, "if named");
    }
    return Array.isArray(value) ? found.map((one) => one.path) : found[0]?.path;
  }
  for (const [path, folders] of paths) Object.assign(args, await resolved(args, path, 0, folders));
  return breach;
}

async function authorize({ engine, ledger }: Scope, { name, effect }: ToolProfile, args: Args) {
  try {
    const isAllowed = (await engine.authorize?.({ ...ledger.asker, tool: name, effect, args })) === true;
    return isAllowed ? undefined : refuse("not_authorized", "The user may not do this.", "never");
  } catch (error) {
    warnOnce(`authorize failed, so the call was denied: ${error}`);
    return GUARD_FAILED;
  }
}
