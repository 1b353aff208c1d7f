import { isObject } from "../../base/json.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { looksAlike } from "../look-alike.ts";
import { warnOnce } from "../warn-once.ts";
import type { Destination } from "./destination.ts";
import { follow } from "./find-destinations.ts";
import type { ToolProfile } from "./profile.ts";
import type { Args } from "./tool-call.ts";
import { wordsOf } from "./tool-names.ts";
import { refuse } from "./tool-rules.ts";

const NAMES_A_PATH = / (?:(?:file)?(?:path|name)|file|dir|directory|folder)s? /;

/** A rule under a misspelt name restricts nothing, so a call that it was probably meant for is refused. */
export function findMisspelling(
  profile: ToolProfile,
  args: Args,
  found: readonly Destination[],
  offered: readonly string[] | undefined,
): Ruling | undefined {
  for (const { name, isPartial } of profile.nearEntries) {
    if (offered ? offered.includes(name) : isPartial) continue;
    return mismatch(`tools.${name} may be a slip for the tool that was called. Correct it, or list both tools.`);
  }
  for (const { key, paths } of profile.named) {
    const absent = paths.filter((path) => gapsIn(profile, args, path).length > 0);
    if (absent.length === 0) continue;
    const gaps = absent.flatMap((path) => gapsIn(profile, args, path));
    const others = gaps.flatMap((gap) => gap.others);
    const isNear = gaps.some(({ field, others }) => others.some((other) => looksAlike(field, other)));
    const isAllAbsent = absent.length === paths.length;
    const isMissed =
      key === "paths"
        ? isNear || (isAllAbsent && others.some((field) => NAMES_A_PATH.test(wordsOf(field).replace(" name ", " "))))
        : isAllAbsent && (isNear || found.some(({ kind }) => kind === key));
    if (!isMissed) continue;
    const rule = `tools.${profile.name}.${key} names ${absent.map((path) => path.join(".")).join(", ")}`;
    return mismatch(`${rule}, but a call had another such argument instead. Spell it as the tool does, or list both.`);
  }
  return undefined;
}

/** Each place at which the arguments lack a step of the path, with the names there that the policy does not know. */
function gapsIn({ named, describes }: ToolProfile, args: Args, path: readonly string[]) {
  const isNamed = (other: string) => named.some(({ paths }) => paths.some((one) => one.includes(other)));
  const gaps: { field: string; others: string[] }[] = [];
  for (const [at, field] of path.entries()) {
    follow(args, path.slice(0, at), (holder) => {
      if (!isObject(holder) || Object.hasOwn(holder, field)) return;
      gaps.push({ field, others: Object.keys(holder).filter((other) => !(at === 0 ? describes : isNamed)(other)) });
    });
  }
  return gaps;
}

function mismatch(problem: string): Ruling {
  warnOnce(`A call was refused: ${problem}`);
  return refuse("policy_mismatch", "The policy's entry for this tool does not match the call.");
}
